package dev.ochre;

import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ochre.error.InvalidWorkGroupSizeException;
import java.util.Arrays;
import java.util.Random;
import org.jocl.CLException;
import org.junit.jupiter.api.Test;

class RangeTest extends WithContext {
    private static final String SIZES = """
        kernel ATTRIBUTE void sizes(global int* out) {
            if (get_global_id(0) || get_global_id(1) || get_global_id(2)) return;
            vstore3((int3) (get_global_size(0), get_global_size(1), get_global_size(2)), 0, out);
            vstore3((int3) (get_local_size(0), get_local_size(1), get_local_size(2)), 1, out);
        }
        """;

    private Kernel sizes(String attribute) {
        return context.build(Source.of(SIZES).define("ATTRIBUTE", attribute)).kernel("sizes");
    }

    /** The global size and then the local size, as the kernel sees them. */
    private int[] seenBy(Launch launch) {
        DeviceBuffer<int[]> out = context.buffer(INT, 6);
        launch.run(out);
        return out.read();
    }

    @Test
    void coveringReachesEachItemOnceWithLessThanAGroupToSpare() {
        Kernel count = context.build("""
            kernel void count(global int* out, int width, int height, int depth) {
                size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
                if (x < width && y < height && z < depth) out[(z * height + y) * width + x]++;
            }\
            """).kernel("count");
        Kernel sizes = sizes("");
        Random random = new Random(1);
        for (int round = 0; round < 9; round++) {
            int dimensions = 1 + round % 3;
            int[] items = {1, 1, 1};
            Arrays.setAll(
                    items,
                    axis -> axis < dimensions ? 1 + random.nextInt(new int[] {9000, 90, 20}[dimensions - 1]) : 1);
            DeviceBuffer<int[]> out = context.buffer(INT, items[0] * items[1] * items[2]);

            count.covering(Arrays.copyOf(items, dimensions)).run(out, items[0], items[1], items[2]);

            assertThat(out.read()).containsOnly(1);
            int[] seen = seenBy(sizes.covering(Arrays.copyOf(items, dimensions)));
            for (int axis = 0; axis < 3; axis++) {
                assertThat(seen[axis] - items[axis]).isBetween(0, seen[3 + axis] - 1);
            }
        }
    }

    @Test
    void primeRangeGetsLargeGroups() {
        assertThat(sizes("").covering(10_000_019).toString()).containsPattern("in groups of \\[\\d{3,4}]");
    }

    @Test
    void givenGroupDecidesTheRounding() {
        assertThat(seenBy(sizes("").covering(1000, 5).local(64, 1).local(3, 2))).containsExactly(1002, 6, 1, 3, 2, 1);
    }

    @Test
    void requiredGroupIsTakenWithoutBeingGiven() {
        Kernel kernel = sizes("__attribute__((reqd_work_group_size(6, 2, 1)))");

        assertThat(seenBy(kernel.over(12, 4))).containsExactly(12, 4, 1, 6, 2, 1);
        assertThat(seenBy(kernel.covering(13, 1))).containsExactly(18, 2, 1, 6, 2, 1);
        assertThat(seenBy(Kernel.wrap(context, kernel.handle()).over(6, 2, 3))).containsExactly(6, 2, 3, 6, 2, 1);
        assertThatThrownBy(() -> seenBy(kernel.over(12, 4).local(3, 2))).isInstanceOf(CLException.class);
    }

    @Test
    void requiredGroupIsWholeInARangeOfFewerDimensions() {
        Kernel kernel = sizes("__attribute__((reqd_work_group_size(4, 1, 2)))");

        assertThat(seenBy(kernel.covering(5).offset(0))).containsExactly(8, 1, 2, 4, 1, 2);
        assertThat(seenBy(kernel.over(0))).containsOnly(0);
        assertThatThrownBy(() -> seenBy(kernel.over(8))).isInstanceOf(InvalidWorkGroupSizeException.class);
    }

    @Test
    void exactRangeStaysExact() {
        assertThat(seenBy(sizes("").over(1009))[0]).isEqualTo(1009);
    }

    @Test
    void emptyRangeRunsNothingAndAHugeOneIsRefused() {
        Kernel kernel = sizes("");

        assertThat(seenBy(kernel.covering(5, 0))).containsOnly(0);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> kernel.covering(Long.MAX_VALUE))
                .withMessageContaining("too large to round up");
    }
}
