package dev.ochre;

import static dev.ochre.ElementType.BOOLEAN;
import static dev.ochre.ElementType.BYTE;
import static dev.ochre.ElementType.FLOAT;
import static dev.ochre.ElementType.INT;
import static dev.ochre.ElementType.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ochre.error.MisalignedSubBufferOffsetException;
import java.nio.IntBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Function;
import org.jocl.cl_mem;
import org.junit.jupiter.api.Test;

class BufferTest extends WithContext {
    @Test
    void everyPrimitiveTypeSurvivesEveryRoute() {
        roundTrips(context::buffer, new boolean[] {true, false, true});
        roundTrips(context::buffer, new byte[] {1, -2, 127});
        roundTrips(context::buffer, new short[] {1, -2, 32767});
        roundTrips(context::buffer, new char[] {'a', 'é', 65535});
        roundTrips(context::buffer, new int[] {1, -2, Integer.MAX_VALUE});
        roundTrips(context::buffer, new long[] {1, -2, Long.MAX_VALUE});
        roundTrips(context::buffer, new float[] {1, -2.5f, Float.MIN_VALUE});
        roundTrips(context::buffer, new double[] {1, -2.5, Double.MAX_VALUE});
    }

    /** Each route writes and another reads, so that a mistake in both directions cannot cancel out. */
    private <A> void roundTrips(Function<A, DeviceBuffer<A>> upload, A values) {
        DeviceBuffer<A> buffer = upload.apply(values);
        assertThat(buffer.length()).isEqualTo(3);
        assertThat(buffer.read()).isEqualTo(values);
        assertThat(buffer.readAsync().get()).isEqualTo(values);

        DeviceBuffer<A> staged = context.buffer(buffer.type(), 3);
        staged.writeAsync(values);
        assertThat(staged.read()).isEqualTo(values);

        DeviceBuffer<A> mapped = context.buffer(buffer.type(), 3);
        try (HostBuffer<A> host = mapped.map()) {
            host.write(values);
        }
        assertThat(mapped.read()).isEqualTo(values);
    }

    @Test
    void newBufferHoldsZerosEvenInReusedMemory() {
        context.buffer(range(1, 1001)).close();

        assertThat(context.buffer(INT, 1000).read()).containsOnly(0);
    }

    @Test
    void partsOfArraysAreTransferred() {
        DeviceBuffer<int[]> buffer = context.buffer(INT, 3);
        buffer.write(range(0, 10), 4);
        assertThat(buffer.readInto(new int[5], 1)).containsExactly(0, 4, 5, 6, 0);

        DeviceBuffer<boolean[]> flags = context.buffer(BOOLEAN, 2);
        flags.write(new boolean[] {false, true, false}, 1);
        assertThat(flags.readInto(new boolean[4], 2)).containsExactly(false, false, true, false);
    }

