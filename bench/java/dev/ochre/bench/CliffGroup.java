package dev.ochre.bench;

import dev.ochre.bench.Contender.Cell;
import java.util.List;
import java.util.stream.Stream;

/** What it costs to leave the paths that the other groups measure. */
final class CliffGroup {
    private CliffGroup() {}

    static void cliffs(Bench bench) {
        transfers(bench);
        ranges(bench);
    }

    private static void transfers(Bench bench) {
        Contender objects = bench.contenders.objects();
        int bytes = bench.options.smoke ? 4 << 20 : 64 << 20;
        List<Cell> stages = Stream.of("writeAwaited", "rangeCovering", "readAwaited")
                .map(work -> objects.on(work, bytes))
                .toList();
        Cell frames = objects.on("frames", bytes);
        Stream<Cell> others = Stream.of(objects.on("writeBlocking", bytes), objects.on("readBlocking", bytes), frames);
        Samples samples = bench.measure(Stream.concat(stages.stream(), others).toList(), 40);

        boolean isGpu = bench.contenders.device.isGpu();
        Report report = bench.report;
        report.table(
                "Asynchronous transfers of " + Format.size(bytes),
                "From and to a `float[]`, each awaited.",
                "Work | Time | GB/s | Share of the blocking rate");
        for (String verb : List.of("write", "read")) {
            Cell awaited = objects.on(verb + "Awaited", bytes);
            double rate = samples.gigabytesPerSecond(awaited);
            double share = samples.ratio(objects.on(verb + "Blocking", bytes), awaited);
            report.row(
                    verb.equals("write") ? "`writeAsync`" : "`readIntoAsync`",
                    samples.time(awaited),
                    isGpu ? report.atLeast(rate, 20) : Format.number(rate),
                    isGpu ? Format.number(share) : report.atLeast(share, 1 / 3.0));
        }
        double slowdown = stages.stream()
                .mapToDouble(stage -> samples.ratio(frames, stage))
                .min()
                .orElseThrow();
        report.paragraph("Upload, kernel and download on three queues take " + samples.time(frames) + " a frame: "
                + (isGpu ? report.atMost(slowdown, 1.3) : Format.number(slowdown)) + " times the slowest stage.");
    }

    private static void ranges(Bench bench) {
        Contender objects = bench.contenders.objects();
        int prime = bench.options.smoke ? 100_003 : 10_000_019;
        Cell exact = objects.on("rangeExact", prime * Float.BYTES);
        Cell covering = objects.on("rangeCovering", prime * Float.BYTES);
        Cell rounded = objects.on("rangeRounded", prime * Float.BYTES);
        Samples samples = bench.measure(List.of(exact, covering, rounded), 40);

        Report report = bench.report;
        report.table(
                "A range of " + prime + " items",
                "Against the same kernel over a range that was rounded by hand, in groups that the driver picks.",
                "Launch | Time | Ratio");
        report.row("`over`", samples.time(exact), Format.number(samples.ratio(exact, rounded)));
        report.row("`covering`", samples.time(covering), report.atMost(samples.ratio(covering, rounded), 1.1));
    }
}
