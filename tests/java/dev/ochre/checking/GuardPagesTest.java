package dev.ochre.checking;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.error.StrayReadException;
import dev.ochre.error.StrayWriteException;
import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("faulty")
@EnabledOnOs(value = OS.LINUX, architectures = "amd64")
class GuardPagesTest extends WithChecks {
    @BeforeEach
    void needsKernelsThatWorkOnHostMemory() {
        device.skipOnDefect("Oclgrind", "its memory is its own, and has no guard pages");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void plantedAccessesAtAnyIndexAreReportedExactly(long seed) {
        Random random = new Random(seed);
        Planter planter = new Planter(device);
        for (int round = 0; round < 300; round++) {
            Planter.Type type = Planter.TYPES.get(random.nextInt(Planter.TYPES.size()));
            int length = Planter.length(random, type);
            planter.plant(random.nextBoolean(), type, length, Planter.index(random, length, Integer.MAX_VALUE));
        }
        for (int index : new int[] {Integer.MIN_VALUE, Integer.MAX_VALUE}) {
            planter.plant(true, Planter.TYPES.get(Planter.TYPES.size() - 1), 1, index);
        }
    }

    @Test
    void readOfOneTooManyIsFoundEachTime() {
        cl_mem out = device.buffer(new int[1002]);
        cl_kernel increment = kernel("increment", device.buffer(new int[1001]), out);

        for (int time = 0; time < 10; time++) {
            assertThat(found(StrayReadException.class, () -> device.launch(increment, 1002)))
                    .hasMessage("kernel \"increment\" read element 1001 of argument 0 (global int* in), which has 1001"
                            + " elements");
        }
        assertThat(Arrays.copyOf(device.readInts(out, 1002), 1001)).containsOnly(1);
    }

    @Test
    void readThatComesAfterManySoundOnesIsFound() {
        String source = """
            kernel void blur(global const float* in, global float* out) {
                float sum = 0;
                for (int tap = -4; tap <= 4; tap++) sum += in[clamp((int) get_global_id(0) + tap, 0, 1001)];
                out[get_global_id(0)] = sum;
            }\
            """;
        cl_kernel blur = with(device.kernel(source, "blur"), device.buffer(4004), device.buffer(4004));

        assertThat(found(StrayReadException.class, () -> device.launch(blur, 1001))
                        .getFinding()
                        .index())
                .isEqualTo(1001);
    }

    @Test
    void kernelThatScattersOverManyPagesEnds() {
        String source = "kernel void scatter(global int* out) { out[get_global_id(0) * 2048] = 1; }";
        cl_kernel scatter = with(device.kernel(source, "scatter"), device.buffer(new int[100]));

        assertThat(found(StrayWriteException.class, () -> device.launch(scatter, 70_000))
                        .getFinding()
                        .index())
                .isEqualTo(2048);
        device.launch(scatter, 1);
    }

    @Test
    void jvmStillHandlesItsOwnFaults() {
        cl_kernel poke = kernel("poke", device.buffer(4), 1 << 30);
        CompletableFuture<Long> caught = CompletableFuture.supplyAsync(() ->
                IntStream.range(0, 300_000).filter(GuardPagesTest::failsOnNull).count());

        do {
            found(StrayWriteException.class, () -> device.launch(poke, 1));
            System.gc();
        } while (!caught.isDone());

        assertThat(caught.join()).isEqualTo(300);
        assertThat(depthOfOverflow(0)).isPositive();
    }

    private static boolean failsOnNull(int round) {
        int[] array = round % 1000 == 999 ? null : new int[1];
        try {
            return array.length == 0;
        } catch (NullPointerException expected) {
            return true;
        }
    }

    @SuppressWarnings("InfiniteRecursion") // The overflow is the point.
    private static int depthOfOverflow(int depth) {
        try {
            return depthOfOverflow(depth + 1);
        } catch (StackOverflowError expected) {
            return depth;
        }
    }

    @ParameterizedTest
    @CsvSource({"true, 1700, have run short", "false, 1, ochre.process.guards=false"})
    void withoutGuardPagesThereAreZonesAndANotice(boolean guardsProcess, int buffers, String reason) {
        Fork.Result run = Fork.of(ManyBuffers.class)
                .property("ochre.check", true)
                .property("ochre.process.guards", guardsProcess)
                // Without its guards, Ochre leaves this to the user.
                .environment("CL_DISABLE_STACK_TRACE", 1)
                .run(String.valueOf(buffers))
                .succeeded();

        assertThat(run.stderr()).containsOnlyOnce("has no guard pages").contains(reason);
        assertThat(run.stdout().strip()).isEqualTo(String.valueOf(CL_STRAY_WRITE_OCHRE));
    }

    @Test
    void staleMappingsLeaveRoomForGuardPages() {
        Fork.Result run =
                Fork.of(StaleMappings.class).property("ochre.check", true).run().succeeded();

        assertThat(run.stdout().strip()).isEqualTo(String.valueOf(CL_STRAY_READ_OCHRE));
    }

    static final class StaleMappings {
        private static final ByteBuffer[] VIEWS = new ByteBuffer[1500];

        private StaleMappings() {}

        public static void main(String[] arguments) {
            TestDevice device = TestDevice.open();
            for (int i = 0; i < VIEWS.length; i++) {
                cl_mem buffer = clCreateBuffer(device.context(), CL_MEM_READ_WRITE, 4, null, null);
                VIEWS[i] = clEnqueueMapBuffer(
                        device.queue(), buffer, true, CL_MAP_WRITE_INVALIDATE_REGION, 0, 4, 0, null, null, null);
                clEnqueueUnmapMemObject(device.queue(), buffer, VIEWS[i], 0, null, null);
                clReleaseMemObject(buffer);
            }
            cl_kernel peek = with(device.kernel(KERNELS, "peek"), device.buffer(40), -1, device.buffer(4));
            setExceptionsEnabled(false);
            System.out.println(device.launch(peek, 1));
        }
    }

    static final class ManyBuffers {
        private ManyBuffers() {}

        public static void main(String[] arguments) {
            TestDevice device = TestDevice.open();
            cl_mem[] buffers = IntStream.range(0, Integer.parseInt(arguments[0]))
                    .mapToObj(i -> device.buffer(40))
                    .toArray(cl_mem[]::new);
            setExceptionsEnabled(false);
            System.out.println(device.launch(with(device.kernel(KERNELS, "poke"), buffers[buffers.length - 1], -3), 1));
        }
    }
}
