package org.jocl.fuzz;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Ends the JVM at the first finding, on whichever thread it is made. A long time without a call is a finding. */
public final class Watchdog {
    static final String PATIENCE = "ochre.fuzz.patience";
    static final int DEFAULT_PATIENCE_SECONDS = 60;

    private static volatile long seed;

    private Watchdog() {}

    public static void start() {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> report(failure));
        Thread watcher = new Thread(Watchdog::watch, "watchdog");
        watcher.setDaemon(true);
        watcher.start();
    }

    /** Prints the seed beforehand, since a crash leaves no chance to. */
    public static void begin(long episode) {
        seed = episode;
        System.out.println("seed " + episode);
    }

    /** Does not return. */
    public static synchronized void report(Throwable finding) {
        Journal.printLatest();
        System.out.printf(
                "FINDING in seed %d on %s: ", seed, Thread.currentThread().getName());
        finding.printStackTrace(System.out);
        kill();
        Runtime.getRuntime().halt(1);
    }

    /** Even a halt runs the drivers' exit handlers, and Intel's waits for the queue that is stuck. */
    private static void kill() {
        try {
            new ProcessBuilder(
                            "sh", "-c", "kill -KILL " + ProcessHandle.current().pid())
                    .start()
                    .waitFor();
        } catch (IOException | InterruptedException noShell) {
            System.out.println("Halting instead of killing: " + noShell);
        }
    }

    public static int patienceSeconds() {
        return Integer.getInteger(PATIENCE, DEFAULT_PATIENCE_SECONDS);
    }

    private static void watch() {
        int patience = patienceSeconds();
        long seen = Journal.calls();
        int silentSeconds = 0;
        while (silentSeconds < patience) {
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
            long calls = Journal.calls();
            silentSeconds = calls == seen ? silentSeconds + 1 : 0;
            seen = calls;
        }
        Thread.getAllStackTraces().forEach(Watchdog::printStack);
        report(new AssertionError("a hang: no call for " + patience + " s"));
    }

    private static void printStack(Thread thread, StackTraceElement[] stack) {
        System.out.println(thread.getName() + " " + thread.getState());
        for (StackTraceElement frame : stack) {
            System.out.println("\tat " + frame);
        }
    }
}
