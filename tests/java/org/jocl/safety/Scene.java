package org.jocl.safety;

import static dev.ochre.testing.Checks.bytes;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.ramp;
import static dev.ochre.testing.TestDevice.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jocl.*;
import org.jocl.modern.SpirV;

/** Makes the objects that {@link SampleCalls} passes. All but the program are new on each request. */
@SuppressWarnings("deprecation")
final class Scene implements AutoCloseable {
    static final int SIZE = 64;
    static final String SOURCE = "kernel void sample(global int *a, int b) { if (a) a[0] = b; }";
    private static final byte GUARD = 0x5A;
    private static final int GUARD_SIZE = 256;

    private static cl_context otherContext;
    private static cl_context releasedContext;

    final TestDevice device;
    private final List<ByteBuffer> guarded = new ArrayList<>();
    private final cl_command_queue profiled;
    private cl_program program;

    Scene() {
        this(TestDevice.open());
    }

    /** Takes over the device. */
    Scene(TestDevice device) {
        this.device = device;
        profiled = device.newQueue(CL_QUEUE_PROFILING_ENABLE);
    }

    /** A context that is no scene's. There is one for the JVM, so it must not be released. */
    cl_context otherContext() {
        if (otherContext == null) {
            otherContext = clCreateContext(null, 1, device.ids(), null, null, null);
        }
        return otherContext;
    }

    cl_context releasedContext() {
        if (releasedContext == null) {
            releasedContext = clCreateContext(null, 1, device.ids(), null, null, null);
            clReleaseContext(releasedContext);
        }
        return releasedContext;
    }

    cl_mem buffer() {
        return device.buffer(SIZE);
    }

    /** An image of {@link #SIZE} bytes. */
    cl_mem image() {
        return device.image(4, 4);
    }

    cl_mem pipe() {
        device.assume(device.hasPipes(), "pipes");
        return device.own(clCreatePipe(device.context(), 0, 4, 4, null, null));
    }

    cl_sampler sampler() {
        device.assumeImages();
        return device.own(clCreateSampler(device.context(), false, CL_ADDRESS_NONE, CL_FILTER_NEAREST, null));
    }

    cl_program source() {
        return device.source(SOURCE);
    }

    cl_program compiled() {
        cl_program compiled = source();
        clCompileProgram(compiled, 0, null, null, 0, null, null, null, null);
        return compiled;
    }

    cl_program program() {
        if (program == null) {
            program = source();
            clBuildProgram(program, 0, null, "-cl-kernel-arg-info", null, null);
        }
        return program;
    }

    byte[] binary() {
        return binaryOf(program());
    }

    static byte[] binaryOf(cl_program built) {
        byte[] binary = new byte[(int) number((s, p, r) -> clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, s, p, r))];
        clGetProgramInfo(built, CL_PROGRAM_BINARIES, Sizeof.POINTER, Pointer.to(Pointer.to(binary)), null);
        return binary;
    }

    /** A kernel that is ready to launch. */
    cl_kernel kernel() {
        cl_kernel kernel = device.own(clCreateKernel(program(), "sample", null));
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(buffer()));
        clSetKernelArg(kernel, 1, 4, Pointer.to(new int[1]));
        return kernel;
    }

    cl_event finishedEvent() {
        cl_event event = device.own(new cl_event());
        clEnqueueMarkerWithWaitList(profiled, 0, null, event);
        clFinish(profiled);
        return event;
    }

    Pointer svm() {
        return device.svm(SIZE);
    }

    Pointer usm() {
        device.assumeExtension("cl_intel_unified_shared_memory");
        Pointer memory = clHostMemAllocINTEL(device.context(), null, SIZE, 0, null);
        device.afterwards(() -> clMemFreeINTEL(device.context(), memory));
        return memory;
    }

    byte[] il() {
        device.assume(
                device.hasVersion(2, 1) && !device.text(CL_DEVICE_IL_VERSION).isBlank(), "SPIR-V");
        return SpirV.scale();
    }

    cl_command_buffer_khr commandBuffer() {
        device.assumeExtension("cl_khr_command_buffer");
        return device.own(clCreateCommandBufferKHR(1, new cl_command_queue[] {device.queue()}, null, null));
    }

    static cl_semaphore_properties_khr binarySemaphore() {
        cl_semaphore_properties_khr properties = new cl_semaphore_properties_khr();
        properties.addProperty(CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR);
        return properties;
    }

    cl_semaphore_khr semaphore() {
        device.assumeExtension("cl_khr_semaphore");
        return device.own(clCreateSemaphoreWithPropertiesKHR(device.context(), binarySemaphore(), null));
    }

    Pointer mappedSvm() {
        Pointer memory = svm();
        clEnqueueSVMMap(device.queue(), true, CL_MAP_READ, memory, SIZE, 0, null, null);
        return memory;
    }

    /** Zeroed direct memory between two runs of guard bytes. */
    ByteBuffer guarded(int size) {
        byte[] contents = new byte[size + 2 * GUARD_SIZE];
        Arrays.fill(contents, GUARD);
        Arrays.fill(contents, GUARD_SIZE, GUARD_SIZE + size, (byte) 0);
        ByteBuffer whole = direct(contents);
        guarded.add(whole);
        return whole.slice(GUARD_SIZE, size);
    }

    Pointer host() {
        return Pointer.to(guarded(SIZE));
    }

    /** Checks that the queue still works and that no guard byte has changed. */
    void verify() {
        assertThat(device.readBytes(device.buffer(ramp(4)), 4)).isEqualTo(ramp(4));
        byte[] guard = new byte[GUARD_SIZE];
        Arrays.fill(guard, GUARD);
        for (ByteBuffer whole : guarded) {
            assertThat(bytes(whole)).as("guard bytes").startsWith(guard).endsWith(guard);
        }
        guarded.clear();
    }

    @Override
    public void close() {
        device.close();
    }
}
