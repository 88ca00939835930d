package dev.ochre.checking;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.error.KernelFailureException;
import dev.ochre.testing.FakeDriver;
import dev.ochre.testing.TestDevice;
import java.util.List;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.junit.jupiter.api.Test;

/** No driver here fails after the fact without a kernel that does real harm, so the failures are injected. */
class LateFailureTest {
    private static List<String> run(boolean checks) {
        return FakeDriver.fork(Failing.class)
                .property("ochre.check", checks)
                .run()
                .succeeded()
                .stdout()
                .lines()
                .toList();
    }

    @Test
    void failureIsPutDownToTheLaunch() {
        assertThat(run(true))
                .satisfiesExactly(
                        line -> assertThat(line).startsWith("CL_INVALID_COMMAND_QUEUE in clFinish"),
                        line -> assertThat(line)
                                .startsWith("launched: kernel \"second\" failed on the device: clFinish gave"
                                        + " CL_INVALID_COMMAND_QUEUE (-36)"),
                        line -> assertThat(line)
                                .startsWith("launched: kernel \"second\" failed on the device: clEnqueueReadBuffer gave"
                                        + " CL_KERNEL_FAULT_NV (-9999)"),
                        line -> assertThat(line).startsWith("CL_OUT_OF_HOST_MEMORY in clFinish"),
                        line -> assertThat(line)
                                .startsWith("launched: kernel \"first\" failed on the device: clFlush gave"
                                        + " CL_KERNEL_FAULT_NV"));
    }

    @Test
    void withChecksOffTheMessageSuggestsThem() {
        List<String> lines = run(false);

        assertThat(lines.subList(0, 3))
                .allSatisfy(line -> assertThat(line).startsWith("CL_").contains("-Dochre.check=true"));
        assertThat(lines.get(3)).startsWith("CL_OUT_OF_HOST_MEMORY").doesNotContain("ochre.check");
    }

    static final class Failing {
        private Failing() {}

        public static void main(String[] arguments) {
            FakeDriver.connect();
            try (TestDevice device = TestDevice.open()) {
                cl_mem buffer = device.buffer(4);
                var program = device.program(
                        "kernel void first(global int* p) { *p = 1; } kernel void second(global int* p) { *p = 2; }");
                cl_kernel first = device.own(clCreateKernel(program, "first", null));
                cl_kernel second = device.own(clCreateKernel(program, "second", null));
                List.of(first, second).forEach(kernel -> clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(buffer)));

                inject("clFinish", CL_INVALID_COMMAND_QUEUE, () -> clFinish(device.queue()));
                device.launch(first, 1);
                device.launch(second, 1);
                inject("clFinish", CL_INVALID_COMMAND_QUEUE, () -> clFinish(device.queue()));
                inject("clEnqueueReadBuffer", CL_KERNEL_FAULT_NV, () -> device.readInts(buffer, 1));
                inject("clFinish", CL_OUT_OF_HOST_MEMORY, () -> clFinish(device.queue()));
                inject("clFlush", CL_KERNEL_FAULT_NV, () -> device.launch(first, 1));
                clFinish(device.queue());
            }
        }

        private static void inject(String function, int status, Runnable call) {
            FakeDriver.fail(function, 1, status);
            try {
                call.run();
            } catch (CLException failure) {
                boolean hasLaunch = failure instanceof KernelFailureException late
                        && late.getFinding().enqueuedAt().stream()
                                .anyMatch(frame -> frame.getMethodName().equals("launch"));
                System.out.println((hasLaunch ? "launched: " : "") + failure.getMessage());
            }
            FakeDriver.heal();
        }
    }
}
