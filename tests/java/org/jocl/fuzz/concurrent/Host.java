package org.jocl.fuzz.concurrent;

import java.nio.ByteBuffer;
import org.jocl.Pointer;

/** The host's side of one transfer: random bytes in an array or a direct buffer, with a margin around them. */
final class Host {
    private static final int MARGIN = 64;

    final boolean blocking;
    private final ByteBuffer block;
    private final ByteBuffer initial;
    private final int start;
    private final int size;

    /** Only a direct buffer may be used without blocking. */
    Host(Dice dice, int size) {
        this(dice, size, dice.follows(Habit.BLOCKS));
    }

    Host(Dice dice, int size, boolean blocking) {
        this.blocking = blocking;
        this.size = size;
        start = dice.oneIn(2) ? 0 : dice.between(1, MARGIN);
        initial = dice.noise(start + size + MARGIN);
        block = Bytes.takeCopy(initial, !blocking || !dice.follows(Habit.USES_ARRAYS));
    }

    Pointer pointer() {
        if (block.isDirect()) {
            return Pointer.to(block).withByteOffset(start);
        }
        return Pointer.to(block.array()).withByteOffset(block.arrayOffset() + start);
    }

    ByteBuffer contents() {
        return block.slice(start, size);
    }

    /** Checks the contents, and that the margins are untouched. */
    void check(ByteBuffer expected, Object source) {
        Bytes.check(contents(), expected, source);
        Bytes.check(block.slice(0, start), initial, "the margin before a read");
        Bytes.check(block.slice(start + size, MARGIN), initial.slice(start + size, MARGIN), "the margin after a read");
    }

    /** Spoils both ends first, which shows if a write still takes its data from here. */
    void giveBack() {
        block.put(start, (byte) ~block.get(start));
        block.put(start + size - 1, (byte) 0);
        Bytes.giveBack(block);
    }

    @Override
    public String toString() {
        return (blocking ? "blocking, " : "non-blocking, ") + (block.isDirect() ? "direct+" : "array+") + start;
    }
}
