package dev.ochre.bench;

import dev.ochre.bench.Contender.Cell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** One run of the benchmarks. Exits with 1 if a group could not be measured; a missed target is not a failure. */
public final class Bench {
    private static final int WARM_UP_MILLIS = 200;

    /** From this size on, it makes no difference whether the Java around a transfer has been compiled. */
    private static final int COPY_BOUND_BYTES = 16 << 20;

    final Options options;
    final Contenders contenders;
    final Report report = new Report();
    private final List<String> rawData = new ArrayList<>(List.of(Samples.HEADER));
    private final Random order = new Random(0);
    private Group group;

    private Bench(Options options) {
        this.options = options;
        contenders = new Contenders(options);
    }

    public static void main(String[] arguments) {
        if (List.of(arguments).contains("--help")) {
            System.out.print(Options.USAGE);
            return;
        }
        Bench bench;
        try {
            bench = new Bench(new Options(arguments));
        } catch (IllegalArgumentException | IllegalStateException e) {
            System.err.print("bench: " + e.getMessage() + "\n" + Options.USAGE);
            System.exit(2);
            return;
        }
        System.exit(bench.run() ? 0 : 1);
    }

    private boolean run() {
        Device device = contenders.device;
        report.paragraph("# " + device.name());
        report.paragraph(
                ("Driver %s; %s processors, %s %s, Java %s. Each contender runs in %s fresh processes, one after"
                    + " another, and takes turns with the others for %s samples in each. Times are medians, ± half the"
                    + " distance between the quartiles.")
                        .formatted(
                                device.driver(),
                                Runtime.getRuntime().availableProcessors(),
                                System.getProperty("os.name"),
                                System.getProperty("os.arch"),
                                System.getProperty("java.version"),
                                options.rounds,
                                options.samples));
        if (options.smoke) {
            report.paragraph("**A smoke run: these figures mean nothing.**");
        }
        if (!options.ochreProperties.isEmpty()) {
            report.paragraph("Ochre ran with `" + String.join(" ", options.ochreProperties) + "`.");
        }
        boolean complete = true;
        for (Group next : options.groups) {
            group = next;
            long start = System.nanoTime();
            try {
                group.run(this);
            } catch (IllegalStateException e) {
                report.paragraph("**The group " + group + " failed: " + e.getMessage() + ".**");
                complete = false;
            }
            // A run that is cut short keeps what it has.
            save("report.md", report.lines());
            save("samples.tsv", rawData);
            System.err.println("[" + group + " took " + (System.nanoTime() - start) / 1_000_000_000 + " s]");
        }
        report.summarise();
        save("report.md", report.lines());
        return complete;
    }

    /**
     * Samples the cells in turn, one size after another, in shuffled order so that neither drift nor a predecessor
     * favours any. Each round has fresh processes, since compiled code and memory layout differ from one to the next.
     */
    Samples measure(List<Cell> wanted, int millis) {
        return measure(wanted, millis, WARM_UP_MILLIS);
    }

    Samples measure(List<Cell> wanted, int millis, int warmUpMillis) {
        List<Cell> cells = wanted.stream()
                .filter(cell -> cell.contender().present())
                .distinct()
                .toList();
        Samples samples = new Samples();
        for (int round = 1; round <= options.rounds; round++) {
            Map<Contender, Worker> workers = new HashMap<>();
            try {
                cells.forEach(cell -> workers.computeIfAbsent(cell.contender(), Worker::new));
                for (int bytes : cells.stream().map(Cell::bytes).distinct().toList()) {
                    List<Cell> turns = new ArrayList<>(cells);
                    turns.removeIf(cell -> cell.bytes() != bytes);
                    boolean isCold = bytes == cells.get(0).bytes() && bytes < COPY_BOUND_BYTES;
                    warmUp(workers, turns, isCold ? warmUpMillis : 0);
                    for (int sample = 0; sample < options.samples; sample++) {
                        Collections.shuffle(turns, order);
                        for (Cell cell : turns) {
                            samples.add(
                                    cell, round, workers.get(cell.contender()).ask(cell.request(millis))[0]);
                        }
                    }
                }
            } finally {
                workers.values().forEach(Worker::close);
            }
        }
        keep(samples);
        return samples;
    }

    /** One short pass makes the memory and compiles the kernel; a cold JVM then needs time to compile its own code. */
    private void warmUp(Map<Contender, Worker> workers, List<Cell> cells, int millis) {
        cells.forEach(cell -> workers.get(cell.contender()).ask(cell.request(1)));
        for (int pass = 0; millis > 0 && !options.smoke && pass < 3; pass++) {
            cells.forEach(cell -> workers.get(cell.contender()).ask(cell.request(millis)));
        }
    }

    void keep(Samples samples) {
        samples.rows(group).forEach(rawData::add);
    }

    void save(String file, List<String> lines) {
        try {
            Files.createDirectories(options.out);
            Files.write(options.out.resolve(file), lines);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
