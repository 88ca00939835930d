package org.jocl.fuzz.concurrent;

/**
 * A choice that all threads of an episode make rarely, half of the time, or nearly always. A race needs several threads
 * to do the same thing at once, which even choices seldom bring about.
 */
enum Habit {
    BLOCKS(true),
    USES_ARRAYS(true),
    ASKS_FOR_EVENTS(false),
    TAKES_ALL(true);

    private static final int RARELY = 5;
    private static final int NEARLY_ALWAYS = 95;

    /** Whether most programs written for JOCL have it. */
    private final boolean usual;

    Habit(boolean usual) {
        this.usual = usual;
    }

    int pickPercent(Dice dice, boolean usualProgram) {
        if (usualProgram) {
            return usual ? NEARLY_ALWAYS : RARELY;
        }
        return dice.oneIn(2) ? 50 : dice.oneIn(2) ? RARELY : NEARLY_ALWAYS;
    }
}
