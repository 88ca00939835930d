package dev.ochre.error;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A build, compile or link that failed, with what the compiler said. */
public abstract class ProgramFailureException extends StatusException {
    private static final long serialVersionUID = 1L;

    /** The log of each device. */
    private final BuildLog[] logs;

    ProgramFailureException(String message, int status, @Nullable String function, List<BuildLog> logs) {
        super(message, status, function);
        this.logs = logs.toArray(new BuildLog[0]);
    }

    /**
     * Returns the logs in full; the message holds only the start of a long one.
     *
     * @return one log per device
     */
    public List<BuildLog> getLogs() {
        return List.of(logs);
    }

    /**
     * Returns the diagnostics of all devices. One that several devices report is listed once.
     *
     * @return errors, warnings and notes, in the order of the logs
     */
    public List<Diagnostic> getDiagnostics() {
        return getLogs().stream()
                .flatMap(log -> log.diagnostics().stream())
                .distinct()
                .toList();
    }
}
