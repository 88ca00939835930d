package dev.ochre.bench;

import dev.ochre.bench.CallGroups.Work;
import dev.ochre.bench.Contender.Cell;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** This build against other jars of Ochre, which run the same benchmark classes. */
final class BesideGroup {
    private static final int LARGE = 64 << 20;

    private record Row(String title, String classes, String work, int bytes) {
        static Row of(Work call) {
            return new Row(call.title(), "Facade", call.name(), 0);
        }

        Cell cell(Contenders all, Path jar) {
            return all.ochreIn(jar, classes).on(work, bytes);
        }
    }

    private static final List<Row> ROWS = List.of(
            Row.of(CallGroups.BUFFER),
            Row.of(CallGroups.SCALAR),
            Row.of(CallGroups.QUERY),
            Row.of(CallGroups.LAUNCH),
            new Row("The same through the object API", "Object", CallGroups.LAUNCH.name(), 0),
            Row.of(CallGroups.WRITE),
            Row.of(CallGroups.CREATE),
            new Row("Write a `float[]` of 64 MiB", "Facade", "writeArray", LARGE),
            new Row("Read it", "Facade", "readArray", LARGE),
            new Row("Write a direct buffer of 64 MiB", "Facade", "writeDirect", LARGE),
            new Row("Read it", "Facade", "readDirect", LARGE));

    private BesideGroup() {}

    static void beside(Bench bench) {
        List<Path> others = bench.options.otherJars;
        if (others.isEmpty()) {
            bench.report.paragraph("The group `beside` has nothing to compare without `--jars`.");
            return;
        }
        Contenders all = bench.contenders;
        Path own = Contenders.ownJar();
        List<Cell> cells = new ArrayList<>();
        for (Row row : ROWS) {
            cells.add(row.cell(all, own));
            others.forEach(jar -> cells.add(row.cell(all, jar)));
        }
        Samples samples = bench.measure(cells, 40);

        for (Path jar : others) {
            bench.report.table(
                    "Beside " + jar.getFileName(),
                    "Time per call.",
                    "Work | This build | That | Ratio | Of the tenth percentiles");
            for (Row row : ROWS) {
                Cell ours = row.cell(all, own);
                Cell theirs = row.cell(all, jar);
                bench.report.row(
                        row.title(),
                        samples.time(ours),
                        samples.time(theirs),
                        Format.number(samples.ratio(ours, theirs)),
                        Format.number(samples.bestRatio(ours, theirs)));
            }
        }
    }
}
