package dev.ochre.bench;

import dev.ochre.bench.Contender.Cell;
import java.util.ArrayList;
import java.util.List;

/** What single calls cost. */
final class CallGroups {
    /** A benchmark's name, and what the report calls it. */
    record Work(String name, String title) {}

    static final Work BUFFER = new Work("bufferArgument", "Set a buffer argument");
    static final Work SCALAR = new Work("scalarArgument", "Set a scalar argument");
    static final Work QUERY = new Work("infoQuery", "A small info query");
    static final Work LAUNCH = new Work("launch", "Four arguments and a launch");
    private static final Work CHANGING = new Work("launchChanging", "A launch in which one argument of four changes");
    private static final Work SIZE = new Work("sizeQuery", "A buffer's size");
    static final Work WRITE = new Work("smallWrite", "Non-blocking 4 KiB write");
    static final Work CREATE = new Work("createAndRelease", "Create and release a buffer");

    /** What "the same" allows for, where a target names no margin. */
    private static final double SAME = 1.1;

    private CallGroups() {}

    static void arguments(Bench bench) {
        Contenders all = bench.contenders;
        Contender c = all.c();
        Contender ochre = all.ochre();
        Contender lwjgl = all.lwjgl();
        Contender jocl = all.jocl();
        List<Work> works = List.of(BUFFER, SCALAR, QUERY, SIZE);
        Samples samples = bench.measure(cells(works, c, ochre, lwjgl, jocl), 25);

        Report report = bench.report;
        report.table(
                "Arguments and queries",
                "Ochre and JOCL run the same code, which makes each `Pointer` inside the loop.",
                "Work | C | Ochre | LWJGL | JOCL | Ochre ÷ C's buffer argument | JOCL ÷ Ochre | Ochre ÷ LWJGL");
        for (Work work : works) {
            Cell ours = ochre.on(work.name());
            report.row(
                    work.title(),
                    samples.time(c.on(work.name())),
                    samples.time(ours),
                    samples.time(lwjgl.on(work.name())),
                    samples.time(jocl.on(work.name())),
                    report.atMost(samples.ratio(ours, c.on(BUFFER.name())), 6),
                    report.atLeast(samples.ratio(jocl.on(work.name()), ours), 10),
                    Format.number(samples.ratio(ours, lwjgl.on(work.name()))));
        }
    }

    static void commands(Bench bench) {
        Contenders all = bench.contenders;
        Contender c = all.c();
        Contender ochre = all.ochre();
        Contender lwjgl = all.lwjgl();
        Contender jocl = all.jocl();
        Cell objects = all.objects().on(LAUNCH.name());
        Cell changing = all.objects().on(CHANGING.name());
        List<Cell> cells = cells(List.of(LAUNCH, CHANGING, WRITE), c, ochre, lwjgl, jocl);
        cells.addAll(List.of(objects, changing));
        Samples samples = bench.measure(cells, 60);

        record Row(String title, Cell ours, double limit) {}
        Report report = bench.report;
        report.table(
                "Commands",
                "Time per command, with a `clFinish` after every 128. The kernel has 64 work-items.",
                "Work | C | Ochre | LWJGL | JOCL | Ochre ÷ C | JOCL ÷ Ochre | Ochre ÷ LWJGL");
        for (Row row : List.of(
                new Row(LAUNCH.title(), ochre.on(LAUNCH.name()), all.device.isGpu() ? 1.1 : 1.25),
                new Row("The same through the object API", objects, 1.1),
                new Row(CHANGING.title(), ochre.on(CHANGING.name()), 1),
                new Row("The same through the object API", changing, 1),
                new Row(WRITE.title(), ochre.on(WRITE.name()), 1.5))) {
            String work = row.ours().workload();
            double againstLwjgl = samples.ratio(row.ours(), lwjgl.on(work));
            report.row(
                    row.title(),
                    samples.time(c.on(work)),
                    samples.time(row.ours()),
                    samples.time(lwjgl.on(work)),
                    samples.time(jocl.on(work)),
                    report.atMost(samples.ratio(row.ours(), c.on(work)), row.limit()),
                    Format.number(samples.ratio(jocl.on(work), row.ours())),
                    work.equals(WRITE.name()) ? Format.number(againstLwjgl) : report.atMost(againstLwjgl, 1));
        }
    }

