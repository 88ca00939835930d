package dev.ochre.bench;

import dev.ochre.bench.Contender.Cell;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Device arrays: on a GPU against CuPy, and on any other device against the JDK's parallel streams and arrays. */
final class ArrayGroup {
    /**
     * @param traffic the least bytes that it moves for each element; for sorting, in four passes
     * @param gain how many times as fast as CuPy it must be
     */
    private record Work(String name, String title, int traffic, double gain) {}

    private static final Work COPY = new Work("copy", "Copy floats", 8, 1 / 1.1);
    private static final List<Work> WORK = List.of(
            COPY,
            new Work("sum", "Sum, read back", 4, 1 / 1.1),
            new Work("dot", "Dot product", 8, 2.5),
            new Work("fused", "Sum of `2x + y*y`", 8, 6),
            new Work("prefixSum", "Prefix sum of ints", 8, 1.8),
            new Work("filter", "Keep half", 6, 3),
            new Work("histogram", "Histogram, 256 bins", 4, 5),
            new Work("uniform", "Uniform floats, stored", 4, 4),
            new Work("pi", "π from random points", 0, 10),
            new Work("sort", "Sort ints", 36, 0.5),
            new Work("order", "Their sorting order", 68, 0.5));

    private static final int SMALL_BYTES = 1000 * Float.BYTES;
    private static final int MILLIS = 30;

    private ArrayGroup() {}

    static void arrays(Bench bench) {
        Contenders contenders = bench.contenders;
        boolean isGpu = contenders.device.isGpu();
        // Both contenders hold about ten arrays at once, and the largest buffer is often a quarter of the memory.
        long fitting = Long.highestOneBit(contenders.device.largestBuffer() / 8);
        int bytes = (int) Math.min(fitting, bench.options.smoke ? 1 << 18 : isGpu ? 1 << 30 : 1 << 26);
        Contender ochre = contenders.java("Ochre", "ochre", List.of(), "ArrayWorker", "device");
        Contender rival = isGpu
                ? Contenders.cupy()
                : contenders.java("Parallel JDK", "ochre", List.of("-Xmx2g"), "ArrayWorker", "streams");

        Cell smallSum = ochre.on("sum", SMALL_BYTES);
        Cell launchAndRead = ochre.on("launchAndRead", SMALL_BYTES);
        Map<Work, Samples> measured = new HashMap<>();
        // Streams share their code, and are several times slower in a JVM that has run other kinds of them.
        for (List<Work> batch : isGpu || bench.options.smoke
                ? List.of(WORK)
                : WORK.stream().map(List::of).toList()) {
            List<Cell> cells = new ArrayList<>();
            batch.forEach(work -> cells.addAll(List.of(ochre.on(work.name, bytes), rival.on(work.name, bytes))));
            Samples samples = bench.measure(cells, MILLIS);
            batch.forEach(work -> measured.put(work, samples));
        }
        Samples small = bench.measure(List.of(smallSum, launchAndRead), MILLIS);

        Report report = bench.report;
        report.table(
                "Device arrays",
                "2^" + Integer.numberOfTrailingZeros(bytes / Float.BYTES) + " elements, already on the device; each"
                        + " run waits for its end. The share is of"
                        + " the copy's bandwidth, for the least that"
                        + " the work must move.",
                "Work | Ochre | " + rival.name() + " | Times as fast | Share");
        double copyTimePerByte = measured.get(COPY).median(ochre.on(COPY.name, bytes)) / COPY.traffic;
        for (Work work : WORK) {
            Samples samples = measured.get(work);
            Cell ours = ochre.on(work.name, bytes);
            Cell theirs = rival.on(work.name, bytes);
            double share = 100 * work.traffic * copyTimePerByte / samples.median(ours);
            report.row(
                    work.title,
                    samples.time(ours),
                    samples.time(theirs),
                    report.atLeast(samples.ratio(theirs, ours), isGpu ? work.gain : 1),
                    work.traffic == 0 ? "" : String.format(Locale.ROOT, "%.0f%%", share));
        }
        report.table(
                "A small sum", "1,000 floats, against a launch and a blocking read.", "Sum | Launch and read | Ratio");
        report.row(
                small.time(smallSum),
                small.time(launchAndRead),
                report.atMost(small.ratio(smallSum, launchAndRead), 2));
    }
}
