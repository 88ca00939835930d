package dev.ochre;

import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Kernels take overlapping slices in turn with their buffer. */
class OverlappingSlicesTest extends WithContext {
    private static final String COUNT_UP = "kernel void up(global int* a) { a[get_global_id(0)]++; }";
    private static final int ROUNDS = 200;
    private static final int STEPS = 16;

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
    void slicesAreMadeUsedAndClosedInAnyOrder() {
        int step = context.sliceAlignmentBytes() / Integer.BYTES;
        Kernel up = context.build(COUNT_UP).kernel("up");
        BufferPool pool = context.newPool(1 << 20);

        for (int seed = 0; seed < 60; seed++) {
            int[] expected = new int[STEPS * step];
            try (DeviceBuffer<int[]> buffer = seed % 2 == 0 ? context.buffer(expected) : zerosOf(pool, expected)) {
                play(new Random(seed), buffer, up, expected);
                assertThat(buffer.read()).as("seed %d", seed).isEqualTo(expected);
            }
        }
    }

    private static DeviceBuffer<int[]> zerosOf(BufferPool pool, int[] zeros) {
        DeviceBuffer<int[]> buffer = pool.buffer(INT, zeros.length);
        buffer.write(zeros);
        return buffer;
    }

    private static void play(Random random, DeviceBuffer<int[]> buffer, Kernel up, int[] expected) {
        int step = expected.length / STEPS;
        List<DeviceBuffer<int[]>> open = new ArrayList<>();
        for (int move = random.nextInt(30); move >= 0; move--) {
            int kind = open.isEmpty() ? 0 : random.nextInt(4);
            if (kind == 0) {
                int start = random.nextInt(STEPS);
                open.add(buffer.slice(start * step, (1 + random.nextInt(Math.min(6, STEPS - start))) * step));
            } else if (kind == 1) {
                open.remove(random.nextInt(open.size())).close();
            } else {
                DeviceBuffer<int[]> target = random.nextInt(8) == 0 ? buffer : open.get(random.nextInt(open.size()));
                up.over(target.length()).run(target);
                int start = (int) target.offsetBytes() / Integer.BYTES;
                IntStream.range(start, start + (int) target.length()).forEach(i -> expected[i]++);
            }
        }
    }

    @Test
    void firstSliceDoesNotWaitForAHeldUpCommand() {
        int step = context.sliceAlignmentBytes() / Integer.BYTES;
        DeviceBuffer<int[]> buffer = context.buffer(new int[2 * step]);
        Launch up = context.build(COUNT_UP).kernel("up").over(1);
        UserEvent gate = gate();

        context.queue().writeAsync(buffer, range(0, 2 * step), gate);
        try (DeviceBuffer<int[]> second = buffer.slice(step, step)) {
            up.run(second);
            gate.complete();
        }

        assertThat(buffer.slice(step - 1, 3).read()).containsExactly(step - 1, step + 1, step + 1);
    }

    @Test
    void firstSliceLeavesAMappingAlone() {
        int step = context.sliceAlignmentBytes() / Integer.BYTES;
        DeviceBuffer<int[]> buffer = context.buffer(new int[2 * step]);
        DeviceBuffer<int[]> second = buffer.slice(step, step);

        try (HostBuffer<int[]> mapped = buffer.map()) {
            mapped.ints().put(step, 5);
            second.handle();
            mapped.ints().put(step + 1, 7);
        }
        context.build(COUNT_UP).kernel("up").over(1).run(second);
        second.close();

        assertThat(buffer.slice(step, 2).read()).containsExactly(6, 7);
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
