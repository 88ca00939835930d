package dev.ochre.testing.suite;

/** The command line or the machine is not as the suite needs it. */
final class CannotRun extends RuntimeException {
    private static final long serialVersionUID = 1;

    CannotRun(String why) {
        super(why);
    }
}
