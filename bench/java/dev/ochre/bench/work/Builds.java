package dev.ochre.bench.work;

import dev.ochre.Context;
import dev.ochre.Device;
import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;
import dev.ochre.Platform;
import dev.ochre.Program;
import dev.ochre.ProgramCache;
import dev.ochre.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Scanner;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * For each line of its input, prints the nanoseconds from a source to its first kernel's result: without a cache, with an
 * empty one, with a full one, and with a typedef.
 */
public final class Builds {
    private static final int KERNELS = 8;

    private Builds() {}

    public static void main(String[] arguments) throws IOException {
        Device device = Platform.all()
                .get(Integer.getInteger("bench.platform"))
                .devices()
                .get(Integer.getInteger("bench.device"));
        Path folder = Files.createTempDirectory("ochre-bench");
        try (Context context = Context.create(device);
                Scanner requests = new Scanner(System.in, "UTF-8")) {
            ProgramCache cache = ProgramCache.at(folder, 1 << 30);
            for (; requests.hasNextLine(); requests.nextLine()) {
                Source stored = unseen("float");
                long plain = time(context, () -> context.build(unseen("float")));
                long cold = time(context, () -> context.build(stored, cache));
                long warm = time(context, () -> context.build(stored, cache));
                long typedef = time(context, () -> context.build(unseen("real")));
                System.out.println("= " + plain + " " + cold + " " + warm + " " + typedef);
            }
        } finally {
            try (Stream<Path> entries = Files.list(folder)) {
                entries.forEach(entry -> entry.toFile().delete());
            }
            Files.delete(folder);
        }
    }

    /** A source that the driver's own cache cannot know. */
    private static Source unseen(String type) {
        StringBuilder code = new StringBuilder("typedef float real;\n");
        for (int i = 0; i < KERNELS; i++) {
            code.append("""
                kernel void k%d(global %s* a) {
                    float x = a[get_global_id(0)];
                    for (int i = 0; i < 10; i++) x = sin(x) * exp(-x) + %d.0f;
                    a[get_global_id(0)] = x;
                }
                """.formatted(i, type, System.nanoTime()));
        }
        return Source.of(code.toString());
    }

    private static long time(Context context, Supplier<Program> build) {
        try (DeviceBuffer<float[]> data = context.buffer(ElementType.FLOAT, 64)) {
            long start = System.nanoTime();
            try (Program program = build.get()) {
                program.kernel("k0").over(64).run(data);
                data.read();
                return System.nanoTime() - start;
            }
        }
    }
}
