package dev.ochre.internal.staging;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A context's memory for non-blocking transfers of arrays, which the collector may move. A block is reused once its
 * commands have ended, and freed when too much is idle, so none of it waits for a collection.
 */
public final class Staging {
    /** Small transfers share a block, since making one costs far more than they do. */
    private static final int SHARED_BLOCK_BYTES = 1 << 20;

    private static final int MAX_SHARING_BYTES = SHARED_BLOCK_BYTES / 8;
    private static final int ALIGNMENT = 64;
    private static final long MAX_IDLE_BYTES = 256L << 20;
    private static final int MAX_IDLE_BLOCKS = 64;
    /** How many times larger than a transfer a reused block may be. */
    private static final int MAX_EXCESS = 4;

    private final HostBlocks source;
    private final IntConsumer beforeAllocating;
    /** The oldest first. The newest stays even if it alone is over the limit, since loops repeat their sizes. */
    private final List<Block> idle = new ArrayList<>(MAX_IDLE_BLOCKS + 1);

    private long idleBytes;
    private @Nullable Block shared;
    private int sharedBytesUsed;
    private boolean isClosed;

    /** {@code beforeAllocating} is told the size of a block that is lacking, and may give pieces back. */
    public Staging(HostBlocks source, IntConsumer beforeAllocating) {
        this.beforeAllocating = beforeAllocating;
        this.source = source;
    }

    /** Memory with undefined contents, for the caller to give back. It never waits for a command of the user's. */
    public Piece take(int bytes) {
        Piece piece = new Piece(bytes);
        if (bytes <= MAX_SHARING_BYTES && placeInShared(piece)) {
            return piece;
        }
        Block block = blockOf(bytes <= MAX_SHARING_BYTES ? SHARED_BLOCK_BYTES : bytes);
        piece.place(block, 0);
        if (bytes <= MAX_SHARING_BYTES) {
            replaceShared(block, bytes);
        }
        return piece;
    }

    /** Frees what is idle. */
    public void clear() {
        replaceShared(null, 0);
        for (Block block = removeOldest(true); block != null; block = removeOldest(true)) {
            block.memory.free();
        }
    }

    /** Frees what is idle now, and the rest when it is given back. */
    public void close() {
        synchronized (this) {
            isClosed = true;
        }
        clear();
        source.close();
    }

    private synchronized boolean placeInShared(Piece piece) {
        if (shared == null) {
            return false;
        }
        boolean isUnused = shared.users.get() == 1;
        int start = isUnused ? 0 : (sharedBytesUsed + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        if (start + piece.length > shared.size()) {
            return false;
        }
        piece.place(shared, start);
        sharedBytesUsed = start + piece.length;
        return true;
    }

    private void replaceShared(@Nullable Block next, int bytesUsed) {
        Block previous;
        synchronized (this) {
            previous = shared;
            shared = isClosed ? null : next;
            sharedBytesUsed = bytesUsed;
            if (shared != null) {
                shared.users.incrementAndGet();
            }
        }
        if (previous != null) {
            previous.leave();
        }
    }

    private Block blockOf(int bytes) {
        Block block = removeBestFit(bytes);
        if (block == null) {
            beforeAllocating.accept(bytes);
            block = removeBestFit(bytes);
        }
        return block != null ? block : new Block(roundedUp(bytes));
    }

    /** By at most an eighth, so that similar sizes share blocks. */
    private static int roundedUp(int bytes) {
        long step = Integer.highestOneBit(bytes) / 8;
        return (int) Math.min(Integer.MAX_VALUE, (bytes + step - 1) / step * step);
    }

    private synchronized @Nullable Block removeBestFit(int bytes) {
        Block best = null;
        for (Block block : idle) {
            boolean fits = block.size() >= bytes && block.size() / MAX_EXCESS <= bytes;
            if (fits && (best == null || block.size() <= best.size())) {
                best = block;
            }
        }
        if (best != null) {
            idle.remove(best);
            idleBytes -= best.size();
        }
        return best;
    }

    private void keep(Block block) {
        Block excess;
        synchronized (this) {
            idle.add(block);
            idleBytes += block.size();
            excess = removeOldest(false);
        }
        while (excess != null) {
            excess.memory.free();
            excess = removeOldest(false);
        }
    }

    /** The oldest idle block, if there is too much or {@code isForced}. */
    private synchronized @Nullable Block removeOldest(boolean isForced) {
        boolean isTooMuch = idle.size() > MAX_IDLE_BLOCKS || (idleBytes > MAX_IDLE_BYTES && idle.size() > 1);
        if (idle.isEmpty() || !(isForced || isClosed || isTooMuch)) {
            return null;
        }
        Block oldest = idle.remove(0);
        idleBytes -= oldest.size();
        return oldest;
    }

    private final class Block {
        final AtomicInteger users = new AtomicInteger();
        final HostBlocks.Block memory;

        Block(int bytes) {
            memory = source.allocate(bytes);
        }

        int size() {
            return memory.bytes().capacity();
        }

        void leave() {
            if (users.decrementAndGet() == 0) {
                keep(this);
            }
        }
    }

    /** A range of a block. */
    public static final class Piece {
        private final int length;
        private @Nullable Block block;
        private int start;

        private Piece(int length) {
            this.length = length;
        }

        private void place(Block within, int offset) {
            block = within;
            start = offset;
            within.users.incrementAndGet();
        }

        public ByteBuffer bytes() {
            return block().memory.bytes().slice(start, length).order(ByteOrder.nativeOrder());
        }

        /** Adds a user, who must give it back as well. */
        public Piece share() {
            block().users.incrementAndGet();
            return this;
        }

        public void giveBack() {
            block().leave();
        }

        private Block block() {
            return Objects.requireNonNull(block);
        }
    }
}
