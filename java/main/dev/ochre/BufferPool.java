package dev.ochre;

import static org.jocl.CL.CL_MEM_READ_WRITE;

import dev.ochre.internal.handle.Checks;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.lease.Lease;
import dev.ochre.internal.pool.IdleBlocks;

/**
 * Buffers whose memory is reused once they are closed, for programs that allocate in a loop. Memory is handed out again
 * only after the commands that were in the context's queues at the time of closing have ended. All pools give up their
 * idle memory when an allocation fails.
 */
public final class BufferPool implements AutoCloseable {
    private static final long SMALLEST_BLOCK = 256;

    private final Context context;
    private final IdleBlocks idle;
    private final Lease lease;
    /** Rounding up must not make a block too large for any device. */
    private final long largestBlock;

    BufferPool(Context context, long maxIdleBytes) {
        if (maxIdleBytes < 0) {
            throw new IllegalArgumentException("maxIdleBytes is negative: " + maxIdleBytes);
        }
        context.requireOpen();
        this.context = context;
        this.largestBlock = context.devices().stream()
                .mapToLong(Device::maxAllocationBytes)
                .min()
                .orElseThrow();
        IdleBlocks blocks = new IdleBlocks(context.openQueues, context.reclaimer, maxIdleBytes);
        this.idle = blocks;
        Runnable trim = blocks::clear;
        this.lease = new Lease(this, end -> blocks.close(), context.lease);
        lease.closeFirst(); // so that closing the context does not recycle its buffers
        lease.trimWith(trim);
    }

    /**
     * {@return a buffer whose contents are undefined until they are written} Close it to give its memory back.
     *
     * @param <A> the type of its arrays
     * @param type the type of its elements
     * @param length the number of elements
     */
    public <A> DeviceBuffer<A> buffer(ElementType<A> type, long length) {
        if (lease.hasEnded()) {
            throw new IllegalStateException("this BufferPool is closed");
        }
        long bytes = type.bytes(length);
        long size = blockSize(bytes);
        IdleBlocks blocks = idle;
        IdleBlocks.Block reused = blocks.take(size);
        IdleBlocks.Block block = reused != null
                ? reused
                : DeviceBuffer.allocate(context, CL_MEM_READ_WRITE, size, memory -> blocks.adopt(memory, size));
        try {
            if (reused != null) {
                Checks.renew(block.memory);
            }
            Lease.Release giveBack = end -> {
                if (end == Lease.End.CLOSED) {
                    blocks.put(block);
                } else {
                    blocks.free(block); // the handle of a slice may still be in use
                }
            };
            // A sub-buffer has the exact size, and its handle dies on closing instead of reaching the next user's data.
            return Kind.MEMORY.own(
                    () -> DeviceBuffer.subBuffer(block.memory, 0, Math.max(1, bytes)),
                    part -> new DeviceBuffer<>(context, part, type, length, giveBack));
        } catch (RuntimeException | Error failure) {
            blocks.free(block);
            throw failure;
        }
    }

    /**
     * {@return a buffer whose contents are undefined} This form is for Kotlin, which does not widen an {@code Int}.
     *
     * @param <A> the type of its arrays
     * @param type the type of its elements
     * @param length the number of elements
     */
    public <A> DeviceBuffer<A> buffer(ElementType<A> type, int length) {
        return buffer(type, (long) length);
    }

    /** {@return how much memory waits to be reused} */
    public long idleBytes() {
        return idle.bytes();
    }

    /** Frees the idle memory. Buffers from this pool stay usable, and are freed when they are closed. */
    @Override
    public void close() {
        lease.close();
    }

    /** Rounds up by at most an eighth, so that similar sizes share blocks. */
    private long blockSize(long bytes) {
        if (bytes > largestBlock) {
            return bytes;
        }
        if (Checks.areOn()) {
            return Math.max(1, bytes); // so that the guards start where the buffer ends
        }
        long step = Math.max(SMALLEST_BLOCK, Long.highestOneBit(bytes) / 8);
        return Math.min(largestBlock, Math.max(1, (bytes + step - 1) / step) * step);
    }
}
