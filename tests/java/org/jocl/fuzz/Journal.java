package org.jocl.fuzz;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

/** Counts the calls of all threads, and remembers the latest for the report of a finding. */
public final class Journal {
    static final String VERBOSE = "ochre.fuzz.verbose";

    private static final boolean PRINTS = Boolean.getBoolean(VERBOSE);
    private static final Entry[] LATEST = new Entry[64];
    private static final AtomicLong CALLS = new AtomicLong();

    private static final ThreadLocal<Entry> OWN_LATEST = new ThreadLocal<>();

    private Journal() {}

    /** Records a call that is about to be made: its name, and the arguments that matter. */
    public static void note(Object... description) {
        long number = CALLS.getAndIncrement();
        Entry entry = new Entry(number, Thread.currentThread().getName(), description);
        LATEST[(int) (number % LATEST.length)] = entry;
        OWN_LATEST.set(entry);
        if (PRINTS) {
            System.out.println(entry);
        }
    }

    public static long calls() {
        return CALLS.get();
    }

    static void printLatest() {
        long end = calls();
        for (long number = Math.max(0, end - LATEST.length); number < end; number++) {
            System.out.println("  " + LATEST[(int) (number % LATEST.length)]);
        }
        // Other threads may have pushed it out of the list since.
        if (OWN_LATEST.get() != null) {
            System.out.println("The last call of this thread: " + OWN_LATEST.get());
        }
    }

    private static final class Entry {
        private final long number;
        private final String thread;
        private final Object[] description;

        Entry(long number, String thread, Object[] description) {
            this.number = number;
            this.thread = thread;
            this.description = description;
        }

        @Override
        public String toString() {
            return number + " " + thread + " " + Arrays.deepToString(description);
        }
    }
}
