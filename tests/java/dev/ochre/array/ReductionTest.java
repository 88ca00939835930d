package dev.ochre.array;

import static dev.ochre.array.Kind.drain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Reductions, scans, filters and histograms, against plain Java. */
class ReductionTest extends WithArrays {
    /** Composes x → mx + c with 16 bits for each of m and c: associative, but not commutative. */
    private static final String COMPOSE =
            "((uint)a >> 16) * ((uint)b >> 16) << 16 | ((uint)a * ((uint)b >> 16) + (uint)b & 0xffff)";

    private static final int UNCHANGED = 1 << 16;

    private static int compose(int a, int b) {
        return (((a >>> 16) * (b >>> 16)) << 16) | ((a * (b >>> 16) + b) & 0xffff);
    }

    @Test
    void reductionsOfIntsAreJavas() {
        for (int length : lengths()) {
            int[] values = new Random(length).ints(length).toArray();
            var x = DeviceInts.of(context, values);

            assertThat(x.sum()).isEqualTo(Arrays.stream(values).sum());
            assertThat(x.dot(x))
                    .isEqualTo(Arrays.stream(values).map(it -> it * it).sum());
            if (length > 0) {
                int greatest = Arrays.stream(values).max().orElseThrow();
                assertThat(x.max()).isEqualTo(greatest);
                assertThat(values[(int) x.maxPosition()]).isEqualTo(greatest);
                assertThat(x.mean()).isEqualTo(Arrays.stream(values).average().orElseThrow());
            }
        }
    }

    /** Compilers replace loops over equal elements with formulas. */
    @Test
    void equalElementsAreEachTakenOnce() {
        for (int length : lengths()) {
            var ones = DeviceInts.constant(context, length, 1);
            var all = DeviceBooleans.constant(context, length, true);
            int[] running = IntStream.rangeClosed(1, length).toArray();

            assertThat(List.of(ones.sum(), ones.reduce("a + b", 0))).containsOnly(length);
            assertThat(ones.toFloats().sum()).isEqualTo((float) length);
            assertThat(all.count()).isEqualTo(length);
            assertThat(ones.histogram(2).read()).containsExactly(0, length);
            assertThat(ones.prefixSum().read()).isEqualTo(running);
            assertThat(DeviceInts.range(context, 1, length + 1).filter(all).read())
                    .isEqualTo(running);
        }
    }

    @Test
    void reductionsOfLongsAreJavas() {
        long[] values = new Random(1).longs(many).toArray();
        var x = DeviceLongs.of(context, values);

        assertThat(x.sum()).isEqualTo(Arrays.stream(values).sum());
        assertThat(x.min()).isEqualTo(Arrays.stream(values).min().orElseThrow());
        assertThat(x.mean()).isCloseTo(Arrays.stream(values).asDoubleStream().sum() / many, withinPercentage(1e-8));
    }

    @Test
    void extremesOfRealsAreMathsAndTheFirstOneCounts() {
        float[] values = new float[many];
        values[many / 2] = -0f;
        values[many - 1] = -0f;
        var zeros = DeviceFloats.of(context, values);
        values[many - 3] = Float.intBitsToFloat(-1);
        values[many - 2] = Float.NaN;
        var withNans = DeviceFloats.of(context, values);

        assertThat(List.of(zeros.min(), zeros.max(), withNans.min(), withNans.max()))
                .containsExactly(-0f, 0f, Float.NaN, Float.NaN);
        assertThat(List.of(zeros.minPosition(), zeros.maxPosition(), withNans.maxPosition()))
                .containsExactly(many / 2L, 0L, many - 3L);
        assertThat(DeviceDoubles.of(context, new double[] {-3, Double.NEGATIVE_INFINITY, -2})
                        .max())
                .isEqualTo(-2);
    }

    @Test
    void emptyArrayHasNoExtremesAndNoMean() {
        var empty = DeviceFloats.of(context, new float[0]);

        for (Runnable call :
                List.<Runnable>of(empty::min, empty::max, empty::minPosition, empty::mean, empty::variance)) {
            assertThatThrownBy(call::run)
                    .isInstanceOf(NoSuchElementException.class)
                    .hasMessageStartingWith("an empty array has no");
        }
    }

    @Test
    void varianceSurvivesALargeMeanAndHasTheSameBitsEachTime() {
        Random random = new Random(1);
        float[] values = new float[many];
        for (int i = 0; i < many; i++) {
            values[i] = 1e6f + (float) random.nextGaussian();
        }
        double mean = IntStream.range(0, many).mapToDouble(i -> values[i]).sum() / many;
        double variance = IntStream.range(0, many)
                        .mapToDouble(i -> Math.pow(values[i] - mean, 2))
                        .sum()
                / many;
        var x = DeviceFloats.of(context, values);

        assertThat(x.mean()).isCloseTo(mean, withinPercentage(1e-4));
        assertThat(x.variance()).isCloseTo(variance, withinPercentage(1e-3));
        assertThat(IntStream.range(0, 10)
                        .mapToObj(run -> List.of(x.sum(), x.variance()))
                        .distinct())
                .hasSize(1);
    }

