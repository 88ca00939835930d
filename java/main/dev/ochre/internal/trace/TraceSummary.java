package dev.ochre.internal.trace;

import static java.util.stream.Collectors.joining;

import dev.ochre.internal.trace.Trace.Command;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Stream;

/** The time that each kernel, and each kind of transfer, took in all. */
final class TraceSummary {
    /** Programs that generate kernels could otherwise grow the table without end. */
    private static final int MAX_ROWS = 10_000;

    private final Map<String, Row> rows = new HashMap<>();

    void add(Command command) {
        String name = rows.size() < MAX_ROWS || rows.containsKey(command.name()) ? command.name() : "(others)";
        Row row = rows.computeIfAbsent(name, Row::new);
        row.nanoseconds.accept(command.end() - command.start());
        row.bytes += command.bytes();
        row.tinyGroups += command.hasTinyGroups() ? 1 : 0;
    }

    String json() {
        return longestFirst()
                .map(row -> "\n{\"name\":" + Json.quote(row.name)
                        + ",\"count\":" + row.nanoseconds.getCount()
                        + ",\"totalNs\":" + row.nanoseconds.getSum()
                        + ",\"minNs\":" + row.nanoseconds.getMin()
                        + ",\"maxNs\":" + row.nanoseconds.getMax()
                        + ",\"bytes\":" + row.bytes
                        + ",\"tinyGroups\":" + row.tinyGroups + "}")
                .collect(joining(",", "[", "\n]"));
    }

    String table() {
        String header = String.format(
                "%10s %12s %12s %12s %12s  %s\n", "count", "total ms", "mean us", "max us", "MiB", "name");
        return longestFirst()
                .map(row -> String.format(
                        Locale.ROOT,
                        "%10d %12.3f %12.1f %12.1f %12s  %s\n",
                        row.nanoseconds.getCount(),
                        row.nanoseconds.getSum() / 1e6,
                        row.nanoseconds.getAverage() / 1e3,
                        row.nanoseconds.getMax() / 1e3,
                        row.bytes > 0 ? String.format(Locale.ROOT, "%.3f", row.bytes / (double) (1 << 20)) : "",
                        row.name))
                .collect(joining("", header, ""));
    }

    String advice() {
        return longestFirst()
                .filter(row -> row.tinyGroups > 0)
                .map(row -> row.name + ": the range of " + row.tinyGroups + " of its launches allows only tiny"
                        + " work-groups. Round it up, as Kernel.covering does, and test the bounds in the kernel.\n")
                .collect(joining());
    }

    private Stream<Row> longestFirst() {
        return rows.values().stream().sorted(Comparator.comparingLong(row -> -row.nanoseconds.getSum()));
    }

    private static final class Row {
        final String name;
        final LongSummaryStatistics nanoseconds = new LongSummaryStatistics();
        long bytes;
        long tinyGroups;

        Row(String name) {
            this.name = name;
        }
    }
}
