package org.jocl.fuzz.concurrent;

import java.nio.ByteBuffer;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Reusable blocks of host memory, and what the model does to bytes. Positions are never used, so threads can share. */
final class Bytes {
    private static final int PAGE = 4096;
    private static final Map<Integer, Deque<ByteBuffer>> ARRAYS = new ConcurrentHashMap<>();
    private static final Map<Integer, Deque<ByteBuffer>> DIRECT = new ConcurrentHashMap<>();

    private Bytes() {}

    /** A block of at least this size, with any contents. A direct one starts at a page. */
    static ByteBuffer take(int size, boolean direct) {
        // A page more than a power of two, so that sizes just over a threshold do not take twice the room.
        int capacity = 2 * Integer.highestOneBit(Math.max(PAGE, size - PAGE - 1)) + PAGE;
        ByteBuffer block = idle(capacity, direct).poll();
        if (block != null) {
            return block;
        }
        return direct
                ? ByteBuffer.allocateDirect(capacity + PAGE).alignedSlice(PAGE).slice(0, capacity)
                : ByteBuffer.allocate(capacity);
    }

    static ByteBuffer takeCopy(ByteBuffer contents, boolean direct) {
        ByteBuffer block = take(contents.limit(), direct);
        copy(contents, block);
        return block;
    }

    static void giveBack(ByteBuffer block) {
        idle(block.capacity(), block.isDirect()).push(block);
    }

    private static Deque<ByteBuffer> idle(int capacity, boolean direct) {
        return (direct ? DIRECT : ARRAYS).computeIfAbsent(capacity, unused -> new ConcurrentLinkedDeque<>());
    }

    static void copy(ByteBuffer source, ByteBuffer target) {
        target.put(0, source, 0, source.limit());
    }

    static void fill(ByteBuffer target, byte[] pattern) {
        target.put(0, pattern);
        for (int done = pattern.length; done < target.limit(); done *= 2) {
            target.put(done, target, 0, Math.min(done, target.limit() - done));
        }
    }

    /** What {@link Driver#SOURCE} does. */
    static void mix(ByteBuffer source, ByteBuffer target, int key) {
        byte[] from = source.array();
        byte[] to = target.array();
        int fromStart = source.arrayOffset();
        int toStart = target.arrayOffset();
        for (int i = 0, count = source.limit(); i < count; i++) {
            to[toStart + i] ^= (byte) (from[fromStart + i] + key);
        }
    }

    /** Compares as many bytes as {@code actual} has. */
    static void check(ByteBuffer actual, ByteBuffer expected, Object subject) {
        int size = actual.limit();
        int first = actual.mismatch(expected.slice(0, size));
        if (first < 0) {
            return;
        }
        int wrong = 0;
        for (int i = first; i < size; i++) {
            wrong += actual.get(i) == expected.get(i) ? 0 : 1;
        }
        throw new AssertionError(
                "%s differs from the model in %d of %d bytes, first at %d".formatted(subject, wrong, size, first));
    }
}