    static void threads(Bench bench) {
        Contender c = bench.contenders.c();
        Contender ochre = bench.contenders.ochre();
        List<Work> works = List.of(BUFFER, LAUNCH);
        List<Cell> cells = cells(works, c, ochre);
        cells.addAll(cells.stream().map(cell -> cell.withThreads(8)).toList());
        // With more threads than processors, a sample must span many of the scheduler's time slices.
        Samples samples = bench.measure(cells, 200);

        Report report = bench.report;
        report.table(
                "Threads",
                "Each thread has its own kernel and queue, and all share the buffers. Times are per call of all threads"
                        + " together; the gain is the throughput of 8 threads over that of 1.",
                "Work | C, 1 | C, 8 | Gain | Ochre, 1 | Ochre, 8 | Gain | Ochre's gain ÷ C's");
        for (Work work : works) {
            Cell floor = c.on(work.name());
            Cell ours = ochre.on(work.name());
            double floorGain = samples.ratio(floor, floor.withThreads(8));
            double ourGain = samples.ratio(ours, ours.withThreads(8));
            report.row(
                    work.title(),
                    samples.time(floor),
                    samples.time(floor.withThreads(8)),
                    Format.number(floorGain),
                    samples.time(ours),
                    samples.time(ours.withThreads(8)),
                    Format.number(ourGain),
                    report.atLeast(ourGain / floorGain, 1 / SAME));
        }
    }

    static void live(Bench bench) {
        Contender few = bench.contenders.ochre("Ochre, 10 live", "-Dbench.live=10");
        Contender many = bench.contenders.ochre("Ochre, 100,000 live", "-Dbench.live=100000");
        List<Work> works = List.of(BUFFER, CREATE, LAUNCH);
        Samples samples = bench.measure(cells(works, few, many), 30);

        Report report = bench.report;
        report.table("Live objects", "Ochre, with that many other buffers alive.", "Work | 10 | 100,000 | Ratio");
        for (Work work : works) {
            report.row(
                    work.title(),
                    samples.time(few.on(work.name())),
                    samples.time(many.on(work.name())),
                    report.atMost(samples.ratio(many.on(work.name()), few.on(work.name())), SAME));
        }

        Cell hundreds = few.on("failFewEvents");
        Cell thousands = few.on("failManyEvents");
        Samples events = bench.measure(List.of(hundreds, thousands), 30);
        report.paragraph("Making, failing and releasing a user event with a callback takes " + events.time(hundreds)
                + " among 500, and "
                + events.time(thousands) + " among 5,000: " + Format.number(events.ratio(thousands, hundreds))
                + " times as long.");
    }

    static void failing(Bench bench) {
        Contender ochre = bench.contenders.ochre();
        record Row(String title, Cell failing, Cell succeeding) {}
        List<Row> rows = List.of(
                new Row("An argument's index is wrong", ochre.on("wrongIndex"), ochre.on(SCALAR.name())),
                new Row("An argument's size is wrong", ochre.on("wrongSize"), ochre.on(SCALAR.name())),
                new Row("A query's name is unknown", ochre.on("wrongQuery"), ochre.on(QUERY.name())));
        List<Cell> cells = new ArrayList<>();
        rows.forEach(row -> cells.addAll(List.of(row.failing(), row.succeeding())));
        Samples samples = bench.measure(cells, 25);

        Report report = bench.report;
        report.table("Failing calls", "Ochre, with exceptions off.", "Mistake | Failing | Succeeding | Ratio");
        for (Row row : rows) {
            report.row(
                    row.title(),
                    samples.time(row.failing()),
                    samples.time(row.succeeding()),
                    report.atMost(samples.ratio(row.failing(), row.succeeding()), 3));
        }
    }

    private static List<Cell> cells(List<Work> works, Contender... contenders) {
        List<Cell> cells = new ArrayList<>();
        for (Contender contender : contenders) {
            works.forEach(work -> cells.add(contender.on(work.name())));
        }
        return cells;
    }
}
