package dev.ochre;

import dev.ochre.internal.event.Relay;
import dev.ochre.internal.handle.Events;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.lease.Lease;
import dev.ochre.internal.staging.Mapping;
import java.lang.ref.WeakReference;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jocl.Pointer;
import org.jocl.cl_event;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

/**
 * A mapped range of a buffer, with the views and transfers that unmapping must take into account. From the call of
 * {@link #map} on, whether that fails or not, it must be {@linkplain #unmap unmapped}.
 */
final class MappedRegion {
    private static final Map<View, MappedRegion> BY_VIEW = new ConcurrentHashMap<>();

    private final Mapping mapping;
    private final long contextIdentity;
    /** Each view handed out, watched so that it keeps the mapping's handle reachable as long as it is itself. */
    private final Set<View> views = ConcurrentHashMap.newKeySet();

    private final List<cl_event> transfers = new ArrayList<>();
    private int transfersAtNextSweep = 1;

    MappedRegion(CommandQueue queue, cl_mem memory) {
        this.mapping = new Mapping(queue.handle(), memory);
        this.contextIdentity = queue.context.identity;
    }

    /** The region that handed out this very buffer, if one did and is still mapped. */
    static @Nullable MappedRegion behind(Buffer buffer) {
        return BY_VIEW.get(new View(buffer, null));
    }

    synchronized void map(long flags, long offset, int size, @Nullable cl_event event) {
        mapping.map(flags, offset, size, event);
    }

    /** Runs {@code action} on the bytes, which cannot be unmapped meanwhile. */
    synchronized <T> T use(Function<ByteBuffer, T> action) {
        return action.apply(mapping.bytes());
    }

    synchronized <V extends Buffer> V newView(cl_mem keptAlive, Function<ByteBuffer, V> make) {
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

    /** Starts a transfer that uses the bytes. The unmap will wait for its event. */
    synchronized Event lend(Function<Pointer, Event> transfer) {
        if (transfers.size() >= transfersAtNextSweep) {
            Events.dropEnded(transfers);
            transfersAtNextSweep = 2 * transfers.size() + 1;
        }
        Event started = use(mapped -> transfer.apply(Pointer.to(mapped)));
        started.shareWith(mapping.queue(), contextIdentity, transfers::add);
        return started;
    }

    /**
     * Enqueues the unmap, and gives up all references. Doing it again does nothing. The transfers are its wait list only
     * where no relay can be made: it would fail with the first that does, while others still use the bytes, and some
     * drivers crash at the second.
     */
    synchronized void unmap() {
        cl_event transfersEnded = null;
        try {
            emptyViews();
            transfers.forEach(transfer -> Events.tellChecksOfWait(mapping.queue(), transfer));
            Events.dropEnded(transfers);
            if (!transfers.isEmpty()) {
                transfersEnded = Relay.afterAll(transfers, mapping.queue());
            }
        } finally {
            try {
                mapping.unmap(transfersEnded != null ? List.of(transfersEnded) : transfers);
            } finally {
                Events.discard(transfersEnded);
                while (!transfers.isEmpty()) {
                    Kind.EVENT.release(transfers.remove(transfers.size() - 1));
                }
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
