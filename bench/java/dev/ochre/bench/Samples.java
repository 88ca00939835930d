package dev.ochre.bench;

import dev.ochre.bench.Contender.Cell;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Nanoseconds per operation. What was not measured is NaN, and so is every ratio made from it. */
final class Samples {
    static final String HEADER = "group\tcontender\tworkload\tbytes\tthreads\tround\tnanoseconds";

    private record Sample(int round, double nanoseconds) {}

    private final Map<Cell, List<Sample>> samples = new LinkedHashMap<>();

    void add(Cell cell, int round, double nanoseconds) {
        samples.computeIfAbsent(cell, unused -> new ArrayList<>()).add(new Sample(round, nanoseconds));
    }

    double median(Cell cell) {
        return quantile(cell, 0.5);
    }

    double ratio(Cell cell, Cell other) {
        return median(cell) / median(other);
    }

    /** Of the tenth percentiles, which a machine that is slow now and then disturbs less. */
    double bestRatio(Cell cell, Cell other) {
        return quantile(cell, 0.1) / quantile(other, 0.1);
    }

    /** The median, and half the distance between the quartiles as a share of it. */
    String time(Cell cell) {
        double median = median(cell);
        double spread = 50 * (quantile(cell, 0.75) - quantile(cell, 0.25)) / median;
        return Double.isNaN(median) ? "" : String.format(Locale.ROOT, "%s ±%.0f%%", Format.time(median), spread);
    }

    double gigabytesPerSecond(Cell cell) {
        return cell.bytes() / median(cell);
    }

    Stream<String> rows(Group group) {
        return samples.entrySet().stream().flatMap(entry -> {
            Cell cell = entry.getKey();
            String key = "%s\t%s\t%s\t%s\t%s\t"
                    .formatted(group, cell.contender().name(), cell.workload(), cell.bytes(), cell.threads());
            return entry.getValue().stream().map(sample -> key + sample.round() + "\t" + sample.nanoseconds());
        });
    }

    private double quantile(Cell cell, double share) {
        double[] sorted = samples.getOrDefault(cell, List.of()).stream()
                .mapToDouble(Sample::nanoseconds)
                .sorted()
                .toArray();
        if (sorted.length == 0) {
            return Double.NaN;
        }
        double place = share * (sorted.length - 1);
        double below = sorted[(int) place];
        return below + (sorted[(int) Math.ceil(place)] - below) * (place % 1);
    }
}
