package dev.ochre;

import static dev.ochre.ElementType.BYTE;
import static dev.ochre.ElementType.DOUBLE;
import static dev.ochre.ElementType.FLOAT;
import static dev.ochre.ElementType.INT;
import static dev.ochre.ElementType.LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.jocl.CL.CL_INVALID_VALUE;
import static org.jocl.CL.clFinish;

import dev.ochre.error.BuildProgramFailureException;
import dev.ochre.error.InvalidKernelArgsException;
import dev.ochre.error.InvalidKernelNameException;
import dev.ochre.testing.FakeDriver;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.jocl.CL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KernelTest extends WithContext {
    private static final String KINDS = """
        typedef struct { int count; float scale; } Settings;
        kernel void integers(global long* out, char c, uchar uc, short s, ushort us, int i, uint ui, long l, ulong ul) {
            out[0] = c; out[1] = uc; out[2] = s; out[3] = us; out[4] = i; out[5] = ui; out[6] = l; out[7] = ul;
        }
        kernel void values(global float* out, float3 v, char2 c, Settings settings, constant float* optional) {
            vstore3(v, 0, out);
            out[3] = c.x; out[4] = c.y; out[5] = settings.count * settings.scale; out[6] = optional ? *optional : -1;
        }
        kernel void reverse(global int* data, local int* tile) {
            size_t i = get_local_id(0);
            tile[i] = data[get_global_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            data[get_global_id(0)] = tile[get_local_size(0) - 1 - i];
        }
        kernel void ids(global int* out) {
            int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
            out[(z - 3) * 4 + (y - 2) * 2 + x - 1] = 100 * z + 10 * y + x;
        }
        """;

    @Test
    void runsSaxpy() {
        DeviceBuffer<float[]> x = context.buffer(new float[] {1, 2, 3});
        DeviceBuffer<float[]> y = context.buffer(new float[] {10, 20, 30});

        context.build(SAXPY).kernel("saxpy").over(3).run(2f, x, y);

        assertThat(y.read()).containsExactly(12, 24, 36);
    }

    @Test
    void argumentsAreCheckedAgainstTheSignature() {
        Launch saxpy = context.build(SAXPY).kernel("saxpy").over(1);
        DeviceBuffer<float[]> x = context.buffer(new float[] {1});

        refuses(saxpy, "saxpy: argument 0 (float a) was given a Double", 2.0, x, x);
        refuses(saxpy, "saxpy: argument 0 (float a) was given a Boolean", true, x, x);
        refuses(saxpy, "saxpy: argument 0 (float a) was given null", null, x, x);
        refuses(saxpy, "saxpy: argument 0 (float a) was given a buffer float[1]", x, x, x);
        refuses(saxpy, "saxpy: argument 1 (global float* x) was given a Long", 2f, 12345L, x);
        refuses(saxpy, "saxpy: argument 2 (global float* y) was given a buffer int[1]", 2f, x, context.buffer(INT, 1));
        refuses(
                saxpy,
                "saxpy: argument 1 (global float* x) was given a float[1]; copy it to the device with"
                        + " context.buffer(array)",
                2f,
                new float[1],
                x);
        refuses(saxpy, "saxpy(float a, global float* x, global float* y) takes 3 arguments, but was given 2", 2f, x);

        saxpy.run(2f, x, x);
        assertThat(x.read()).containsExactly(3);
    }

    @Test
    void integersPassByValueOrAsTheirBits() {
        Launch integers = context.build(KINDS).kernel("integers").over(1);
        DeviceBuffer<long[]> out = context.buffer(LONG, 8);

        integers.run(out, -128, 255, -32768, 65535, -5L, 4294967295L, -7, 8);
        assertThat(out.read()).containsExactly(-128, 255, -32768, 65535, -5, 4294967295L, -7, 8);

        integers.run(out, true, (byte) -1, (byte) -2, 'é', (short) -3, -1, Long.MIN_VALUE, -1L);
        assertThat(out.read()).containsExactly(1, 255, -2, 233, -3, 4294967295L, Long.MIN_VALUE, -1);

        Object[] outOfRange = {null, 128, 256, -32769, -1, 1L << 31, 1L << 32, 1f, -1};
        for (int i = 1; i < outOfRange.length; i++) {
            Object[] arguments = {out, 0, 0, 0, 0, 0, 0, 0, 0};
            arguments[i] = outOfRange[i];
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> integers.run(arguments))
                    .withMessageStartingWith("integers: argument " + i);
        }
        refuses(
                integers,
                "integers: argument 2 (uchar uc) was given an Integer of 256, which is out of its range",
                out,
                0,
                256,
                0,
                0,
                0,
                0,
                0,
                0);
    }

    @Test
    void floatWidensToDouble() {
        device.assumeExtension("cl_khr_fp64");
        Kernel sum = context.build("kernel void sum(global double* out, double a, double b) { *out = a + b; }")
                .kernel("sum");
        DeviceBuffer<double[]> out = context.buffer(DOUBLE, 1);

        sum.over(1).run(out, 0.1, 0.5f);

        assertThat(out.read()).containsExactly(0.1 + 0.5);
    }

    @Test
    void vectorsStructsAndNullPointersArrive() {
        Launch values = context.build(KINDS).kernel("values").over(1);
        DeviceBuffer<float[]> out = context.buffer(FLOAT, 7);
        ByteBuffer settings = ByteBuffer.allocate(8)
                .order(ByteOrder.nativeOrder())
                .putInt(3)
                .putFloat(1.5f)
                .flip();

        values.run(out, new float[] {1, -2, 3}, new byte[] {-4, 5}, settings, null);

        assertThat(out.read()).containsExactly(1, -2, 3, -4, 5, 4.5f, -1);
        refuses(
                values,
                "values: argument 1 (float3 v) was given a float[2]",
                out,
                new float[2],
                new byte[2],
                settings,
                null);
    }

    @Test
    void workGroupsShareLocalMemory() {
        Launch reverse = context.build(KINDS).kernel("reverse").over(8).local(4);
        DeviceBuffer<int[]> data = context.buffer(range(0, 8));

        reverse.run(data, LocalMemory.of(INT, 4));

        assertThat(data.read()).containsExactly(3, 2, 1, 0, 7, 6, 5, 4);
        refuses(reverse, "reverse: argument 1 (local int* tile) was given an Integer; use LocalMemory.of", data, 16);
        refuses(
                reverse,
                "reverse: argument 1 (local int* tile) was given a local byte[4]",
                data,
                LocalMemory.of(BYTE, 4));
    }

    @Test
    void rangesHaveThreeDimensionsAndOffsets() {
        DeviceBuffer<int[]> out = context.buffer(INT, 8);

        context.build(KINDS).kernel("ids").over(2, 2, 2).offset(1, 2, 3).run(out);

        assertThat(out.read()).containsExactly(321, 322, 331, 332, 421, 422, 431, 432);
    }

    @Test
    void impossibleRangesAreRefused() {
        Kernel set = context.build(SET).kernel("set");

        assertThatIllegalArgumentException().isThrownBy(() -> set.over(1, 1, 1, 1));
        assertThatIllegalArgumentException().isThrownBy(() -> set.over(-1));
        assertThatIllegalArgumentException().isThrownBy(() -> set.over(4).local(0));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> set.over(4, 4).local(2))
                .withMessage("set: the local size [2] does not have the range's 2 dimensions");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void failuresThrowWhateverTheSwitchSaysAndLeaveItAlone(boolean enabled) {
        CL.setExceptionsEnabled(enabled);
        Program program = context.build(SET);

        assertThatThrownBy(() -> context.build("kernel void broken(")).isInstanceOf(BuildProgramFailureException.class);
        assertThatThrownBy(() -> program.kernel("get")).isInstanceOf(InvalidKernelNameException.class);
        assertThatThrownBy(() -> program.kernel("set").over(1).run()).isInstanceOf(InvalidKernelArgsException.class);

        assertThat(catchThrowable(() -> clFinish(null)) != null).isEqualTo(enabled);
    }

    @Test
    void threadsShareOneKernelWithoutMixingArguments() {
        device.skipOnDefect("Oclgrind", "it is not thread-safe");
        Kernel add = context.build("kernel void add(global int* sum, int value) { *sum += value; }")
                .kernel("add");
        ExecutorService threads = Executors.newFixedThreadPool(8);
        List<CompletableFuture<Integer>> sums = IntStream.rangeClosed(1, 8)
                .mapToObj(value -> CompletableFuture.supplyAsync(
                        () -> {
                            CommandQueue queue = value % 2 == 0 ? context.queue() : context.newQueue();
                            DeviceBuffer<int[]> sum = context.buffer(INT, 1);
                            for (int i = 0; i < 200; i++) {
                                add.over(1).on(queue).run(sum, value);
                            }
                            return queue.readAsync(sum).get()[0];
                        },
                        threads))
                .toList();
        threads.shutdown();

        assertThat(sums).map(WithContext::valueOf).containsExactly(200, 400, 600, 800, 1000, 1200, 1400, 1600);
    }

    @Test
    void onlyChangedArgumentsReachTheDriver() {
        assertThat(FakeDriver.fork(Relaunch.class).run().succeeded().stdout().lines())
                .containsExactly("same: null [1]", "one changed: null [2]");
    }

    /** Arms a failure for the first call of clSetKernelArg that should not be made. */
    static final class Relaunch {
        public static void main(String[] args) {
            FakeDriver.connect();
            try (Context context = Context.create()) {
                Launch set = context.build(SET).kernel("set").over(1);
                DeviceBuffer<int[]> out = context.buffer(INT, 1);
                set.run(out, 1);

                FakeDriver.fail("clSetKernelArg", 1, CL_INVALID_VALUE);
                set.run(out, 1);
                System.out.println("same: " + FakeDriver.heal() + " " + Arrays.toString(out.read()));

                FakeDriver.fail("clSetKernelArg", 2, CL_INVALID_VALUE);
                set.run(out, 2);
                System.out.println("one changed: " + FakeDriver.heal() + " " + Arrays.toString(out.read()));
            }
        }
    }

    private static void refuses(Launch launch, String message, Object... arguments) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> launch.run(arguments))
                .withMessage(message);
    }
}
