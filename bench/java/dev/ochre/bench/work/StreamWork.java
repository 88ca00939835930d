package dev.ochre.bench.work;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** The work of the group {@code arrays} with the JDK's parallel streams and arrays. */
final class StreamWork {
    /** Keeps results from being optimised away. */
    static volatile Object result;

    private StreamWork() {}

    static Map<String, Runnable> of(int n) {
        SplittableRandom random = new SplittableRandom(1);
        float[] x = new float[n];
        float[] y = new float[n];
        for (int i = 0; i < n; i++) {
            x[i] = random.nextFloat();
            y[i] = random.nextFloat();
        }
        float[] target = new float[n];
        int[] keys = random.ints(n).toArray();
        int[] small = Arrays.stream(keys).map(key -> key & 255).toArray();
        int[] ints = keys.clone();
        long[] longs = new long[n];

        // Sums use reduce, which is faster than the compensated sum().
        Map<String, Runnable> work = new HashMap<>();
        work.put("copy", () -> all(n).forEach(i -> target[i] = x[i]));
        work.put("sum", () -> result = all(n).mapToDouble(i -> x[i]).reduce(0, Double::sum));
        work.put("dot", () -> result = all(n).mapToDouble(i -> x[i] * y[i]).reduce(0, Double::sum));
        work.put(
                "fused",
                () -> result = all(n).mapToDouble(i -> 2 * x[i] + y[i] * y[i]).reduce(0, Double::sum));
        work.put("prefixSum", () -> Arrays.parallelPrefix(ints, Integer::sum));
        work.put(
                "filter",
                () -> result =
                        Arrays.stream(keys).parallel().filter(key -> key < 0).toArray());
        work.put(
                "histogram",
                () -> result = Arrays.stream(small)
                        .parallel()
                        .collect(() -> new long[256], (counts, bin) -> counts[bin]++, StreamWork::add));
        work.put(
                "uniform",
                () -> all(n).forEach(
                                i -> target[i] = ThreadLocalRandom.current().nextFloat()));
        work.put("pi", () -> result = all(n).filter(i -> hitsCircle()).count());
        work.put("sort", () -> {
            System.arraycopy(keys, 0, ints, 0, n);
            Arrays.parallelSort(ints);
        });
        work.put("order", () -> {
            Arrays.parallelSetAll(longs, i -> ((long) keys[i] << 32) | i);
            Arrays.parallelSort(longs);
        });
        return work;
    }

    private static IntStream all(int n) {
        return IntStream.range(0, n).parallel();
    }

    private static void add(long[] counts, long[] more) {
        Arrays.setAll(counts, bin -> counts[bin] + more[bin]);
    }

    private static boolean hitsCircle() {
        float a = ThreadLocalRandom.current().nextFloat();
        float b = ThreadLocalRandom.current().nextFloat();
        return a * a + b * b < 1;
    }
}
