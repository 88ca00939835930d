package dev.ochre.array;

import dev.ochre.Context;
import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The memory of results and scratch. No block leaves this package, so only the in-order default queue uses it. Unlike a
 * {@link dev.ochre.BufferPool}'s, it can therefore be handed out again while commands on it are pending.
 */
final class Blocks {
    private static final int MAX_IDLE_BLOCKS = 64;
    /** From this size on, an idle block is held weakly, so that an allocation which fails wins it back. */
    private static final long LARGE_BYTES = 1 << 20;

    private record Idle(Supplier<@Nullable DeviceBuffer<long[]>> block, long bytes) {}

    private final Context context;
    private final long largestBlock;
    /** The most that is kept idle, and the most that is allocated between two collections. */
    private final long budget;
    /** The newest first. */
    private final Deque<Idle> idle = new ArrayDeque<>();

    private long idleBytes;
    private long growth;

    Blocks(Context context) {
        this.context = context;
        this.largestBlock = context.device().maxAllocationBytes();
        this.budget = context.device().globalMemoryBytes() / 8;
    }

    /** Memory for {@code length} elements, with undefined contents. Its buffer holds longs. */
    Memory take(long length, int elementBytes) {
        if (length > largestBlock / elementBytes) {
            throw new IllegalArgumentException(
                    length + " elements of " + elementBytes + " bytes do not fit in a buffer of "
                            + context.device().name() + ", which holds up to " + largestBlock + " bytes");
        }
        long bytes = blockSize(length * elementBytes);
        DeviceBuffer<long[]> reused = reuse(bytes);
        DeviceBuffer<long[]> block = reused != null ? reused : allocate(bytes);
        return new Memory(block, () -> put(block, bytes));
    }

    synchronized long idleBytes() {
        return idleBytes;
    }

    /** Rounds up by at most an eighth, so that similar sizes share blocks. */
    private long blockSize(long bytes) {
        long step = Math.max(Long.BYTES, Long.highestOneBit(bytes) / 8);
        long rounded = Math.max(1, (bytes + step - 1) / step) * step;
        return rounded <= largestBlock ? rounded : (bytes + Long.BYTES - 1) / Long.BYTES * Long.BYTES;
    }

    private synchronized @Nullable DeviceBuffer<long[]> reuse(long bytes) {
        for (Iterator<Idle> entries = idle.iterator(); entries.hasNext(); ) {
            Idle entry = entries.next();
            if (entry.bytes == bytes) {
                entries.remove();
                idleBytes -= bytes;
                DeviceBuffer<long[]> block = entry.block.get();
                if (block != null) {
                    return block;
                }
            }
        }
        return null;
    }

    private DeviceBuffer<long[]> allocate(long bytes) {
        // A result that is dropped without being closed is a few bytes to the collector, which would take its time.
        if (outgrowsBudget(bytes)) {
            context.queue().finish(); // pending commands hold on to memory too
            System.gc();
        }
        return context.unfilledBuffer(ElementType.LONG, bytes / Long.BYTES);
    }

    private synchronized boolean outgrowsBudget(long bytes) {
        boolean isOver = growth > budget;
        growth = isOver ? bytes : growth + bytes;
        return isOver;
    }

    private synchronized void put(DeviceBuffer<long[]> block, long bytes) {
        idle.addFirst(new Idle(bytes < LARGE_BYTES ? () -> block : new WeakReference<>(block)::get, bytes));
        idleBytes += bytes;
        while (idleBytes > budget || idle.size() > MAX_IDLE_BLOCKS) {
            Idle oldest = idle.removeLast();
            idleBytes -= oldest.bytes;
            growth = Math.max(0, growth - oldest.bytes);
            DeviceBuffer<long[]> unused = oldest.block.get();
            if (unused != null) {
                unused.close();
            }
        }
    }
}
