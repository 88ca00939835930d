package dev.ochre.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.ochre.Device;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class LargeArraysTest extends WithArrays {
    private static final long BEYOND_INTS = (1L << 31) + 12_345;

    @BeforeEach
    void needRealDevice() {
        device.assume(!isSimulator(), "the speed for large arrays");
    }

    @Test
    void floatSumOfManyElementsIsRight() {
        assertThat(DeviceFloats.constant(context, 1 << 28, 1).sum()).isEqualTo(0x1p28f);
        assertThat((double) DeviceFloats.constant(context, 1 << 28, 0.1f).sum())
                .isCloseTo(0.1f * 0x1p28, withinPercentage(1e-3));
    }

    @Test
    void positionsAndCountsGoBeyondInts() {
        var x = DeviceLongs.range(context, 0, BEYOND_INTS);

        assertThat(x.sum()).isEqualTo(BEYOND_INTS * (BEYOND_INTS - 1) / 2);
        assertThat(x.atLeast(5).count()).isEqualTo(BEYOND_INTS - 5);
    }

    @Test
    void loopOfAMillionStepsNeitherRecompilesNorGrows() {
        var x = DeviceInts.of(context.buffer(new int[] {0}));
        int builds = builds();

        for (int step = 0; step < 1_000_000; step++) {
            x = x.plus(1);
        }

        assertThat(Node.inOrder(x.expression.node)).hasSizeLessThan(200);
        assertThat(x.read()).containsExactly(1_000_000);
        assertThat(builds() - builds).isLessThanOrEqualTo(2);
    }

    @Test
    void chunksOfSeveralTilesAreSortedScannedAndFiltered() {
        assumeLargeGpu();
        int[] values = new Random(1).ints(40_000_003).toArray();
        var x = DeviceInts.of(context, values);
        int[] running = values.clone();
        Arrays.parallelPrefix(running, Integer::sum);

        assertThat(Arrays.mismatch(x.prefixSum().read(), running)).isEqualTo(-1);
        assertThat(Arrays.mismatch(
                        x.filter(x.lessThan(0)).read(),
                        Arrays.stream(values).filter(it -> it < 0).toArray()))
                .isEqualTo(-1);
        Arrays.parallelSort(values);
        assertThat(Arrays.mismatch(x.sort().read(), values)).isEqualTo(-1);
        assertThat(Arrays.mismatch(x.gather(x.sortingOrder()).read(), values)).isEqualTo(-1);
    }

    @Test
    void storedArraysGoBeyondInts() {
        assumeLargeGpu();
        var positions = DeviceLongs.range(context, 0, BEYOND_INTS);
        // As ints, the last 12,345 are negative.
        try (var x = positions.toInts().store()) {
            assertThat(x.minPosition()).isEqualTo(1L << 31);
            assertThat(x.and(0).histogram(1).read()).containsExactly(BEYOND_INTS);
            assertThat(x.gather(positions.slice(BEYOND_INTS - 1, 1)).read()).containsExactly((int) (BEYOND_INTS - 1));
            try (var running = x.prefixSum()) {
                assertThat(running.notEqualTo(positions
                                        .times(positions.plus(1))
                                        .div(2)
                                        .toInts())
                                .count())
                        .isZero();
            }
            try (var kept = x.filter(x.notEqualTo(0))) {
                assertThat(kept.equalTo(x.slice(1, BEYOND_INTS - 1)).count()).isEqualTo(BEYOND_INTS - 1);
            }
            try (var sorted = x.sort()) {
                assertThat(sorted.slice(12_345, 1L << 31)
                                .equalTo(x.slice(0, 1L << 31))
                                .all())
                        .isTrue();
                assertThat(sorted.slice(0, 12_345).read())
                        .isEqualTo(x.slice(1L << 31, 12_345).read());
            }
        }
    }

    private void assumeLargeGpu() {
        Device chosen = context.device();
        device.assume(
                chosen.type() == Device.Type.GPU && chosen.globalMemoryBytes() >= 40L << 30, "40 GiB of GPU memory");
    }
}
