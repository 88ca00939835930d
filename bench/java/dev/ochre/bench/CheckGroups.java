package dev.ochre.bench;

import dev.ochre.bench.Contender.Cell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What {@code -Dochre.check=true} costs. */
final class CheckGroups {
    private static final String ON = "-Dochre.check=true";
    private static final String OFF = "-Dochre.check=false";
    private static final int PATIENCE_SECONDS = 120;

    private CheckGroups() {}

    static void checks(Bench bench) {
        Report report = bench.report;
        Cell off = bench.contenders.ochre("Off", OFF).on(CallGroups.LAUNCH.name());
        Cell on = bench.contenders.ochre("On", ON).on(CallGroups.LAUNCH.name());
        Samples launches = bench.measure(List.of(off, on), 60);
        report.table(
                "Checks",
                "With `-Dochre.check` off and on. A program is timed from the start of its process to the end.",
                "Work | Off | On | On ÷ off");
        report.row(
                CallGroups.LAUNCH.title(),
                launches.time(off),
                launches.time(on),
                Format.number(launches.ratio(on, off)));
        program(bench, "demo.Demo", bench.options.out.toString());
        program(bench, "examples.MatrixProduct");
    }

    private static void program(Bench bench, String mainClass, String... arguments) {
        Cell off = bench.contenders.program("Off", OFF, mainClass, arguments).on(mainClass);
        Cell on = bench.contenders.program("On", ON, mainClass, arguments).on(mainClass);
        Samples samples = new Samples();
        // Round 0 only fills the caches of files and of compiled kernels.
        for (int round = 0; round <= 2 * bench.options.rounds; round++) {
            for (Cell cell : round % 2 == 0 ? List.of(off, on) : List.of(on, off)) {
                long nanoseconds = timeToExit(cell.contender(), bench.contenders.device.name());
                if (round > 0) {
                    samples.add(cell, round, (double) nanoseconds);
                }
            }
        }
        bench.keep(samples);
        bench.report.row(
                "`" + mainClass + "`",
                samples.time(off),
                samples.time(on),
                bench.report.atMost(samples.ratio(on, off), 1.3));
    }

    private static long timeToExit(Contender program, String device) {
        ProcessBuilder builder = new ProcessBuilder(program.command())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().put("OCHRE_DEVICE", device);
        try {
            long start = System.nanoTime();
            Process process = builder.start();
            if (!process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS) || process.exitValue() != 0) {
                process.destroyForcibly();
                throw new IllegalStateException(String.join(" ", program.command()) + " failed or did not end");
            }
            return System.nanoTime() - start;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }
}
