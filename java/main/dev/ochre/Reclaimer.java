package dev.ochre;

import static org.jocl.CL.CL_MEM_OBJECT_ALLOCATION_FAILURE;
import static org.jocl.CL.CL_OUT_OF_HOST_MEMORY;
import static org.jocl.CL.CL_OUT_OF_RESOURCES;

import java.lang.ref.Reference;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jocl.CLException;

/** Wins back the memory of dropped objects and idle pools when a device runs short. One for each context. */
final class Reclaimer {
    private final long deviceBytes;
    private final AtomicLong heldBytes = new AtomicLong();
    private volatile long threshold;

    Reclaimer(long deviceBytes) {
        this.deviceBytes = deviceBytes;
        this.threshold = deviceBytes;
    }

    /**
     * Runs {@code call}, and once more after reclaiming if it failed for lack of memory. Commands need this as well as
     * allocations, since GPU drivers allocate at first use. Whatever {@code call} captures stays reachable throughout.
     */
    static <T> T retrying(Supplier<T> call) {
        try {
            return call.get();
        } catch (CLException failure) {
            reclaimOrThrow(failure);
            return call.get();
        } finally {
            Reference.reachabilityFence(call);
        }
    }

    static void reclaimOrThrow(CLException failure) {
        switch (failure.getStatus()) {
            case CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES, CL_OUT_OF_HOST_MEMORY -> reclaim();
            default -> throw failure;
        }
    }

    /**
     * Allocates {@code bytes}, to be reported to {@link #freed} later. A CPU driver overcommits instead of failing, and
     * the collector cannot see that memory, so passing the device's size also prompts a collection.
     */
    <T> T allocate(long bytes, Supplier<T> allocation) {
        if (bytes <= deviceBytes && heldBytes.get() + bytes > threshold) {
            reclaim();
            // If it is all in use, do not collect again for every further allocation.
            long held = heldBytes.get() + bytes;
            threshold = Math.max(deviceBytes, held + held / 4);
        }
        T allocated = retrying(allocation);
        heldBytes.addAndGet(bytes);
        return allocated;
    }

    void freed(long bytes) {
        heldBytes.addAndGet(-bytes);
    }

    private static void reclaim() {
        IdleBlocks.clearAll();
        Lease.endCollected();
    }
}
