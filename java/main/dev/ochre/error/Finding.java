package dev.ochre.error;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a mistake is that {@code -Dochre.check} found. What does not apply, or is not known, is null or empty.
 *
 * @param kernel the kernel's name
 * @param argument the argument's index
 * @param index the element that was accessed, counted in the parameter's own type; in bytes if its size is unknown
 * @param file the file that has the line, or {@link Diagnostic#SOURCE}
 * @param line the line of OpenCL C, which only a simulator tells
 * @param enqueuedAt the stack of the command's enqueue
 * @param createdAt the stack that made the buffer
 * @param otherEnqueuedAt the stack of the second command, for a missing wait, or of the map, for a mapped argument
 * @serial exclude
 */
@SuppressWarnings("InvalidBlockTag") // Without @serial, JDK 17 asks for comments on fields that cannot have any.
public record Finding(
        @Nullable String kernel,
        @Nullable Integer argument,
        @Nullable Long index,
        @Nullable String file,
        @Nullable Integer line,
        List<StackTraceElement> enqueuedAt,
        List<StackTraceElement> createdAt,
        List<StackTraceElement> otherEnqueuedAt)
        implements Serializable {
    /** For an exception that is made from its status alone. */
    public static final Finding UNKNOWN = new Finding(null, null, null, null, null, List.of(), List.of(), List.of());
}
