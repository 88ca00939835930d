package dev.ochre.internal;

import dev.ochre.error.Diagnostic;
import dev.ochre.error.Finding;
import dev.ochre.error.FindingException;
import dev.ochre.error.Status;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes and prints what {@code -Dochre.check} finds. The native library calls the methods that give an object. */
public final class Findings {
    private static final long ABSENT = Long.MIN_VALUE;
    private static final int MOST_PRINTED = 1000;
    private static final int FRAMES_PRINTED = 8;
    private static final Pattern OCHRES = Pattern.compile("(org\\.jocl|dev\\.ochre(\\.array|\\.internal.*)?)\\.[^.]+");
    private static final Set<String> PRINTED = new HashSet<>();

    private Findings() {}

    public static boolean isFinding(int status) {
        return FindingException.class.isAssignableFrom(Status.of(status).exceptionType());
    }

    static Object stack() {
        return new Throwable();
    }

    static @Nullable Object notice(String text) {
        printOnce(text);
        return null;
    }

    static Object join(Throwable first, Throwable further) {
        first.addSuppressed(further);
        return first;
    }

    /** {@code numbers} are the argument, the index and the line. */
    static Object report(
            int status,
            String message,
            String function,
            @Nullable String kernel,
            @Nullable String file,
            long[] numbers,
            Throwable enqueued,
            @Nullable Throwable created,
            @Nullable Throwable other) {
        Integer line = numbers[2] == ABSENT ? null : (int) numbers[2];
        Finding finding = new Finding(
                kernel,
                numbers[0] == ABSENT ? null : (int) numbers[0],
                numbers[1] == ABSENT ? null : numbers[1],
                file == null && line != null ? Diagnostic.SOURCE : file,
                line,
                frames(enqueued),
                frames(created),
                frames(other));
        FindingException exception = (FindingException) TypedExceptions.create(status, message, function, finding);
        printOnce(message
                + attach(exception, "the command was enqueued", finding.enqueuedAt())
                + attach(exception, "the other command was enqueued", finding.otherEnqueuedAt())
                + attach(exception, "the memory was created", finding.createdAt()));
        return exception;
    }

    /** The stack from the program's call of Ochre on. */
    private static List<StackTraceElement> frames(@Nullable Throwable stack) {
        List<StackTraceElement> all = stack == null ? List.of() : Arrays.asList(stack.getStackTrace());
        int first = 0;
        while (first + 1 < all.size()
                && OCHRES.matcher(all.get(first + 1).getClassName()).matches()) {
            first++;
        }
        return List.copyOf(all.subList(first, all.size()));
    }

    /** Has a stack shown wherever the exception is printed, and gives the start of it as text. */
    private static String attach(Throwable exception, String event, List<StackTraceElement> frames) {
        if (frames.isEmpty()) {
            return "";
        }
        Throwable place = new Throwable(event + " here");
        place.setStackTrace(frames.toArray(StackTraceElement[]::new));
        exception.addSuppressed(place);
        return frames.stream()
                .limit(FRAMES_PRINTED)
                .map(frame -> "%n    at %s".formatted(frame))
                .collect(Collectors.joining("", "%n  %s".formatted(event), ""));
    }

    private static void printOnce(String text) {
        boolean isLast;
        synchronized (PRINTED) {
            if (PRINTED.size() == MOST_PRINTED || !PRINTED.add(text)) {
                return;
            }
            isLast = PRINTED.size() == MOST_PRINTED;
        }
        System.err.println("ochre: " + text);
        if (isLast) {
            System.err.println("ochre: that makes " + MOST_PRINTED + " findings; further ones are not printed");
        }
    }
}
