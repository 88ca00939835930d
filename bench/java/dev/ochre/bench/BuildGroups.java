package dev.ochre.bench;

import dev.ochre.bench.Contender.Cell;
import java.util.List;
import java.util.stream.Stream;

/** What the program cache and a typedef add to a build, or save. */
final class BuildGroups {
    private BuildGroups() {}

    static void builds(Bench bench) {
        Contender ochre = bench.contenders.java("Ochre", "ochre", List.of(), "Builds");
        List<Cell> cells =
                Stream.of("plain", "cold", "warm", "typedef").map(ochre::on).toList();
        Samples samples = new Samples();
        try (Worker worker = new Worker(ochre)) {
            worker.ask("sample"); // loads the compiler
            for (int round = 0; round < bench.options.rounds * bench.options.samples; round++) {
                double[] nanoseconds = worker.ask("sample");
                for (int i = 0; i < cells.size(); i++) {
                    samples.add(cells.get(i), round, nanoseconds[i]);
                }
            }
        }
        bench.keep(samples);

        Report report = bench.report;
        report.table(
                "Builds",
                "From a new source of eight kernels to the result of the first, as ratios to a plain build.",
                "Plain | Empty cache | Full cache | With a typedef");
        report.row(
                samples.time(cells.get(0)),
                report.atMost(samples.ratio(cells.get(1), cells.get(0)), 1.2),
                Format.number(samples.ratio(cells.get(2), cells.get(0))),
                Format.number(samples.ratio(cells.get(3), cells.get(0))));
    }
}