    @Test
    void meanAndVarianceOfFloatsGoBeyondTheirRange() {
        var huge = DeviceFloats.of(context, new float[] {0x1p127f, 0x1.8p127f});
        var tiny = DeviceFloats.of(context, new float[] {0x1p-90f, -0x1p-90f});
        var infinite = DeviceFloats.of(context, new float[] {1, Float.POSITIVE_INFINITY});

        assertThat(List.of(huge.mean(), huge.variance(), tiny.variance(), infinite.mean(), infinite.variance()))
                .containsExactly(0x1.4p127, 0x1p250, 0x1p-180, Double.POSITIVE_INFINITY, Double.NaN);
    }

    @Test
    void masksAreCounted() {
        for (int length : lengths()) {
            var x = DeviceInts.range(context, 0, length);

            assertThat(x.lessThan(length / 3).count()).isEqualTo(length / 3);
            assertThat(List.of(x.lessThan(0).any(), x.lessThan(1).any())).containsExactly(false, length > 0);
            assertThat(List.of(x.lessThan(length).all(), x.lessThan(length - 1).all()))
                    .containsExactly(true, length == 0);
        }
    }

    @Test
    void ownOperatorSeesTheElementsInOrder() {
        for (int length : lengths()) {
            // An odd factor keeps the early elements from being multiplied away.
            int[] values =
                    new Random(length).ints(length).map(it -> it | UNCHANGED).toArray();
            int[] running = new int[length + 1];
            running[0] = UNCHANGED;
            System.arraycopy(values, 0, running, 1, length);
            Arrays.parallelPrefix(running, ReductionTest::compose);
            var x = DeviceInts.of(context, values);

            assertThat(x.reduce(COMPOSE, UNCHANGED)).isEqualTo(running[length]);
            assertThat(x.scan(COMPOSE, UNCHANGED).read()).isEqualTo(Arrays.copyOfRange(running, 1, length + 1));
            assertThat(x.exclusiveScan(COMPOSE, UNCHANGED).read()).isEqualTo(Arrays.copyOf(running, length));
        }
    }

    @ParameterizedTest
    @MethodSource(Kind.ALL)
    <A, S extends DeviceNumbers<A, S>> void prefixSumsAreJavas(Kind<A, S> kind) {
        // Each type has one of the two, since they differ in one line.
        boolean isExclusive = kind.primitive() == long.class || kind.primitive() == float.class;
        for (int length : lengths()) {
            List<Number> values = kind.summable(new Random(length), length);
            List<Number> running = new ArrayList<>(List.of(kind.of(0)));
            for (Number value : values) {
                running.add(kind.of(running.get(running.size() - 1).longValue() + value.longValue()));
            }
            S x = kind.upload(context, values);

            assertThat(drain(isExclusive ? x.exclusivePrefixSum() : x.prefixSum()))
                    .isEqualTo(isExclusive ? running.subList(0, length) : running.subList(1, length + 1));
        }
    }

    @Test
    void filterKeepsTheOrder() {
        for (int length : lengths()) {
            double[] values = new Random(length).doubles(length).toArray();
            var x = DeviceDoubles.of(context, values);

            for (double share : new double[] {0, 0.001, 0.5, 1}) {
                assertThat(x.times(2).filter(x.lessThan(share)).read())
                        .isEqualTo(Arrays.stream(values)
                                .filter(it -> it < share)
                                .map(it -> it * 2)
                                .toArray());
            }
        }
    }

    @Test
    void largeExpressionIsScannedInSmallerTiles() {
        var ones = DeviceInts.constant(context, many, 16);
        for (int i = 0; i < 15; i++) {
            ones = ones.minus(1);
        }

        assertThat(ones.prefixSum().read())
                .isEqualTo(IntStream.rangeClosed(1, many).toArray());
    }

    @Test
    void filterCarriesBooleans() {
        var p = DeviceBooleans.of(context, new boolean[] {true, false, false, true, true});
        var q = DeviceBooleans.of(context, new boolean[] {true, true, false, false, true});

        assertThat(p.filter(q).read()).containsExactly(true, false, true);
    }

    @Test
    void histogramCountsWhatIsInRange() {
        for (int length : lengths()) {
            for (int bins : new int[] {1, 256, 5000}) {
                int[] values = new Random(length).ints(length, -10, bins + 10).toArray();
                long[] counts = new long[bins];
                Arrays.stream(values).filter(it -> it >= 0 && it < bins).forEach(it -> counts[it]++);

                assertThat(DeviceInts.of(context, values).histogram(bins).read())
                        .isEqualTo(counts);
            }
        }
    }

    @Test
    void binsOfRealsIncludeTheirLowerEdgeAndTheLastItsUpper() {
        var x = DeviceFloats.of(context, new float[] {-10.5f, -10, -0.01f, 0, 20, 29.9f, 30, 30.1f, Float.NaN, 1e30f});

        assertThat(x.histogram(4, -10, 30).read()).containsExactly(2, 1, 0, 3);
        assertThatThrownBy(() -> x.histogram(0, 0, 1)).hasMessage("a histogram has from 1 to 2^30 bins, not 0");
        assertThatThrownBy(() -> x.histogram(4, 1, 1)).hasMessage("cannot cut the range from 1.0 to 1.0 into bins");
        assertThatThrownBy(() -> x.histogram(4, 0, 1e300)).hasMessageStartingWith("cannot cut");
    }
}
