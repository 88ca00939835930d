package dev.ochre.array;

import static dev.ochre.array.Kind.drain;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Sorting, and what is built on it, against plain Java. */
class SortingTest extends WithArrays {
    @ParameterizedTest
    @MethodSource(Kind.ALL)
    <A, S extends DeviceNumbers<A, S>> void sortIsJavasAndItsOrderIsStable(Kind<A, S> kind) {
        for (int length : isSimulator() && kind.primitive() != float.class ? List.of(1, 300) : lengths()) {
            List<Number> values = kind.any(new Random(length), length);
            S x = kind.upload(context, values);

            assertThat(drain(x.sort()))
                    .isEqualTo(values.stream().sorted(Kind.ORDER).toList());
            assertThat(x.sortingOrder().read()).isEqualTo(order(values, Kind.ORDER));
            assertThat(drain(x)).isEqualTo(values);
        }
    }

    @Test
    void keysThatDifferInFewBytesOrNoneAreSorted() {
        for (int mask : new int[] {0, 0xff, 0x100, 0x80000001, 0x00ffff00}) {
            int[] values = new Random(mask)
                    .ints(1001)
                    .map(it -> (it & mask) ^ 0x12345678)
                    .toArray();
            var x = DeviceInts.of(context, values);
            var sorted = x.slice(1, 1000).sort();
            x.close();

            assertThat(sorted.read())
                    .isEqualTo(Arrays.stream(values).skip(1).sorted().toArray());
        }
    }

    @Test
    void valuesOfAnyWidthMoveWithTheirKeys() {
        List<Number> keys =
                new Random(1).ints(many, 0, 200).<Number>mapToObj(it -> it).toList();
        long[] order = order(keys, Kind.ORDER);
        var x = Kind.INT.upload(context, keys);
        var positions = DeviceLongs.range(context, 0, many);

        try (var wide = positions.sortByKey(x);
                var narrow = positions.and(1).equalTo(1).sortByKey(x)) {
            assertThat(drain(wide.keys()))
                    .isEqualTo(keys.stream().sorted(Kind.ORDER).toList());
            assertThat(wide.values().read()).isEqualTo(order);
            boolean[] odd = narrow.values().read();
            assertThat(IntStream.range(0, many).filter(i -> odd[i] != (order[i] % 2 == 1)))
                    .isEmpty();
        }
    }

    @Test
    void topOfFloatsIsTheEndOfTheirOrder() {
        checkTop(Kind.FLOAT, Kind.FLOAT.any(new Random(1), 2 * many));
        checkTop(Kind.FLOAT, List.of());
    }

    @Test
    void topOfLongsIsFoundAmongCloseAndEqualOnes() {
        checkTop(
                Kind.LONG,
                new Random(1)
                        .longs(2L * many, -3000, 3000)
                        .<Number>mapToObj(it -> it)
                        .toList());
    }

    private <A, S extends DeviceNumbers<A, S>> void checkTop(Kind<A, S> kind, List<Number> values) {
        long[] order = order(values, Kind.ORDER.reversed());
        S x = kind.upload(context, values);
        for (int count : isSimulator() ? List.of(7) : List.of(0, 1, 7, many / 3, 3 * many)) {
            long[] expected = Arrays.stream(order).limit(count).toArray();

            assertThat(x.topPositions(count).read()).isEqualTo(expected);
            assertThat(drain(x.top(count)))
                    .isEqualTo(Arrays.stream(expected)
                            .mapToObj(i -> values.get((int) i))
                            .toList());
        }
    }

    @Test
    void sumsByKeyAreJavas() {
        for (int length : lengths()) {
            for (int groups : isSimulator() ? List.of(100) : List.of(1, 3, length + 1)) {
                Random random = new Random(length);
                int[] keys = random.ints(length, 0, groups)
                        .map(it -> isSimulator() ? it : 7 * it - 9)
                        .toArray();
                List<Number> values = Kind.FLOAT.summable(random, length);
                Map<Number, Number> sums = new TreeMap<>(Kind.ORDER);
                for (int i = 0; i < length; i++) {
                    sums.merge(keys[i], values.get(i), (x, y) -> x.floatValue() + y.floatValue());
                }

                var result = Kind.FLOAT.upload(context, values).sumByKey(DeviceInts.of(context, keys));

                assertThat(drain(result.keys())).isEqualTo(List.copyOf(sums.keySet()));
                assertThat(drain(result.values())).isEqualTo(List.copyOf(sums.values()));
            }
        }
    }

    private static long[] order(List<Number> values, Comparator<Number> comparator) {
        return IntStream.range(0, values.size())
                .boxed()
                .sorted(Comparator.comparing(values::get, comparator))
                .mapToLong(i -> i)
                .toArray();
    }
}
