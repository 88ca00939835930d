package dev.ochre.internal.staging;

import static dev.ochre.internal.handle.Calls.check;
import static dev.ochre.internal.handle.Calls.created;
import static org.jocl.CL.clEnqueueMapBuffer;
import static org.jocl.CL.clEnqueueUnmapMemObject;
import static org.jocl.CL.clFlush;

import dev.ochre.internal.handle.Calls;
import dev.ochre.internal.handle.Events;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.lease.Lease;
import dev.ochre.internal.result.Tokens;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

/**
 * A mapped range of a buffer, with the views and transfers that unmapping must take into account. From the call of
 * {@link #map} on, whether that fails or not, it must be {@linkplain #unmap unmapped}.
 */
public final class MappedRegion {
    private static final Map<View, MappedRegion> BY_VIEW = new ConcurrentHashMap<>();

    private final cl_command_queue queue;
    private final cl_mem memory;
    /** Each view handed out, watched so that it keeps the mapping's handle reachable as long as it is itself. */
    private final Set<View> views = ConcurrentHashMap.newKeySet();

    private final List<cl_event> transfers = new ArrayList<>();
    private int transfersAtNextSweep = 1;
    private boolean holdsQueue;
    private boolean holdsMemory;
    /** Null while it is not mapped. */
    private @Nullable ByteBuffer bytes;

    public MappedRegion(cl_command_queue queue, cl_mem memory) {
        this.queue = Tokens.copy(queue);
        this.memory = Tokens.copy(memory);
    }

    /** The region that handed out this very buffer, if one did and is still mapped. */
    public static @Nullable MappedRegion behind(Buffer buffer) {
        return BY_VIEW.get(new View(buffer, null));
    }

    /** Takes references to the queue and the buffer, and maps. Given an event to fill, it does not wait. */
    public synchronized void map(long flags, long offset, int size, @Nullable cl_event event) {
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

    /** Runs {@code action} on the bytes, which cannot be unmapped meanwhile. */
    public synchronized <T> T use(Function<ByteBuffer, T> action) {
        if (bytes == null) {
            throw new IllegalStateException("this HostBuffer is closed");
        }
        return action.apply(bytes);
    }

    public synchronized <V extends Buffer> V newView(cl_mem keptAlive, Function<ByteBuffer, V> make) {
        V buffer = use(make);
        View view = new View(buffer, keptAlive);
        Lease.CLEANER.register(buffer, () -> {
            views.remove(view);
            BY_VIEW.remove(view);
        });
        views.add(view);
        BY_VIEW.put(view, this);
        return buffer;
    }

    /** Gives {@code owner} a reference to an event that a queue can wait for, whatever the context of {@code end}. */
    public interface Sharing<E> {
        void share(E end, cl_command_queue waiting, Consumer<cl_event> owner);
    }

    /** Starts a transfer that uses the bytes. The unmap will wait for its event. */
    public synchronized <E> E lend(Function<Pointer, E> transfer, Sharing<E> sharing) {
        if (transfers.size() >= transfersAtNextSweep) {
            Events.dropEnded(transfers);
            transfersAtNextSweep = 2 * transfers.size() + 1;
        }
        E started = use(mapped -> transfer.apply(Pointer.to(mapped)));
        sharing.share(started, queue, transfers::add);
        return started;
    }

    /** Enqueues the unmap, and gives up all references. Doing it again does nothing. */
    public synchronized void unmap() {
        ByteBuffer mapped = bytes;
        bytes = null;
        try {
            if (mapped != null) {
                emptyViews();
                enqueueUnmap(mapped);
            }
        } finally {
            while (!transfers.isEmpty()) {
                Kind.EVENT.release(transfers.remove(transfers.size() - 1));
            }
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

    private void emptyViews() {
        for (View view : views) {
            BY_VIEW.remove(view);
            Buffer buffer = view.buffer.get();
            if (buffer != null) {
                buffer.limit(0);
            }
        }
        views.clear();
    }

    private void enqueueUnmap(ByteBuffer mapped) {
        if (mapped.capacity() > 0) {
            Events.dropEnded(transfers);
            cl_event[] waits = transfers.isEmpty() ? null : transfers.toArray(cl_event[]::new);
            check(clEnqueueUnmapMemObject(queue, memory, mapped, transfers.size(), waits, null));
            check(clFlush(queue));
        }
    }

    /** Compared by the identity of its buffer, since buffers compare by their contents. */
    private record View(
            WeakReference<Buffer> buffer,
            int hash,
            @Nullable cl_mem keptAlive) {
        View(Buffer buffer, @Nullable cl_mem keptAlive) {
            this(new WeakReference<>(buffer), System.identityHashCode(buffer), keptAlive);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            Buffer own = buffer.get();
            return other == this || (own != null && other instanceof View view && view.buffer.refersTo(own));
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }
}
