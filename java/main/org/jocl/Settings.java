package org.jocl;

import dev.ochre.internal.ExceptionSwitch;
import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.Logging;
import dev.ochre.internal.loading.Loader;
import dev.ochre.internal.result.Failures;
import java.nio.ByteBuffer;
import org.jocl.CL.LogLevel;

/** Ochre's switches, and what is not an OpenCL function. */
@Topic
final class Settings {
    private Settings() {}

    /** A failure must not break {@code CL}'s initialisation: the first function called tries again, and says why. */
    static boolean tryToLoadNativeLibrary() {
        try {
            Loader.load();
            return true;
        } catch (UnsatisfiedLinkError e) {
            return false;
        }
    }

    /**
     * Sets whether a status other than {@link CL#CL_SUCCESS} is thrown as a {@link CLException}, for all threads. By
     * default it is only returned, or stored in {@code errcode_ret}.
     *
     * @param enabled whether to throw
     */
    public static void setExceptionsEnabled(boolean enabled) {
        Native.setExceptionsEnabled(enabled);
        ExceptionSwitch.set(enabled);
    }

    /**
     * Sets how much is logged.
     *
     * @param logLevel the level
     */
    public static void setLogLevel(LogLevel logLevel) {
        Native.setLogging(
                switch (logLevel) {
                    case LOG_QUIET, LOG_ERROR, LOG_WARNING, LOG_INFO -> Logging.NONE;
                    case LOG_DEBUG -> Logging.FAILURES;
                    case LOG_TRACE, LOG_DEBUGTRACE -> Logging.ALL;
                });
    }

    /**
     * Returns the exception that this thread's last failing call would have thrown with exceptions enabled. The cause
     * is worked out now, so ask before releasing the objects involved. Calls that succeed leave it as it is.
     *
     * @return the exception, or null if no call has failed
     */
    public static CLException getLastFailure() {
        return (CLException) Failures.last();
    }

    /**
     * Allocates a zeroed, big-endian direct buffer at an aligned address. It is freed after collection.
     *
     * @param size the size in bytes
     * @param alignment a power of two
     * @return the buffer
     * @deprecated Use {@link ByteBuffer#alignedSlice}, or a buffer with {@link CL#CL_MEM_ALLOC_HOST_PTR}.
     */
    @Deprecated
    public static synchronized ByteBuffer allocateAligned(int size, int alignment) {
        if (size < 0 || Integer.bitCount(alignment) != 1 || alignment < 0 || size > Integer.MAX_VALUE - alignment) {
            throw new IllegalArgumentException("Cannot allocate " + size + " bytes with an alignment of " + alignment);
        }
        ByteBuffer buffer = ByteBuffer.allocateDirect(size + alignment);
        return buffer.slice(alignment - buffer.alignmentOffset(0, alignment), size);
    }
}
