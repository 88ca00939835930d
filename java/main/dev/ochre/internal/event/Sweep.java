package dev.ochre.internal.event;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntSupplier;

/** Looks at pending commands now and then, for as long as there are any. */
final class Sweep {
    private static final long MILLISECONDS = 100;
    private static final int COMMANDS_PER_FURTHER_MILLISECOND = 100;

    private final IntSupplier pending;
    private final Runnable look;
    private final AtomicBoolean isScheduled = new AtomicBoolean();

    Sweep(IntSupplier pending, Runnable look) {
        this.pending = pending;
        this.look = look;
    }

    void schedule() {
        int commands = pending.getAsInt();
        if (commands > 0 && isScheduled.compareAndSet(false, true)) {
            try {
                // Later with very many commands, so that sweeping stays a small share of one core.
                EventThreads.executeAfter(
                        MILLISECONDS + commands / COMMANDS_PER_FURTHER_MILLISECOND, TimeUnit.MILLISECONDS, this::run);
            } catch (OutOfMemoryError notScheduled) {
                isScheduled.set(false);
                throw notScheduled;
            }
        }
    }

    private void run() {
        try {
            look.run();
        } finally {
            isScheduled.set(false);
            schedule();
        }
    }
}