    @Test
    void wrongLengthsAreRefusedAndChangeNothing() {
        DeviceBuffer<int[]> buffer = context.buffer(range(0, 4));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> buffer.write(new int[5]))
                .withMessage("buffer int[4] has 4 elements, but was given 5");
        assertThatIllegalArgumentException().isThrownBy(() -> buffer.readInto(new int[3]));
        assertThatIllegalArgumentException().isThrownBy(() -> buffer.writeAsync(new int[3]));
        assertThatIllegalArgumentException().isThrownBy(() -> buffer.copyTo(context.buffer(INT, 5)));
        assertThatIllegalArgumentException().isThrownBy(() -> context.buffer(INT, -1));
        assertThatIllegalArgumentException().isThrownBy(() -> context.buffer(INT, Long.MAX_VALUE));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> buffer.write(new int[5], 2));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> buffer.slice(3, 2));
        assertThatThrownBy(() -> context.buffer(BYTE, 1L << 50)).hasMessageContaining("CL_DEVICE_MAX_MEM_ALLOC_SIZE");
        assertThat(buffer.read()).containsExactly(0, 1, 2, 3);
    }

    @Test
    void emptyInputNeedsNoSpecialCase() {
        DeviceBuffer<float[]> empty = context.buffer(new float[0]);

        context.build(SAXPY).kernel("saxpy").over(0).submit(2f, empty, empty).await();
        empty.write(new float[0]);

        assertThat(empty.read()).isEmpty();
        assertThat(empty.readAsync().get()).isEmpty();
        try (HostBuffer<float[]> host = empty.map()) {
            assertThat(host.floats().remaining()).isZero();
        }
    }

    @Test
    void slicesOfSlicesAgreeWithAnArray() {
        Random random = new Random(7);
        int step = context.device().sliceAlignmentBytes() / Integer.BYTES;
        int[] model = range(0, 16 * step);
        DeviceBuffer<int[]> buffer = context.buffer(model);
        for (int round = 0; round < 200; round++) {
            DeviceBuffer<int[]> slice = buffer;
            int from = 0;
            for (int depth = random.nextInt(1, 4); depth > 0; depth--) {
                int start = random.nextInt((int) slice.length() / 2 + 1);
                if (random.nextBoolean()) {
                    start = Math.max(0, start - (from + start) % step); // aligned
                }
                slice = slice.slice(start, random.nextLong(slice.length() - start + 1));
                from += start;
            }
            int to = from + (int) slice.length();
            assertThat(slice.read()).isEqualTo(Arrays.copyOfRange(model, from, to));
            slice.fill(new int[] {-round});
            Arrays.fill(model, from, to, -round);
        }
        assertThat(buffer.read()).isEqualTo(model);
    }

    @Test
    void aSliceIsASubBufferOnlyOnceItsHandleIsWanted() {
        int step = context.device().sliceAlignmentBytes() / Integer.BYTES;
        DeviceBuffer<int[]> buffer = context.buffer(range(0, 3 * step));
        DeviceBuffer<int[]> slice = buffer.slice(step, 2);
        assertThat(slice.read()).containsExactly(step, step + 1);
        assertThat(slice.openHandle()).isEqualTo(buffer.handle());

        cl_mem part = slice.handle();

        assertThat(slice.handle()).isEqualTo(part);
        assertThat(DeviceBuffer.wrap(context, part, INT).read()).containsExactly(step, step + 1);
        assertThat(DeviceBuffer.wrap(context, buffer.slice(0, 2).handle(), INT).length())
                .isEqualTo(2);
        slice.close();
        assertThatIllegalStateException().isThrownBy(slice::handle);
    }

    @Test
    void kernelsTakeAlignedSlicesOnly() {
        int step = context.device().sliceAlignmentBytes() / Integer.BYTES;
        DeviceBuffer<int[]> buffer = context.buffer(INT, 3 * step);
        Launch set = context.build(SET).kernel("set").over(2);

        set.run(buffer.slice(1, 2 * step).slice(step - 1, 2), 9);

        assertThatThrownBy(() -> set.run(buffer.slice(1, 2), 5))
                .isInstanceOf(MisalignedSubBufferOffsetException.class)
                .hasMessageEndingWith("starts at byte 4, but kernels and handles need a multiple of " + 4 * step);
        int[] expected = new int[3 * step];
        Arrays.fill(expected, step, step + 2, 9);
        assertThat(buffer.read()).isEqualTo(expected);
    }

    @Test
    void copiesFillsAndReinterprets() {
        DeviceBuffer<int[]> buffer = context.buffer(INT, 6);
        buffer.fill(new int[] {1, Float.floatToIntBits(2.5f)});
        context.buffer(range(7, 10)).slice(1, 2).copyTo(buffer.slice(3, 2));

        assertThat(buffer.slice(2, 3).read()).containsExactly(1, 8, 9);
        assertThat(buffer.slice(1, 1).viewAs(FLOAT).read()).containsExactly(2.5f);
        assertThatIllegalArgumentException().isThrownBy(() -> buffer.slice(0, 3).viewAs(LONG));
    }

    @Test
    void mappingEndsWithItsScope() {
        DeviceBuffer<int[]> buffer = context.buffer(range(0, 5));
        IntBuffer view;
        try (HostBuffer<int[]> host = buffer.slice(1, 3).map()) {
            view = host.ints();
            view.put(0, view.get(2) * 10);
            assertThatIllegalArgumentException()
                    .isThrownBy(host::floats)
                    .withMessage("the elements are ints, not floats");
        }

        assertThatIndexOutOfBoundsException().isThrownBy(() -> view.get(0));
        assertThat(buffer.read()).containsExactly(0, 30, 2, 3, 4);
    }

    @Test
    void mappingForReadingRefusesWrites() {
        DeviceBuffer<int[]> buffer = context.buffer(range(0, 2));
        try (HostBuffer<int[]> host = buffer.map(HostBuffer.Access.READ)) {
            assertThat(host.read()).containsExactly(0, 1);
            assertThatThrownBy(() -> host.ints().put(1)).isInstanceOf(ReadOnlyBufferException.class);
            assertThatIllegalStateException().isThrownBy(() -> host.write(new int[2]));
        }
        try (HostBuffer<int[]> host = buffer.map(HostBuffer.Access.OVERWRITE)) {
            host.ints().put(5).put(6);
        }
        assertThat(buffer.read()).containsExactly(5, 6);
    }

    @Test
    void pageLockedMemoryIsTransferredWithoutArrays() {
        HostBuffer<float[]> in = context.hostBuffer(FLOAT, 3);
        HostBuffer<float[]> out = context.hostBuffer(FLOAT, 3);
        DeviceBuffer<float[]> buffer = context.buffer(FLOAT, 3);
        in.floats().put(1, 2.5f);

        context.queue().writeAsync(buffer, in);
        context.queue().readIntoAsync(buffer, out).await();

        assertThat(out.read()).containsExactly(0, 2.5f, 0);
    }

    @Test
    void closingHostMemoryDoesNotTakeItFromAPendingTransfer() {
        int[] values = range(0, 1 << 18);
        DeviceBuffer<int[]> buffer = context.buffer(INT, values.length);
        UserEvent gate = gate();
        try (HostBuffer<int[]> host = context.hostBuffer(INT, values.length)) {
            host.write(values);
            context.queue().writeAsync(buffer, host, gate);
        }
        System.gc();
        context.hostBuffer(INT, values.length);
        gate.complete();

        assertThat(buffer.read()).isEqualTo(values);
    }
}
