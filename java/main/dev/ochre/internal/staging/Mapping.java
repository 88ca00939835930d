package dev.ochre.internal.staging;

import static dev.ochre.internal.handle.Calls.check;
import static dev.ochre.internal.handle.Calls.created;
import static org.jocl.CL.clEnqueueMapBuffer;
import static org.jocl.CL.clEnqueueUnmapMemObject;
import static org.jocl.CL.clFlush;

import dev.ochre.internal.handle.Calls;
import dev.ochre.internal.handle.Events;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.result.Tokens;
import java.nio.ByteBuffer;
import java.util.List;
import org.jocl.CLException;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

/**
 * A mapped range of a buffer, for one thread at a time. From the call of {@link #map} on, whether that fails or not, it
 * must be {@linkplain #unmap unmapped}.
 */
public final class Mapping {
    private final cl_command_queue queue;
    private final cl_mem memory;

    private boolean holdsQueue;
    private boolean holdsMemory;
    /** Null while it is not mapped. */
    private @Nullable ByteBuffer bytes;

    public Mapping(cl_command_queue queue, cl_mem memory) {
        this.queue = Tokens.copy(queue);
        this.memory = Tokens.copy(memory);
    }

    /** Takes references to the queue and the buffer, and maps. Given an event to fill, it does not wait. */
    public void map(long flags, long offset, int size, @Nullable cl_event event) {
        if (!holdsQueue) {
            Kind.QUEUE.addReference(queue);
            holdsQueue = true;
        }
        if (!holdsMemory) {
            Kind.MEMORY.addReference(memory);
            holdsMemory = true;
        }
        int[] status = {0};
        bytes = size == 0
                ? ByteBuffer.allocateDirect(0)
                : created(
                        clEnqueueMapBuffer(queue, memory, event == null, flags, offset, size, 0, null, event, status));
        // A finding of -Dochre.check comes with the mapping, which the caller must still unmap.
        if (status[0] != 0) {
            CLException finding = Calls.lastFailure();
            Events.discard(event);
            throw finding;
        }
    }

    public cl_command_queue queue() {
        return queue;
    }

    public ByteBuffer bytes() {
        if (bytes == null) {
            throw new IllegalStateException("this HostBuffer is closed");
        }
        return bytes;
    }

    /** Enqueues the unmap, behind the events, and gives up all references. Doing it again does nothing. */
    public void unmap(List<cl_event> after) {
        ByteBuffer mapped = bytes;
        bytes = null;
        try {
            if (mapped != null && mapped.capacity() > 0) {
                cl_event[] waits = after.isEmpty() ? null : after.toArray(cl_event[]::new);
                check(clEnqueueUnmapMemObject(queue, memory, mapped, after.size(), waits, null));
                check(clFlush(queue));
            }
        } finally {
            if (holdsMemory) {
                holdsMemory = false;
                Kind.MEMORY.release(memory);
            }
            if (holdsQueue) {
                holdsQueue = false;
                Kind.QUEUE.release(queue);
            }
        }
    }
}
