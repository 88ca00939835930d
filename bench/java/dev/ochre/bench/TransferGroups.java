package dev.ochre.bench;

import com.sun.management.OperatingSystemMXBean;
import dev.ochre.bench.Contender.Cell;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** How fast memory moves. */
final class TransferGroups {
    private static final List<String> DIRECTIONS = List.of("write", "read");

    /** No transfer may take longer than this many times the plain call. */
    private static final double PLAIN = 1.1;

    /** The sweep's processes hold nine blocks of the current size between them, and the last size's garbage. */
    private static final int BLOCKS = 14;

    /** The size of the record in {@code ObjectTransfers}. */
    private static final int PARTICLE_BYTES = 32;

    private TransferGroups() {}

    /** A row of the table: Ochre's benchmark, C's, whether LWJGL has one, and the limit on Ochre's time over C's. */
    private record Row(String title, String work, String floorWork, boolean withLwjgl, double limit) {}

    static void transfers(Bench bench) {
        Contenders all = bench.contenders;
        Contender c = all.c();
        Contender ochre = all.ochre();
        Contender lwjgl = all.lwjgl();
        Contender jocl = all.jocl();
        int bytes = bench.options.smoke ? 4 << 20 : 64 << 20;
        List<Row> rows = rows(all.device);
        List<Cell> cells = new ArrayList<>();
        for (Row row : rows) {
            cells.addAll(
                    List.of(c.on(row.floorWork(), bytes), ochre.on(row.work(), bytes), jocl.on(row.work(), bytes)));
            if (row.withLwjgl()) {
                cells.add(lwjgl.on(row.work(), bytes));
            }
        }
        DIRECTIONS.forEach(direction -> cells.add(c.on(direction + "Locked", bytes)));
        Cell wrapped = ochre.on("wrapArray", bytes);
        Cell wrappedByJocl = jocl.on("wrapArray", bytes);
        cells.addAll(List.of(wrapped, wrappedByJocl));
        Samples samples = bench.measure(cells, 20);

        Report report = bench.report;
        report.table(
                "Blocking transfers of " + Format.size(bytes),
                "GB/s, from and to a `float[]` unless the row says otherwise. C uses pageable memory. The last column"
                        + " is Ochre's rate as a share of C's from page-locked memory.",
                "Work | C | Ochre | LWJGL | JOCL | Ochre's time | Ochre's time ÷ C's | C, page-locked | Share");
        for (Row row : rows) {
            Cell ours = ochre.on(row.work(), bytes);
            Cell floor = c.on(row.floorWork(), bytes);
            Cell locked = c.on(row.work().replaceFirst("[A-Z].*", "Locked"), bytes);
            double share = samples.ratio(locked, ours);
            report.row(
                    row.title(),
                    rate(samples, floor),
                    rate(samples, ours),
                    rate(samples, lwjgl.on(row.work(), bytes)),
                    rate(samples, jocl.on(row.work(), bytes)),
                    samples.time(ours),
                    report.atMost(samples.ratio(ours, floor), row.limit()),
                    rate(samples, locked),
                    all.device.isGpu() && row.work().endsWith("Array")
                            ? report.atLeast(share, 0.7)
                            : Format.number(share));
        }
        report.paragraph(
                "A buffer over the array with `USE_HOST_PTR` is made, given to a launch of 64 items and released in "
                        + samples.time(wrapped) + "; with JOCL, in " + samples.time(wrappedByJocl) + ".");
    }

    /** A write comes before its read, so that the read finds memory that has been touched. */
    private static List<Row> rows(Device device) {
        List<Row> rows = new ArrayList<>();
        for (String verb : DIRECTIONS) {
            String title = verb.equals("write") ? "Write" : "Read";
            rows.add(new Row(title, verb + "Array", verb + "Array", true, device.isGpu() ? 1 / 3.0 : 1.15));
            String event = verb + "WithEvent";
            rows.add(new Row(title + ", with an event", event, event, false, device.isGpu() ? PLAIN : 2.3));
            rows.add(new Row(title + ", direct buffer", verb + "Direct", verb + "Array", true, PLAIN));
            rows.add(new Row(title + " a rectangle", verb + "Rectangle", verb + "Rectangle", false, PLAIN));
            if (device.images()) {
                rows.add(new Row(title + " an image", verb + "Image", verb + "Image", false, PLAIN));
            }
        }
        rows.add(new Row("Create with `COPY_HOST_PTR`, use, release", "createCopy", "createCopy", false, PLAIN));
        return rows;
    }

