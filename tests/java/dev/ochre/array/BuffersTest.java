package dev.ochre.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ochre.Context;
import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Arrays beside the user's buffers: views, stores, gathers, scatters and records. */
class BuffersTest extends WithArrays {
    record Point(float x, float y) {}

    record Body(short kind, Point place, double mass) {}

    @Test
    void anySliceIsViewedAndStoredIntoAndItsNeighboursStay() {
        Random random = new Random(1);
        for (int length : lengths()) {
            int[] values = random.ints(length + 16).toArray();
            int[] expected = values.clone();
            int from = random.nextInt(9);
            int to = random.nextInt(9);
            for (int i = 0; i < length; i++) {
                expected[to + i] = values[from + i] + 1;
            }
            var source = context.buffer(values);
            var target = context.buffer(values);

            DeviceInts.of(source.slice(from, length)).plus(1).into(target.slice(to, length));
            DeviceInts.of(source).slice(from, length).plus(1).into(source.slice(to, length));

            assertThat(target.read()).isEqualTo(expected);
            assertThat(source.read()).as("overlapping").isEqualTo(expected);
        }
    }

    @Test
    void overlapIsSeenThroughHandles() {
        int shift = context.sliceAlignmentBytes();
        var whole = context.buffer(IntStream.range(0, many + shift).toArray());
        var later = DeviceBuffer.wrap(context, whole.slice(shift, many).handle(), ElementType.INT);

        DeviceInts.of(whole.slice(0, many)).plus(1).into(later);

        assertThat(later.read()).isEqualTo(IntStream.rangeClosed(1, many).toArray());
        assertThat(List.of(
                        whole.slice(0, shift),
                        whole.slice(0, shift + 1),
                        whole.slice(shift + 1, 0),
                        context.buffer(new int[many])))
                .map(later::overlaps)
                .containsExactly(false, true, false, false);
    }

    @Test
    void viewIsReadWhenItIsConsumed() {
        var buffer = context.buffer(new int[] {1, 2, 3});
        var next = DeviceInts.of(buffer).plus(1);
        var before = next.store();

        next.into(buffer);
        context.build("kernel void tenfold(global int* x) { x[get_global_id(0)] *= 10; }")
                .kernel("tenfold")
                .over(3)
                .run(buffer);

        assertThat(before.read()).containsExactly(2, 3, 4);
        assertThat(next.toBuffer().read()).containsExactly(21, 31, 41);
    }

    @Test
    void narrowAndUnsignedTypesLoadAsTheirValues() {
        var bytes = context.buffer(new byte[] {-1, -1, -1, -1, -1, -1, -1, -1});
        List<DeviceBuffer<?>> views = List.of(
                bytes,
                bytes.viewAs(ElementType.UCHAR),
                bytes.viewAs(ElementType.SHORT),
                bytes.viewAs(ElementType.CHAR),
                bytes.viewAs(ElementType.UINT),
                bytes.viewAs(ElementType.ULONG),
                bytes.viewAs(ElementType.BOOLEAN));
        Object[] firsts =
                views.stream().map(view -> DeviceDoubles.from(view).slice(0, 1)).toArray();

        var all = DeviceDoubles.constant(context, 1, 0)
                .map(
                        "b == -1 && c == 255 && d == -1 && e == 65535 && f == 4294967295.0 && g == 0x1p64 && h == 1",
                        firsts);

        assertThat(all.read()).containsExactly(1);
    }

    @Test
    void narrowTypesAreStoredByJavasCasts() {
        float[] values = new float[many];
        byte[] expected = new byte[many];
        for (int i = 0; i < many; i++) {
            values[i] = i % 2000 - 999.5f;
            expected[i] = (byte) values[i];
        }
        var bytes = context.buffer(ElementType.BYTE, many);
        var halves = context.buffer(ElementType.HALF, many);

        DeviceFloats.of(context, values).into(halves);
        DeviceFloats.of(halves).castInto(bytes);

        assertThat(halves.read()).isEqualTo(values);
        assertThat(bytes.read()).isEqualTo(expected);
    }

    @Test
    void scatterAndGatherUndoEachOtherAlsoInPlace() {
        for (int length : lengths()) {
            long[] values = new Random(length).longs(length).toArray();
            int[] indices = IntStream.range(0, length)
                    .map(i -> (int) ((i * 7919L + 5) % length))
                    .toArray();
            long[] scattered = new long[length];
            IntStream.range(0, length).forEach(i -> scattered[indices[i]] = values[i]);
            var buffer = context.buffer(ElementType.LONG, length + 1).slice(1, length);
            buffer.write(values);
            var x = DeviceLongs.of(buffer);
            var places = DeviceInts.of(context, indices);

            x.scatter(places, buffer);

            assertThat(buffer.read()).isEqualTo(scattered);
            assertThat(x.gather(places).read()).isEqualTo(values);
        }
    }

