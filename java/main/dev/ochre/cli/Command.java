package dev.ochre.cli;

import java.util.List;

/** One command of the command line. */
interface Command {
    String ASK_THE_DOCTOR = "To learn why, run: java -jar ochre.jar doctor";

    /** The command's name, then its arguments. */
    String usage();

    String description();

    /** Returns whether it succeeded. */
    boolean run(List<String> arguments);

    /** The arguments are wrong. */
    final class UsageException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        UsageException(String message) {
            super(message);
        }

        static UsageException unexpected(String argument) {
            return new UsageException("unexpected argument \"" + argument + "\"");
        }
    }

    /** The arguments are right, but the command cannot do its work. */
    final class FailureException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        FailureException(String message) {
            super(message);
        }
    }
}