    static void types(Bench bench) {
        Contender objects = bench.contenders.objects();
        Contender facade = bench.contenders.ochre();
        int records = bench.options.smoke ? 100_000 : 10_000_000;
        int recordBytes = records * PARTICLE_BYTES;
        int bytes = bench.options.smoke ? 4 << 20 : 64 << 20;

        record Pair(String title, Cell ours, String against, Cell other, double limit) {}
        List<Pair> pairs = new ArrayList<>();
        for (String verb : DIRECTIONS) {
            String title = verb.equals("write") ? "Write " : "Read ";
            pairs.add(new Pair(
                    title + records + " records",
                    objects.on(verb + "Records", recordBytes),
                    "A hand-written loop",
                    objects.on(verb + "RecordsByHand", recordBytes),
                    2));
            for (String memory : List.of("Direct", "Mapped")) {
                pairs.add(new Pair(
                        title + Format.size(bytes) + (memory.equals("Direct") ? ", direct buffer" : ", mapped file"),
                        objects.on(verb + memory, bytes),
                        "`org.jocl`, direct buffer",
                        facade.on(verb + "Direct", bytes),
                        PLAIN));
            }
        }
        Samples samples = bench.measure(
                pairs.stream()
                        .flatMap(pair -> Stream.of(pair.ours(), pair.other()))
                        .toList(),
                20);

        Report report = bench.report;
        report.table(
                "Types of the object API",
                "Blocking transfers. A record has " + PARTICLE_BYTES + " bytes and nests another. The hand-written loop"
                        + " goes through a direct `ByteBuffer` that it keeps.",
                "Work | Time | Against | Its time | Ratio");
        for (Pair pair : pairs) {
            report.row(
                    pair.title(),
                    samples.time(pair.ours()),
                    pair.against(),
                    samples.time(pair.other()),
                    report.atMost(samples.ratio(pair.ours(), pair.other()), pair.limit()));
        }
    }

    static void sweep(Bench bench) {
        Contenders all = bench.contenders;
        Contender c = all.c();
        Contender ochre = all.ochre();
        Contender unstaged = all.ochre("Ochre, staging off", "-Dochre.staging.bytes=0");
        long memory =
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
        long largest = Math.min(all.device.largestBuffer(), memory / BLOCKS);
        List<Integer> sizes =
                bench.options.sizes.stream().filter(size -> size <= largest).toList();
        if (sizes.isEmpty()) {
            throw new IllegalStateException("no size fits the memory here");
        }

        record Line(String title, Contender contender, String memory) {
            Cell at(String direction, int size) {
                return contender.on(direction + memory, size);
            }
        }
        Line plain = new Line("C", c, "Array");
        Line array = new Line("Array", ochre, "Array");
        Line direct = new Line("Direct buffer", ochre, "Direct");
        List<Line> lines = List.of(
                plain,
                new Line("C, page-locked", c, "Locked"),
                array,
                direct,
                new Line("Array, staging off", unstaged, "Array"),
                new Line("Direct buffer, staging off", unstaged, "Direct"));
        List<Cell> cells = new ArrayList<>();
        for (int size : sizes) {
            DIRECTIONS.forEach(direction -> lines.forEach(line -> cells.add(line.at(direction, size))));
        }
        Samples samples = bench.measure(cells, 10);

        Report report = bench.report;
        Chart chart = new Chart(all.device.name(), sizes);
        for (String direction : DIRECTIONS) {
            report.table(
                    "Blocking " + direction + "s by size",
                    "GB/s. The ratios are of times, and may exceed 1.1 where the difference is under 1 µs.",
                    "Size | C's time | "
                            + String.join(" | ", lines.stream().map(Line::title).toList())
                            + " | Array ÷ C | Direct ÷ C | Array ÷ staging off | Direct ÷ staging off");
            for (int size : sizes) {
                Cell floor = plain.at(direction, size);
                List<String> row = new ArrayList<>(List.of(Format.size(size), samples.time(floor)));
                lines.forEach(line -> row.add(rate(samples, line.at(direction, size))));
                List<Cell> ours = List.of(array.at(direction, size), direct.at(direction, size));
                ours.forEach(cell -> row.add(noSlower(report, samples, cell, floor)));
                ours.forEach(cell -> row.add(noSlower(report, samples, cell, unstaged.on(cell.workload(), size))));
                report.row(row.toArray(String[]::new));
            }
            for (Line line : lines) {
                chart.add(
                        "Blocking " + direction,
                        line.title(),
                        sizes.stream()
                                .mapToDouble(size -> samples.gigabytesPerSecond(line.at(direction, size)))
                                .toArray());
            }
        }
        if (sizes.size() < bench.options.sizes.size()) {
            report.paragraph("Larger sizes do not fit the memory here.");
        }
        bench.save("bandwidth.svg", chart.draw());
    }

    private static String noSlower(Report report, Samples samples, Cell cell, Cell plain) {
        return report.atMost(samples.ratio(cell, plain), Math.max(PLAIN, 1 + 1000 / samples.median(plain)));
    }

    private static String rate(Samples samples, Cell cell) {
        return Format.number(samples.gigabytesPerSecond(cell));
    }
}
