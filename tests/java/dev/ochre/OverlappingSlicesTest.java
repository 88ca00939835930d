package dev.ochre;

import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Kernels take overlapping slices in turn with their buffer. */
class OverlappingSlicesTest extends WithContext {
    private static final String COUNT_UP = "kernel void up(global int* a) { a[get_global_id(0)]++; }";
    private static final int ROUNDS = 200;

    @Test
    void slicesOfOneRangeShareASubBufferUntilTheLastIsClosed() {
        int step = context.sliceAlignmentBytes() / Integer.BYTES;
        DeviceBuffer<int[]> buffer = context.buffer(INT, 3 * step);
        Launch up = context.build(COUNT_UP).kernel("up").over(2);
        DeviceBuffer<int[]> first = buffer.slice(step, 2);
        DeviceBuffer<int[]> second = buffer.slice(1, 2 * step).slice(step - 1, 2);

        assertThat(first.handle())
                .isEqualTo(second.handle())
                .isNotEqualTo(buffer.slice(step, 3).handle());
        first.close();
        up.run(second);
        second.close();
        up.run(buffer.slice(step, 2));

        assertThat(buffer.slice(step - 1, 4).read()).containsExactly(0, 2, 2, 0);
    }

    @Test
    void windowThatSlidesOverABufferReachesEveryElement() {
        int step = context.sliceAlignmentBytes() / Integer.BYTES;
        int[] expected = new int[12 * step];
        DeviceBuffer<int[]> buffer = context.buffer(expected);
        Kernel up = context.build(COUNT_UP).kernel("up");

        for (int round = 0; round < ROUNDS; round++) {
            int start = round % 8 * step;
            up.over(4 * step).run(buffer.slice(start, 4 * step));
            up.over(step).run(buffer);
            for (int i = 0; i < 4 * step; i++) {
                expected[start + i]++;
                expected[i] += i < step ? 1 : 0;
            }
        }

        assertThat(buffer.read()).isEqualTo(expected);
    }
}
