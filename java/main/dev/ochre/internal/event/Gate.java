package dev.ochre.internal.event;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** A user event as Java knows it. While it is shut, nobody need ask the driver about it or what waits for it. */
public final class Gate {
    private static final AtomicInteger SHUT = new AtomicInteger();

    /** Guarded by the lock of {@link Transfers}. */
    final List<Transfer> held = new ArrayList<>();

    private final AtomicBoolean isCounted = new AtomicBoolean();
    private volatile boolean holds = true;

    static boolean isAnyShut() {
        return SHUT.get() > 0;
    }

    /** Follows the making of the user event. */
    public void shut() {
        isCounted.set(true);
        SHUT.incrementAndGet();
    }

    /** Whether the user event is known not to have ended. */
    public boolean holds() {
        return holds;
    }

    /** From now on, the user event may end without notice. */
    public void distrust() {
        holds = false;
        Transfers.resume(this);
    }

    /** Comes before the user event is ended. */
    public void open() {
        distrust();
        if (isCounted.getAndSet(false)) {
            SHUT.decrementAndGet();
        }
    }
}
