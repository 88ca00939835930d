package dev.ochre;

import static dev.ochre.Calls.check;
import static org.jocl.CL.clEnqueueUnmapMemObject;
import static org.jocl.CL.clFlush;

import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_mem;

/** The bytes of a {@link HostBuffer}, with the views and transfers that unmapping must take into account. */
final class MappedRegion {
    private final cl_command_queue queue;
    private final ByteBuffer bytes;
    /** Each view handed out, watched so that it keeps the mapping's handle reachable as long as it is itself. */
    private final Set<View> views = ConcurrentHashMap.newKeySet();

    private final List<cl_event> transfers = new ArrayList<>();
    private int transfersAtNextSweep = 1;
    private boolean unmapped;

    /** Takes over a reference to {@code queue}. */
    MappedRegion(cl_command_queue queue, ByteBuffer bytes) {
        this.queue = queue;
        this.bytes = bytes;
    }

    /** Runs {@code action} on the bytes, which cannot be unmapped meanwhile. */
    synchronized <T> T use(Function<ByteBuffer, T> action) {
        if (unmapped) {
            throw new IllegalStateException("this HostBuffer is closed");
        }
        return action.apply(bytes);
    }

    synchronized <V extends Buffer> V newView(cl_mem keptAlive, Function<ByteBuffer, V> make) {
        V buffer = use(make);
        View view = new View(new WeakReference<>(buffer), keptAlive);
        views.add(view);
        Lease.CLEANER.register(buffer, () -> views.remove(view));
        return buffer;
    }

    synchronized Event lend(Function<Pointer, Event> transfer) {
        if (transfers.size() >= transfersAtNextSweep) {
            Completion.dropFinished(transfers);
            transfersAtNextSweep = 2 * transfers.size() + 1;
        }
        Event event = use(memory -> transfer.apply(Pointer.to(memory)));
        transfers.add(event.with(Kind.EVENT::retain));
        return event;
    }

    synchronized void unmap(cl_mem memory) {
        unmapped = true;
        for (View view : views) {
            Buffer buffer = view.buffer.get();
            if (buffer != null) {
                buffer.limit(0);
            }
        }
        views.clear();
        try {
            Completion.dropFinished(transfers);
            if (bytes.capacity() > 0) {
                cl_event[] waits = transfers.isEmpty() ? null : transfers.toArray(cl_event[]::new);
                check(clEnqueueUnmapMemObject(queue, memory, bytes, transfers.size(), waits, null));
                check(clFlush(queue));
            }
        } finally {
            transfers.forEach(Kind.EVENT::release);
            Kind.QUEUE.release(queue);
        }
    }

    /** Compared by identity of the reference, since buffers compare by their contents. */
    private record View(WeakReference<Buffer> buffer, cl_mem keptAlive) {}
}
