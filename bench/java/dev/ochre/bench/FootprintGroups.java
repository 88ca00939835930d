package dev.ochre.bench;

import dev.ochre.bench.CallGroups.Work;
import dev.ochre.bench.Contender.Cell;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What Ochre takes beside the time of its calls: allocations, start-up, and memory over a long life. */
final class FootprintGroups {
    /** The soak's rounds per request, and before its first reading. */
    private static final int SOAK_STEP = 100_000;

    private FootprintGroups() {}

    static void allocation(Bench bench) {
        String library = System.getProperty("bench.counting.library");
        List<String> properties = new ArrayList<>(List.of("-Dbench.allocations=true"));
        if (library != null) {
            properties.add("-Dochre.library=" + library);
        }
        Contender counting = bench.contenders.ochre("Ochre", properties.toArray(String[]::new));

        Report report = bench.report;
        report.table(
                "Allocation",
                "Per call, by JMH's gc profiler and a counting allocator. Ochre's own share is measured with the"
                        + " arguments made beforehand; the limits allow for what JMH allocates around a sample.",
                "Work | Heap bytes, with the caller's | Heap bytes, Ochre's own | Rust allocations");
        try (Worker worker = new Worker(counting)) {
            for (Work work : List.of(
                    CallGroups.BUFFER, CallGroups.SCALAR, CallGroups.QUERY, CallGroups.LAUNCH, CallGroups.WRITE)) {
                double[] asWritten = allocations(bench, worker, counting.on(work.name()));
                double[] prepared = allocations(bench, worker, counting.on(work.name() + "Prepared"));
                report.row(
                        work.title(),
                        Format.number(hundredths(asWritten[0])),
                        report.atMost(hundredths(prepared[0]), 1),
                        report.atMost(hundredths(Math.max(asWritten[1], prepared[1])), 0.01));
            }
        }
        garbageOfTransfers(bench);
    }

    private static void garbageOfTransfers(Bench bench) {
        Contender objects = bench.contenders.objects("-Dbench.allocations=true");
        int small = 1 << 20;
        int large = bench.options.smoke ? 4 << 20 : 64 << 20;
        bench.report.table(
                "Garbage of asynchronous transfers",
                "Heap bytes per awaited transfer of a `float[]`, with a share of what JMH allocates around a sample.",
                "Work | " + Format.size(small) + " | " + Format.size(large));
        try (Worker worker = new Worker(objects)) {
            for (Work work :
                    List.of(new Work("writeAwaited", "`writeAsync`"), new Work("readAwaited", "`readIntoAsync`"))) {
                bench.report.row(
                        work.title(),
                        whole(allocations(bench, worker, objects.on(work.name(), small))[0]),
                        whole(allocations(bench, worker, objects.on(work.name(), large))[0]));
            }
        }
    }

    private static double[] allocations(Bench bench, Worker worker, Cell cell) {
        if (bench.options.smoke) {
            return worker.ask(cell.request(50));
        }
        for (int pass = 0; pass < 3; pass++) {
            worker.ask(cell.request(80));
        }
        return worker.ask(cell.request(500));
    }

    private static double hundredths(double value) {
        return Math.rint(value * 100) / 100;
    }

    static void startup(Bench bench) {
        Cell c = Contenders.floor("startup").on("startup");
        Cell ochre =
                bench.contenders.java("Ochre", "ochre", List.of(), "Startup").on("startup");
        Cell jocl = bench.contenders.java("JOCL", "jocl", List.of(), "Startup").on("startup");
        Samples samples = new Samples();
        // Round 0 only fills the file cache.
        for (int round = 0; round <= bench.options.rounds * bench.options.samples; round++) {
            for (Cell cell : List.of(c, ochre, jocl)) {
                if (cell.contender().present()) {
                    try (Worker worker = new Worker(cell.contender())) {
                        double nanoseconds = worker.numbers()[0];
                        if (round > 0) {
                            samples.add(cell, round, nanoseconds);
                        }
                    }
                }
            }
        }
        bench.keep(samples);

        Report report = bench.report;
        report.table(
                "Start-up",
                "From the start of `main` to the end of the first `clGetPlatformIDs`, in a new process each time.",
                "C | Ochre | JOCL | Milliseconds that Ochre adds");
        report.row(
                samples.time(c),
                samples.time(ochre),
                samples.time(jocl),
                report.atMost((samples.median(ochre) - samples.median(c)) / 1e6, 50));
    }

    static void soak(Bench bench) {
        // A heap of fixed size, touched beforehand, leaves any growth of resident memory to native code.
        List<String> heap = List.of("-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch");
        String images = String.valueOf(bench.contenders.device.images());
        int total = bench.options.soakRounds;

        Report report = bench.report;
        report.table(
                "Soak",
                "A round creates, uses and releases an object, of each kind in turn, with transfers, callbacks and"
                    + " refusals. Rows after the first show growth since then; resident memory includes the driver's.",
                "Rounds | Resident MiB | JNI global references | Handle slots | Threads");
        try (Worker worker = new Worker(bench.contenders.java("Ochre", "ochre", heap, "Soak", images))) {
            // Twice, because taking the readings loads classes and compiles code too.
            String warmUp = String.valueOf(Math.min(total, SOAK_STEP));
            worker.ask(warmUp);
            double[] start = worker.ask(warmUp);
            report.row("Warmed up", Format.number(start[0] / 1024), whole(start[1]), whole(start[2]), whole(start[3]));
            int done = 0;
            for (int goal : List.of(total / 10, total)) {
                double[] now = start;
                while (done < goal) {
                    int step = Math.min(SOAK_STEP, goal - done);
                    now = worker.ask(String.valueOf(step));
                    done += step;
                }
                // The limits are the same at any number of rounds: they allow for pools and caches, not for a slope.
                report.row(
                        whole(goal),
                        report.atMost((now[0] - start[0]) / 1024, 16),
                        report.atMost(now[1] - start[1], 64),
                        report.atMost(now[2] - start[2], 1000),
                        report.atMost(now[3] - start[3], 4));
            }
        }
    }

    private static String whole(double value) {
        return String.format(Locale.ROOT, "%,.0f", value);
    }
}
