package org.jocl.fuzz.concurrent;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** What a thread can do next, each with a weight. An episode makes a few of the moves far more often than that. */
final class Moves {
    private static final int FAVOUR = 16;

    private final List<Runnable> weighted = new ArrayList<>();
    private final Dice taste;

    Moves(Dice dice) {
        taste = dice.common();
    }

    Moves add(int weight, Shape shape, Runnable move) {
        return add(weight, shape.isOn() ? move : () -> {});
    }

    Moves add(int weight, Runnable move) {
        weighted.addAll(Collections.nCopies(taste.oneIn(8) ? FAVOUR * weight : weight, move));
        return this;
    }

    void makeOne(Dice dice) {
        dice.pick(weighted).run();
    }
}
