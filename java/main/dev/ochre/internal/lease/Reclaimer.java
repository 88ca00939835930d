package dev.ochre.internal.lease;

import static org.jocl.CL.CL_MEM_OBJECT_ALLOCATION_FAILURE;
import static org.jocl.CL.CL_OUT_OF_HOST_MEMORY;
import static org.jocl.CL.CL_OUT_OF_RESOURCES;

import dev.ochre.internal.handle.Kind;
import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jocl.CLException;
import org.jocl.cl_mem;

/** Wins back the memory of dropped objects and idle pools when a device runs short. One for each context. */
public final class Reclaimer {
    private final long smallestDeviceBytes;
    private final long largestDeviceBytes;
    private final AtomicLong heldBytes = new AtomicLong();
    private volatile long threshold;

    public Reclaimer(long smallestDeviceBytes, long largestDeviceBytes) {
        this.smallestDeviceBytes = smallestDeviceBytes;
        this.largestDeviceBytes = largestDeviceBytes;
        this.threshold = smallestDeviceBytes;
    }

    /**
     * Runs {@code call}, and once more after reclaiming if it failed for lack of memory. Commands need this as well as
     * allocations, since GPU drivers allocate at first use. Whatever {@code call} captures stays reachable throughout.
     */
    public static <T> T retrying(Supplier<T> call) {
        try {
            return call.get();
        } catch (CLException failure) {
            if (!isShortage(failure)) {
                throw failure;
            }
            reclaim();
            return call.get();
        } finally {
            Reference.reachabilityFence(call);
        }
    }

    /** As {@link #retrying}, for a call with no result. */
    public static void retry(Runnable call) {
        retrying(() -> {
            call.run();
            return call;
        });
    }

    public static boolean isShortage(CLException failure) {
        return switch (failure.getStatus()) {
            case CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY -> true;
            default -> false;
        };
    }

    /**
     * Allocates a memory object and gives it to its owner, as {@link Kind#own} does. The owner reports {@code bytes} to
     * {@link #freed} later.
     */
    public <R> R allocate(long bytes, Supplier<cl_mem> allocation, Function<cl_mem, R> owner) {
        boolean canFit = bytes <= largestDeviceBytes;
        R owned = Kind.MEMORY.own(canFit ? () -> retrying(allocation) : allocation, owner);
        // A CPU driver overcommits instead of failing, and the collector cannot see that memory.
        if (heldBytes.addAndGet(bytes) > threshold && canFit) {
            try {
                reclaim();
            } catch (OutOfMemoryError anotherTime) {
                return owned;
            }
            // If it is all in use, do not collect again for every further allocation.
            long held = heldBytes.get();
            threshold = Math.max(smallestDeviceBytes, held + held / 4);
        }
        return owned;
    }

    public void freed(long bytes) {
        heldBytes.addAndGet(-bytes);
    }

    public static void reclaim() {
        Lease.trimAll();
        Lease.endCollected();
    }
}
