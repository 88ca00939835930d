package org.jocl;

import dev.ochre.internal.Protocol.QueryTopic;
import dev.ochre.internal.result.PendingReads;
import java.nio.ByteBuffer;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/** Keeps the calls of this package in order with the object API's pending reads into arrays. */
@NullMarked
final class Deliveries {
    private Deliveries() {}

    /** Returns the result of a map. */
    static @Nullable ByteBuffer afterMap(boolean blocking, @Nullable ByteBuffer mapped) {
        afterWait(blocking, CL.CL_SUCCESS);
        return mapped;
    }

    /** Returns the status of a call, which has waited for commands if it is {@code blocking}. */
    static int afterWait(boolean blocking, int status) {
        PendingReads reads = blocking && status == CL.CL_SUCCESS ? PendingReads.Registry.ifAny() : null;
        if (reads != null) {
            reads.deliver();
        }
        return status;
    }

    /** Returns the status of a query that may have shown the end of the event's command. */
    static int afterQuery(@Nullable cl_event event, int status) {
        if (status != CL.CL_SUCCESS || PendingReads.Registry.ifAny() == null) {
            return status;
        }
        int[] state = {CL.CL_QUEUED};
        Query.askOften(
                QueryTopic.EVENT, event, CL.CL_EVENT_COMMAND_EXECUTION_STATUS, Integer.BYTES, Pointer.to(state), null);
        return afterWait(state[0] <= CL.CL_COMPLETE, status);
    }

    /** If a pending read will fill the array of a blocking transfer, waits for all that the transfer would wait for. */
    static void beforeTransfer(
            cl_command_queue queue, boolean blocking, @Nullable Pointer host, int count, cl_event @Nullable [] waits) {
        PendingReads reads = blocking ? PendingReads.Registry.ifAny() : null;
        if (reads == null || host == null || host.memory == null || !reads.willFill(host.memory)) {
            return;
        }
        cl_event marker = new cl_event();
        try {
            // With no events, a marker waits for everything, which the transfer does only on an in-order queue.
            if ((count > 0 || isInOrder(queue))
                    && Queues.clEnqueueMarkerWithWaitList(queue, count, waits, marker) == CL.CL_SUCCESS) {
                try {
                    Events.clWaitForEvents(1, new cl_event[] {marker});
                } finally {
                    Events.clReleaseEvent(marker);
                }
            }
        } catch (CLException failure) {
            // The transfer meets the same fault, and reports it under its own name.
        }
    }

    private static boolean isInOrder(cl_command_queue queue) {
        long[] properties = new long[1];
        Queues.clGetCommandQueueInfo(queue, CL.CL_QUEUE_PROPERTIES, Long.BYTES, Pointer.to(properties), null);
        return (properties[0] & CL.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    }
}