    @Test
    void indexOutOfBoundsIsNamedAndChangesNothing() {
        var buffer = context.buffer(new long[] {7, 8, 9});
        var x = DeviceLongs.of(context, new long[] {1, 2, 3});

        assertThatThrownBy(() -> x.scatter(DeviceInts.of(context, new int[] {0, 3, -1}), buffer))
                .isInstanceOf(IndexOutOfBoundsException.class)
                .hasMessage("the index 3, at position 1, is out of bounds for length 3");
        assertThatThrownBy(() -> x.gather(DeviceInts.of(context, new int[] {0, 2, 1, -1})))
                .hasMessage("the index -1, at position 3, is out of bounds for length 3");
        assertThatThrownBy(() -> DeviceRecords.gather(buffer, DeviceInts.of(context, new int[] {4})))
                .hasMessage("the index 4, at position 0, is out of bounds for length 3");
        assertThat(buffer.read()).containsExactly(7, 8, 9);
    }

    @Test
    void recordsAreGatheredFilteredAndSortedByTheirFields() {
        Random random = new Random(1);
        Body[] all = new Body[1201];
        Arrays.setAll(
                all, i -> new Body((short) random.nextInt(9), new Point(i, random.nextFloat()), random.nextDouble()));
        var whole = context.buffer(ElementType.of(Body.class), all.length);
        whole.write(all);
        var buffer = whole.slice(1, 1200);
        List<Body> bodies = List.of(all).subList(1, all.length);

        assertThat(DeviceRecords.gather(buffer, DeviceInts.of(context, new int[] {5, 0, 5}))
                        .read())
                .containsExactly(all[6], all[1], all[6]);
        assertThat(DeviceRecords.filter(
                                buffer, DeviceFloats.from(buffer, "place.y").lessThan(0.25))
                        .read())
                .isEqualTo(bodies.stream().filter(it -> it.place.y < 0.25).toArray());
        assertThat(DeviceRecords.sortByKey(buffer, DeviceInts.from(buffer, "kind"))
                        .read())
                .isEqualTo(
                        bodies.stream().sorted(Comparator.comparing(Body::kind)).toArray());
        assertThatThrownBy(() -> DeviceFloats.from(buffer, "place.z"))
                .hasMessage("Point has no field \"z\"; it has [x, y]");
        assertThatThrownBy(() -> DeviceFloats.from(buffer, "place"))
                .hasMessageStartingWith("an array holds single numbers, not Point");
    }

    @Test
    void componentOfVectorsIsViewed() {
        var points = context.buffer(ElementType.FLOAT3, 2);
        points.write(new float[] {1, 2, 3, 4, 5, 6});

        assertThat(DeviceFloats.from(points, "z").read()).containsExactly(3, 6);
        assertThatThrownBy(() -> DeviceFloats.of(points))
                .hasMessageStartingWith("an array holds single numbers, not float3");
    }

    @Test
    void mismatchedOperandsAreRefusedBeforeAnythingRuns() {
        var target = context.buffer(new int[] {7, 8, 9});
        var three = DeviceInts.of(target);
        var four = DeviceInts.range(context, 0, 4);
        int builds = builds();

        for (Runnable call : List.<Runnable>of(
                () -> three.plus(four),
                () -> three.filter(four.lessThan(1)),
                () -> three.scatter(four, target),
                () -> three.sortByKey(four),
                () -> three.sumByKey(four),
                () -> three.map("a + b", four),
                () -> DeviceRecords.sortByKey(target, four))) {
            assertThatThrownBy(call::run)
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageStartingWith("the arrays differ in length");
        }
        try (Context other = newContext()) {
            var foreign = DeviceInts.range(other, 0, 3);
            for (Runnable call : List.<Runnable>of(
                    () -> three.plus(foreign),
                    () -> foreign.into(target),
                    () -> three.gather(foreign),
                    () -> foreign.scatter(foreign, target),
                    () -> DeviceRecords.gather(target, foreign))) {
                assertThatThrownBy(call::run).hasMessageStartingWith("the operands belong to different contexts");
            }
        }
        assertThatThrownBy(() -> four.into(target)).hasMessage("cannot store 4 elements into the buffer int[3]");
        assertThatThrownBy(() -> four.slice(2, 3)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> DeviceInts.of(
                        target.viewAs(ElementType.BYTE).slice(1, 4).viewAs(ElementType.INT)))
                .hasMessage("the view int[1] starts at byte 1, but its elements must start at a multiple of 4");
        assertThat(builds()).isEqualTo(builds);
        assertThat(target.read()).containsExactly(7, 8, 9);
    }
}
