package dev.ochre.internal;

import org.jspecify.annotations.Nullable;

/** A user's callback, in the one shape that the native library calls. */
@FunctionalInterface
public interface Upcall {
    /** The token and address are of the callback's handle; the value is an event's status. */
    void run(long token, long address, int value, @Nullable String text);

    /** Runs the callback, and returns what the call in progress on this thread must throw, if anything. */
    default @Nullable Throwable invoke(long token, long address, int value, @Nullable String text, boolean hasCaller) {
        try {
            run(token, address, value, text);
        } catch (Throwable thrown) {
            if (hasCaller) {
                // JOCL's has no cause.
                RuntimeException forCaller = new RuntimeException("From CL callback");
                forCaller.addSuppressed(thrown);
                return forCaller;
            }
            Thread thread = Thread.currentThread();
            thread.getUncaughtExceptionHandler().uncaughtException(thread, thrown);
        }
        return null;
    }
}
