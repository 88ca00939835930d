package org.jocl.fuzz.concurrent;

/**
 * A choice that all threads of an episode make rarely, half of the time, or nearly always. A race needs several threads
 * to do the same thing at once, which even choices seldom bring about.
 */
enum Habit {
    BLOCKS,
    USES_ARRAYS,
    ASKS_FOR_EVENTS,
    TAKES_ALL
}
