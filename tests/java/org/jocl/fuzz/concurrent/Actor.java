package org.jocl.fuzz.concurrent;

import org.jocl.cl_event;

/**
 * One thread of a program. It may hold a gate: a user event that keeps commands back, other threads' too if they share
 * a queue. Programs cannot deadlock because no thread waits while it holds one.
 */
final class Actor {
    final Driver driver;
    private final Dice source;
    private Dice dice;
    private cl_event gate;

    Actor(Driver driver, Dice source) {
        this.driver = driver;
        this.source = source;
        nextMove();
    }

    /** Each move has dice of its own, so that leaving one out does not change the later ones. */
    void nextMove() {
        dice = source.split();
    }

    /** Makes the next move's choices those of the last. */
    void sameMoveAgain() {
        dice = dice.again();
    }

    Dice dice() {
        return dice;
    }

    /** Returns a reference to a new gate, which stays shut until {@link #beforeWaiting}. */
    cl_event holdGate() {
        beforeWaiting();
        gate = driver.newUserEvent();
        return Driver.retain(gate);
    }

    /** Opens the gate, or has another thread do so while this one waits. */
    void beforeWaiting() {
        cl_event held = gate;
        if (held == null) {
            return;
        }
        gate = null;
        if (dice.oneIn(2)) {
            Driver.completeAndRelease(held);
        } else {
            Crew.soon(dice, () -> Driver.completeAndRelease(held));
        }
    }
}
