package dev.ochre;

import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.lease.Lease;
import dev.ochre.internal.result.Tokens;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jocl.cl_mem;

/**
 * The sub-buffers of one buffer's slices. Slices of the same range share one, so that a loop which slices anew in each
 * round does not pile up overlapping ones, which some drivers must keep.
 */
final class SubBuffers {
    record Range(long byteOffset, long bytes) {}

    /** Each user has a reference of its own, and leaves before it releases that. */
    private static final class Shared {
        final cl_mem handle;
        int users;

        Shared(cl_mem handle) {
            this.handle = Tokens.copy(handle);
        }
    }

    private final Map<Range, Shared> inUse = new HashMap<>(0);

    /** Gives {@code owner} a reference to the range's sub-buffer, and what it must run before it releases that. */
    synchronized <R> R use(Range range, Supplier<cl_mem> make, BiFunction<cl_mem, Lease.Release, R> owner) {
        Shared known = inUse.get(range);
        return known == null
                ? Kind.MEMORY.own(make, handle -> join(range, new Shared(handle), handle, owner))
                : Kind.MEMORY.share(known.handle, handle -> join(range, known, handle, owner));
    }

    private <R> R join(Range range, Shared shared, cl_mem handle, BiFunction<cl_mem, Lease.Release, R> owner) {
        shared.users++;
        try {
            inUse.put(range, shared);
            return owner.apply(handle, end -> leave(range, shared));
        } catch (RuntimeException | Error failure) {
            leave(range, shared);
            throw failure;
        }
    }

    private synchronized void leave(Range range, Shared shared) {
        if (--shared.users == 0) {
            inUse.remove(range);
        }
    }
}
