package dev.ochre.internal;

/** A copy of the exceptions switch, for the classes that work without the native library. */
public final class ExceptionSwitch {
    private static volatile boolean on;

    private ExceptionSwitch() {}

    /** Follows {@code CL.setExceptionsEnabled}. */
    public static void set(boolean enabled) {
        on = enabled;
    }

    /** Tells whether failures throw. */
    public static boolean isOn() {
        return on;
    }
}
