package dev.ochre;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jocl.CLException;
import org.jocl.cl_event;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

/** The memory that a {@link BufferPool} keeps. When it is full, the oldest block goes. */
final class IdleBlocks {
    private static final Set<IdleBlocks> OPEN = ConcurrentHashMap.newKeySet();

    private final OpenQueues queues;
    private final Reclaimer reclaimer;
    private final Map<Long, Deque<Block>> bySize = new HashMap<>();
    private final Set<Block> byAge = new LinkedHashSet<>();
    private long maxBytes;
    private long bytes;

    IdleBlocks(OpenQueues queues, Reclaimer reclaimer, long maxBytes) {
        this.queues = queues;
        this.reclaimer = reclaimer;
        this.maxBytes = maxBytes;
        OPEN.add(this);
    }

    static void clearAll() {
        OPEN.forEach(blocks -> blocks.shrinkTo(0));
    }

    synchronized long bytes() {
        return bytes;
    }

    /** A block of this size that no command uses any more, if there is one. */
    synchronized @Nullable cl_mem take(long size) {
        Deque<Block> blocks = bySize.get(size);
        Block oldest = blocks == null ? null : blocks.peekFirst();
        if (oldest == null) {
            return null;
        }
        Completion.dropFinished(oldest.lastUses);
        if (!oldest.lastUses.isEmpty()) {
            return null;
        }
        remove(oldest);
        return oldest.memory;
    }

    synchronized void put(cl_mem memory, long size) {
        if (size > maxBytes) {
            free(memory, size);
            return;
        }
        Block block = new Block(memory, size);
        try {
            queues.mark(block.lastUses);
        } catch (CLException noMarker) {
            free(block);
            return;
        }
        shrinkTo(maxBytes - size);
        bySize.computeIfAbsent(size, unused -> new ArrayDeque<>()).addLast(block);
        byAge.add(block);
        bytes += size;
    }

    void free(cl_mem memory, long size) {
        Kind.MEMORY.release(memory);
        reclaimer.freed(size);
    }

    synchronized void close() {
        maxBytes = 0;
        shrinkTo(0);
        OPEN.remove(this);
    }

    private synchronized void shrinkTo(long limit) {
        while (bytes > limit) {
            Block oldest = byAge.iterator().next();
            remove(oldest);
            free(oldest);
        }
    }

    private void free(Block block) {
        block.lastUses.forEach(Kind.EVENT::release);
        free(block.memory, block.size);
    }

    /** Removes a block that is the oldest of its size. */
    private void remove(Block block) {
        Objects.requireNonNull(bySize.get(block.size)).removeFirst();
        byAge.remove(block);
        bytes -= block.size;
    }

    private static final class Block {
        final cl_mem memory;
        final long size;
        final List<cl_event> lastUses = new ArrayList<>();

        Block(cl_mem memory, long size) {
            this.memory = memory;
            this.size = size;
        }
    }
}
