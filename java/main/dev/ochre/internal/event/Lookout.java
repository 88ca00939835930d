package dev.ochre.internal.event;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;

/**
 * Asks about a young command, for a driver whose callbacks come late. Each pause is a share of the time so far. The
 * callback still comes, so giving up loses only time.
 */
final class Lookout {
    private static final long SHORTEST_PAUSE = MICROSECONDS.toNanos(50);
    private static final int PAUSES_PER_AGE = 8;
    /** From here, the callback is as timely. */
    private static final long OLDEST = MILLISECONDS.toNanos(160);
    /** Bounds the cost. With more commands under way, the device is kept busy anyway. */
    private static final Semaphore POSTS = new Semaphore(32);

    private final long start = System.nanoTime();
    private final BooleanSupplier poll;

    private Lookout(BooleanSupplier poll) {
        this.poll = poll;
    }

    /** Runs {@code poll} now and then, until it tells that the command has ended. */
    static void post(BooleanSupplier poll) {
        Lookout lookout = new Lookout(poll);
        if (POSTS.tryAcquire()) {
            lookout.look();
        }
    }

    private void look() {
        boolean goesOn = false;
        try {
            long age = System.nanoTime() - start;
            if (age < OLDEST && !poll.getAsBoolean()) {
                EventThreads.executeAfter(Math.max(SHORTEST_PAUSE, age / PAUSES_PER_AGE), NANOSECONDS, this::look);
                goesOn = true;
            }
        } finally {
            if (!goesOn) {
                POSTS.release();
            }
        }
    }
}
