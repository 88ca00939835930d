package dev.ochre.internal.handle;

import static org.jocl.CL.CL_SUCCESS;

import dev.ochre.internal.Exceptions;
import java.util.Objects;
import org.jocl.CL;
import org.jocl.CLException;
import org.jspecify.annotations.Nullable;

/** Makes the results of {@link CL} calls throw, as they do by themselves when exceptions are enabled. */
public final class Calls {
    private Calls() {}

    public static void check(int status) {
        if (status != CL_SUCCESS) {
            throw lastFailure();
        }
    }

    /** Checks the result of a function that answers a failure with null. */
    public static <T> T created(@Nullable T result) {
        if (result == null) {
            throw lastFailure();
        }
        return result;
    }

    public static CLException lastFailure() {
        return Objects.requireNonNull(CL.getLastFailure(), "a call failed without recording why");
    }

    /** The typed exception for a failure that this layer found itself. */
    public static CLException failure(int status, String function, String cause) {
        String message = CL.stringFor_errorCode(status) + " in " + function + ": " + cause;
        return Exceptions.create(status, message, function, new String[0], new String[0]);
    }
}
