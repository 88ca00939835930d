package org.jocl.compat;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.Checks.ramp;
import static dev.ochre.testing.TestDevice.image2d;
import static dev.ochre.testing.TestDevice.number;
import static dev.ochre.testing.TestDevice.rgba8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.*;

import dev.ochre.testing.FakeDriver;
import dev.ochre.testing.TestDevice;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jocl.*;
import org.junit.jupiter.api.Test;

/** A function that is newer than the platform or the library works if an older one can do its job. */
class OlderPlatformTest {
    private static final String OLD_PLATFORM = "on OpenCL 1.2";

    @Test
    void onThisDevice() {
        try (TestDevice device = TestDevice.open()) {
            createWithProperties(device);
        }
    }

    @Test
    void onAnOlderPlatform() {
        FakeDriver.fork(StandIns.class).run(OLD_PLATFORM).succeeded();
    }

    @Test
    void withAnOlderLibrary() {
        FakeDriver.forkWithOpenCl12(StandIns.class).run().succeeded();
    }

    @Test
    void whereBothAreOlderAsOnMacOsTheRestAreUnsupported() {
        FakeDriver.forkWithOpenCl12(StandIns.class)
                .run(OLD_PLATFORM, "and the rest")
                .succeeded();
    }

    static final class StandIns {
        public static void main(String[] arguments) {
            FakeDriver.connect();
            if (arguments.length > 0) {
                FakeDriver.pretend(CL_PLATFORM_VERSION, "OpenCL 1.2 \0".getBytes(StandardCharsets.UTF_8));
            }
            try (TestDevice device = TestDevice.open()) {
                createWithProperties(device);
                refuseWhatOlderFunctionsCannotTake(device);
                if (arguments.length > 1) {
                    callTheRest(device);
                }
            }
        }
    }

    private static void createWithProperties(TestDevice device) {
        cl_context context = device.context();
        cl_queue_properties profiling = new cl_queue_properties();
        profiling.addProperty(CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE);
        assertThat(flagsOfQueue(device, null)).isZero();
        assertThat(flagsOfQueue(device, new cl_queue_properties())).isZero();
        assertThat(flagsOfQueue(device, profiling)).isEqualTo(CL_QUEUE_PROFILING_ENABLE);

        cl_mem buffer = device.own(
                clCreateBufferWithProperties(context, null, CL_MEM_COPY_HOST_PTR, 4, Pointer.to(ramp(4)), null));
        assertThat(device.readBytes(buffer, 4)).isEqualTo(ramp(4));

        device.assumeImages();
        cl_mem image = device.own(
                clCreateImageWithProperties(context, new cl_mem_properties(), 0, rgba8(), image2d(3, 2), null, null));
        assertThat(number((s, p, r) -> clGetImageInfo(image, CL_IMAGE_WIDTH, s, p, r)))
                .isEqualTo(3);

        cl_sampler_properties modes = new cl_sampler_properties();
        assertThat(modesOfSampler(device, modes)).containsExactly(1, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);
        modes.addProperty(CL_SAMPLER_NORMALIZED_COORDS, false);
        modes.addProperty(CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR);
        modes.addProperty(CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_NONE);
        assertThat(modesOfSampler(device, modes)).containsExactly(0, CL_ADDRESS_NONE, CL_FILTER_LINEAR);
    }

    private static long flagsOfQueue(TestDevice device, cl_queue_properties properties) {
        cl_command_queue queue =
                device.own(clCreateCommandQueueWithProperties(device.context(), device.id(), properties, null));
        return number((s, p, r) -> clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, s, p, r));
    }

    private static long[] modesOfSampler(TestDevice device, cl_sampler_properties properties) {
        cl_sampler sampler = device.own(clCreateSamplerWithProperties(device.context(), properties, null));
        return new long[] {
            number((s, p, r) -> clGetSamplerInfo(sampler, CL_SAMPLER_NORMALIZED_COORDS, s, p, r)),
            number((s, p, r) -> clGetSamplerInfo(sampler, CL_SAMPLER_ADDRESSING_MODE, s, p, r)),
            number((s, p, r) -> clGetSamplerInfo(sampler, CL_SAMPLER_FILTER_MODE, s, p, r))
        };
    }

    private static void refuseWhatOlderFunctionsCannotTake(TestDevice device) {
        cl_sampler_properties mipmapped = new cl_sampler_properties();
        mipmapped.addProperty(CL_SAMPLER_MIP_FILTER_MODE, CL_FILTER_LINEAR);
        assertFails(CL_INVALID_VALUE, () -> modesOfSampler(device, mipmapped))
                .hasMessageEndingWith("needs a newer OpenCL");

        cl_sampler_properties twice = new cl_sampler_properties();
        twice.addProperty(CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR);
        twice.addProperty(CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST);
        assertFails(CL_INVALID_VALUE, () -> modesOfSampler(device, twice)).hasMessageEndingWith("twice");
    }

    private static void callTheRest(TestDevice device) {
        cl_context context = device.context();
        cl_command_queue queue = device.queue();
        cl_kernel kernel = device.kernel("kernel void k(global int* a) {}", "k");
        Pointer host = Pointer.to(new long[1]);
        Map<String, ThrowingCallable> calls = Map.of(
                "clSVMAlloc", () -> clSVMAlloc(context, CL_MEM_READ_WRITE, 8, 0),
                "clCreatePipe", () -> clCreatePipe(context, 0, 4, 4, null, null),
                "clEnqueueSVMMemcpy", () -> clEnqueueSVMMemcpy(queue, true, host, host, 0, 0, null, null),
                "clEnqueueSVMMap", () -> clEnqueueSVMMap(queue, true, CL_MAP_READ, host, 8, 0, null, null),
                "clSetKernelArgSVMPointer", () -> clSetKernelArgSVMPointer(kernel, 0, null),
                "clSetKernelExecInfo", () -> clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, 0, null),
                "clCloneKernel", () -> clCloneKernel(kernel, null));
        for (boolean exceptions : new boolean[] {false, true}) {
            setExceptionsEnabled(exceptions);
            calls.forEach((function, call) -> assertThatThrownBy(call)
                    .isInstanceOf(UnsupportedOperationException.class)
                    .hasMessage("The function " + function + " is not supported"));
        }
    }
}
