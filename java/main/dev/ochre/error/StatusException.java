package dev.ochre.error;

import org.jocl.CLException;
import org.jspecify.annotations.Nullable;

/**
 * A failure with a known status. Each status has one subclass, whose constants {@code CODE} and {@code NAME} are what
 * {@link #getStatus()} and {@link #getStatusName()} return.
 */
public abstract class StatusException extends CLException {
    private static final long serialVersionUID = 1L;

    StatusException(String message, int status, @Nullable String function) {
        super(message, status, function);
    }

    /**
     * Returns the name of the status.
     *
     * @return a name such as {@code CL_INVALID_VALUE}
     */
    public abstract String getStatusName();
}
