package org.jocl;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OptionalDataException;
import org.jspecify.annotations.Nullable;

/**
 * A failed OpenCL call. {@link CL} throws it once exceptions are enabled, as the subclass in {@code dev.ochre.error}
 * that stands for the status, where there is one.
 */
public class CLException extends RuntimeException {
    private static final long serialVersionUID = 1587809813906124159L;

    /** {@link CL#CL_JOCL_INTERNAL_ERROR}. This class lies below {@code CL}, so it cannot take it from there. */
    private static final int INTERNAL_ERROR = -16384;

    /** The status of the call. */
    private final int status;

    // Not a serial field: the fields are JOCL's, and the name follows them as data that JOCL skips.
    private transient @Nullable String function;

    /**
     * Makes an exception with the status {@link CL#CL_JOCL_INTERNAL_ERROR}.
     *
     * @param message what went wrong
     */
    public CLException(@Nullable String message) {
        this(message, INTERNAL_ERROR);
    }

    /**
     * Makes an exception with a status.
     *
     * @param message what went wrong
     * @param status the OpenCL status
     */
    public CLException(@Nullable String message, int status) {
        this(message, status, null);
    }

    /**
     * Makes an exception for a failed function.
     *
     * @param message what went wrong
     * @param status the OpenCL status
     * @param function the C name of the function that failed, or null
     */
    public CLException(@Nullable String message, int status, @Nullable String function) {
        super(message);
        this.status = status;
        this.function = function;
    }

    /**
     * Makes an exception with a cause and the status {@link CL#CL_JOCL_INTERNAL_ERROR}.
     *
     * @param message what went wrong
     * @param cause what led to it
     */
    public CLException(@Nullable String message, @Nullable Throwable cause) {
        this(message, cause, INTERNAL_ERROR);
    }

    /**
     * Makes an exception with a cause and a status.
     *
     * @param message what went wrong
     * @param cause what led to it
     * @param status the OpenCL status
     */
    public CLException(@Nullable String message, @Nullable Throwable cause, int status) {
        super(message, cause);
        this.status = status;
    }

    /**
     * Returns the status of the call.
     *
     * @return a code such as {@link CL#CL_INVALID_VALUE}
     */
    public int getStatus() {
        return status;
    }

    /**
     * Returns the function that failed.
     *
     * @return a C name such as {@code clCreateKernel}; null only for an exception that Ochre did not throw
     */
    public @Nullable String getFunction() {
        return function;
    }

    /**
     * Writes the exception.
     *
     * @param out the stream
     * @throws IOException if the stream fails
     * @serialData the status, then the function's name as a string or null
     */
    private void writeObject(ObjectOutputStream out) throws IOException {
        out.defaultWriteObject();
        out.writeObject(function);
    }

    /**
     * Reads an exception that Ochre or JOCL wrote.
     *
     * @param in the stream
     * @throws IOException if the stream fails
     * @throws ClassNotFoundException if it names a missing class
     */
    private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
        in.defaultReadObject();
        try {
            function = (String) in.readObject();
        } catch (OptionalDataException e) {
            // JOCL's data ends after the status.
            if (!e.eof) {
                throw e;
            }
        }
    }
}
