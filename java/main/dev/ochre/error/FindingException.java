package dev.ochre.error;

import org.jspecify.annotations.Nullable;

/**
 * A mistake that {@code -Dochre.check} found. The command was carried out, and the program can go on. Further findings
 * of the same call are among the {@linkplain #getSuppressed() suppressed exceptions}.
 */
public abstract class FindingException extends StatusException {
    private static final long serialVersionUID = 1L;

    /** Where the mistake is. */
    private final Finding finding;

    FindingException(String message, int status, @Nullable String function, Finding finding) {
        super(message, status, function);
        this.finding = finding;
    }

    /**
     * Returns where the mistake is.
     *
     * @return the kernel, the argument, the index and the stacks
     */
    public Finding getFinding() {
        return finding;
    }
}
