package dev.ochre;

import static dev.ochre.Calls.check;
import static org.jocl.CL.clEnqueueMarkerWithWaitList;
import static org.jocl.CL.clFlush;

import java.util.ArrayList;
import java.util.List;
import org.jocl.CLException;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;

/** The queues of one context, so that memory can be held back until they have all passed a point. */
final class OpenQueues {
    private final List<cl_command_queue> open = new ArrayList<>();
    /** The ends of closed queues that still had commands. */
    private final List<cl_event> draining = new ArrayList<>();

    synchronized void add(cl_command_queue queue) {
        open.add(queue);
    }

    synchronized void remove(cl_command_queue queue) {
        open.remove(queue);
        Completion.dropFinished(draining);
        if (open.isEmpty()) {
            draining.forEach(Kind.EVENT::release);
            draining.clear();
            return;
        }
        try {
            draining.add(marker(queue));
        } catch (CLException unusable) {
            // A queue that takes no marker runs nothing more, and closing it must not fail.
        }
    }

    /** Adds events, for the caller to release, that finish once every command enqueued so far has. */
    synchronized void mark(List<cl_event> markers) {
        Completion.dropFinished(draining);
        draining.forEach(event -> markers.add(Kind.EVENT.retain(event)));
        open.forEach(queue -> markers.add(marker(queue)));
    }

    private static cl_event marker(cl_command_queue queue) {
        cl_event marker = new cl_event();
        check(clEnqueueMarkerWithWaitList(queue, 0, null, marker));
        check(clFlush(queue));
        return marker;
    }
}
