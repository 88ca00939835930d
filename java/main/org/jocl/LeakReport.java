package org.jocl;

import dev.ochre.internal.Protocol.Word;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.NullMarked;

/** With {@code -Dochre.leaks=true}, lists at exit the objects that were never released, and where they were made. */
@NullMarked
final class LeakReport {
    private static final boolean IS_ENABLED = Boolean.getBoolean("ochre.leaks");
    private static final List<String> PLUMBING =
            List.of("org.jocl.LeakReport", "org.jocl.Handles", "org.jocl.Flat", "dev.ochre.internal.");

    /** By slot, so that a new object takes the place of a released one and memory stays bounded. */
    private static final Map<Long, Throwable> ORIGINS = new ConcurrentHashMap<>();

    static {
        if (IS_ENABLED) {
            try {
                Runtime.getRuntime().addShutdownHook(new Thread(LeakReport::print, "ochre-leaks"));
            } catch (IllegalStateException exiting) {
                System.err.println("ochre: no leak report, since the JVM was exiting when OpenCL was first used");
            }
        }
    }

    private LeakReport() {}

    static void record(long token) {
        if (IS_ENABLED) {
            try {
                ORIGINS.put(token & Word.SLOT_MASK, new Throwable());
            } catch (OutOfMemoryError noOrigin) {
                // Thrown on, it would lose the handle, and cause the leak that this class is to find.
            }
        }
    }

    private static String origin(long token) {
        Throwable origin = ORIGINS.get(token & Word.SLOT_MASK);
        StringBuilder lines = new StringBuilder();
        if (origin != null) {
            Arrays.stream(origin.getStackTrace())
                    .dropWhile(frame -> PLUMBING.stream().anyMatch(frame.getClassName()::startsWith))
                    .forEach(frame -> lines.append("\tat ").append(frame).append(System.lineSeparator()));
        }
        return lines.toString();
    }

    private static void print() {
        LiveObjects live = LiveObjects.snapshot();
        if (live.count() == 0) {
            return;
        }
        // A leak in a loop shows its stack once.
        Map<String, StringBuilder> byOrigin = new LinkedHashMap<>();
        for (LiveObjects.Live object : live.objects()) {
            byOrigin.computeIfAbsent(origin(object.token()), origin -> new StringBuilder())
                    .append(String.format(
                            "%s[0x%x]%s%n",
                            object.type().getSimpleName(),
                            object.address(),
                            object.bytes() > 0 ? ", " + object.bytes() + " bytes" : ""));
        }
        System.err.println(
                "ochre: " + live.count() + " OpenCL objects (" + live.bytes() + " bytes) were never released");
        byOrigin.forEach((origin, objects) -> System.err.print(objects + origin));
    }
}
