package dev.ochre;

import static java.util.concurrent.TimeUnit.MINUTES;

import dev.ochre.testing.Await;
import dev.ochre.testing.TestDevice;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jocl.CL;
import org.jocl.cl_mem;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * A context for each test of the object API. On a GPU, which is slow to make them, it wraps that of {@link TestDevice}.
 * Exceptions are off, so whatever is thrown, this layer threw.
 */
abstract class WithContext {
    static final String SAXPY = """
        kernel void saxpy(float a, global const float* x, global float* y) {
            size_t i = get_global_id(0);
            y[i] += a * x[i];
        }
        """;

    static final String SET = "kernel void set(global int* out, int value) { out[get_global_id(0)] = value; }";

    @RegisterExtension
    final TestDevice device = new TestDevice();

    Context context;

    @BeforeEach
    void openContext() {
        boolean isCpu = device.isCpu();
        CL.setExceptionsEnabled(false);
        context = isCpu ? Context.create(Device.wrap(device.id())) : Context.wrap(device.context());
    }

    @AfterEach
    void closeContext() {
        context.close();
    }

    /** A user event to hold commands back with. */
    UserEvent gate() {
        device.skipWhereGatesHang();
        return context.userEvent();
    }

    cl_mem bufferOfAnotherContext() {
        return device.own(CL.clCreateBuffer(device.newContext(), 0, 4, null, null));
    }

    static int[] range(int from, int to) {
        return IntStream.range(from, to).toArray();
    }

    /** Runs the kernel {@code answer(global int* out)} once. */
    int answerOf(Program program) {
        DeviceBuffer<int[]> out = context.buffer(new int[1]);
        program.kernel("answer").over(1).run(out);
        return out.read()[0];
    }

    /** The timeout only turns a hang into a failure. */
    static <T> T valueOf(CompletableFuture<T> future) {
        return future.orTimeout(2, MINUTES).join();
    }

    static void collectUntil(BooleanSupplier condition) {
        Await.until("what was dropped is released", () -> {
            System.gc();
            return condition.getAsBoolean();
        });
    }
}
