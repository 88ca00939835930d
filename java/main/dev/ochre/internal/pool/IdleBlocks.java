package dev.ochre.internal.pool;

import dev.ochre.internal.handle.Events;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.lease.Reclaimer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jocl.CLException;
import org.jocl.cl_event;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

/** The memory that a buffer pool keeps. When it is full, the oldest block goes. */
public final class IdleBlocks {
    private final OpenQueues queues;
    private final Reclaimer reclaimer;
    private final Map<Long, Deque<Block>> bySize = new HashMap<>();
    private final Set<Block> byAge = new LinkedHashSet<>();
    private long maxBytes;
    private long bytes;

    public IdleBlocks(OpenQueues queues, Reclaimer reclaimer, long maxBytes) {
        this.queues = queues;
        this.reclaimer = reclaimer;
        this.maxBytes = maxBytes;
        queues.servePools();
    }

    public synchronized long bytes() {
        return bytes;
    }

    /** Takes over a new buffer that {@code reclaimer} has counted. */
    public Block adopt(cl_mem memory, long size) {
        return new Block(memory, size, queues.doubts());
    }

    /** A block of this size that no command uses any more, if there is one. */
    public synchronized @Nullable Block take(long size) {
        Deque<Block> blocks = bySize.get(size);
        while (blocks != null && !blocks.isEmpty()) {
            Block oldest = blocks.getFirst();
            if (!oldest.lastUses.stream().allMatch(Events::hasEnded)) {
                return null;
            }
            // A marker may fail while earlier commands still run. The driver frees such a block when they have ended.
            boolean isUnused = oldest.lastUses.stream().allMatch(marker -> Events.failureOf(marker) == null);
            remove(oldest);
            if (isUnused) {
                oldest.forgetUses();
                return oldest;
            }
            free(oldest);
        }
        return null;
    }

    public synchronized void put(Block block) {
        boolean isKept = false;
        try {
            if (block.size <= maxBytes && queues.mark(block.lastUses) && block.doubts == queues.doubts()) {
                add(block);
                isKept = true;
            }
        } catch (CLException noMarker) {
            // Then nothing tells when it is unused.
        } finally {
            if (!isKept) {
                byAge.remove(block);
                free(block);
            }
        }
    }

    public void free(Block block) {
        block.forgetUses();
        Kind.MEMORY.release(block.memory);
        reclaimer.freed(block.size);
    }

    public void clear() {
        shrinkTo(0);
    }

    public synchronized void close() {
        maxBytes = 0;
        clear();
    }

    private void add(Block block) {
        shrinkTo(maxBytes - block.size);
        byAge.add(block);
        bySize.computeIfAbsent(block.size, unused -> new ArrayDeque<>()).addLast(block);
        bytes += block.size;
    }

    private synchronized void shrinkTo(long limit) {
        while (bytes > limit) {
            Block oldest = byAge.iterator().next();
            remove(oldest);
            free(oldest);
        }
    }

    /** Removes a block that is the oldest of its size. */
    private void remove(Block block) {
        Objects.requireNonNull(bySize.get(block.size)).removeFirst();
        byAge.remove(block);
        bytes -= block.size;
    }

    /** A buffer, of which the pool hands out a part. */
    public static final class Block {
        public final cl_mem memory;
        private final long size;
        private final long doubts;
        private final List<cl_event> lastUses = new ArrayList<>();

        private Block(cl_mem memory, long size, long doubts) {
            this.memory = memory;
            this.size = size;
            this.doubts = doubts;
        }

        private void forgetUses() {
            while (!lastUses.isEmpty()) {
                Kind.EVENT.release(lastUses.remove(lastUses.size() - 1));
            }
        }
    }
}
