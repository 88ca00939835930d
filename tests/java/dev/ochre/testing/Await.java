package dev.ochre.testing;

import java.lang.ref.WeakReference;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for what another thread will do. The limit is far above any real delay, so load cannot fail a test. */
public final class Await {
    private static final long LIMIT = TimeUnit.SECONDS.toNanos(60);

    private Await() {}

    public static void until(String expectation, BooleanSupplier condition) {
        long start = System.nanoTime();
        for (long pause = 20_000; !condition.getAsBoolean(); pause = Math.min(2 * pause, 100_000_000)) {
            if (System.nanoTime() - start > LIMIT) {
                throw new AssertionError("Waited in vain until " + expectation);
            }
            LockSupport.parkNanos(pause);
        }
    }

    /** Collects garbage until the referent is gone. */
    public static void collected(WeakReference<?> reference) {
        until("the object is collected", () -> {
            System.gc();
            return reference.refersTo(null);
        });
    }
}
