package org.jocl.compat;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.ramp;
import static dev.ochre.testing.Checks.xyz;
import static dev.ochre.testing.TestDevice.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls that the specification allows, though they look like mistakes. */
class ValidCallsTest {
    private static final String STORE = "kernel void store(global int* a) { a[0] = 7; }";
    private static final String CALLS_MISSING = "int missing(void); kernel void k(global int* a) { a[0] = missing(); }";

    @RegisterExtension
    final TestDevice device = new TestDevice();

    private cl_kernel store(cl_mem target) {
        cl_kernel kernel = device.kernel(STORE, "store");
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(target));
        return kernel;
    }

    private cl_program compiled(String source) {
        cl_program program = device.source(source);
        clCompileProgram(program, 0, null, null, 0, null, null, null, null);
        return program;
    }

    private cl_program link(cl_program input, int[] status) {
        return clLinkProgram(device.context(), 0, null, null, 1, new cl_program[] {input}, null, null, status);
    }

    @Test
    void aProgramWithoutKernelsListsNone() {
        cl_program program = device.program("int one(void) { return 1; }");

        assertThat(number((size, value, returned) ->
                        clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, size, value, returned)))
                .isZero();
        assertThat(TestDevice.text((size, value, returned) ->
                        clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, value, returned)))
                .isEmpty();
    }

    @Test
    void aNativeKernelsListMayHaveNullElements() {
        device.assume(device.hasNativeKernels(), "native kernels");
        CompletableFuture<Object> seen = new CompletableFuture<>();
        cl_mem[] buffers = {null, device.buffer(4)};

        clEnqueueNativeKernel(device.queue(), seen::complete, "ran", 8, 2, buffers, new Pointer[2], 0, null, null);

        assertThat(seen).isCompletedWithValue("ran");
    }

    @Test
    void aNativeKernelMayWaitForAUserEventOfItsOwnThread() {
        device.assume(device.hasNativeKernels(), "native kernels");
        CompletableFuture<Object> seen = new CompletableFuture<>();
        cl_event[] gate = {device.userEvent()};

        clEnqueueNativeKernel(device.queue(), seen::complete, "ran", 8, 0, null, null, 1, gate, null);
        assertThat(seen).isNotDone();
        clSetUserEventStatus(gate[0], CL_COMPLETE);
        clFinish(device.queue());

        assertThat(seen).isCompletedWithValue("ran");
    }

    @Test
    void nullGlobalSizeIsAnEmptyLaunchFromOpenCl21() {
        cl_mem data = device.buffer(4);
        cl_kernel kernel = store(data);
        cl_event done = device.own(new cl_event());
        Runnable launch = () -> clEnqueueNDRangeKernel(device.queue(), kernel, 2, null, null, null, 0, null, done);

        if (device.hasVersion(2, 1)) {
            launch.run();
            assertThat(clWaitForEvents(1, new cl_event[] {done})).isZero();
        } else {
            assertFails(CL_INVALID_GLOBAL_WORK_SIZE, launch::run);
        }
        assertThat(device.readInts(data, 1)).containsExactly(0);
    }

    @Test
    void localMemoryMayBeEmptyFromOpenCl31() {
        cl_kernel kernel = device.kernel("kernel void k(global int* a, local int* unused) { a[0] = 7; }", "k");
        cl_mem data = device.buffer(4);
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(data));

        if (device.hasVersion(3, 1)) {
            clSetKernelArg(kernel, 1, 0, null);
            device.launch(kernel, 1);
            assertThat(device.readInts(data, 1)).containsExactly(7);
        } else {
            assertFails(CL_INVALID_ARG_SIZE, () -> clSetKernelArg(kernel, 1, 0, null))
                    .hasMessageEndingWith("argument 1 (local int* unused) was given an arg_size of 0");
        }
    }

    @Test
    void failedLinkGivesItsProgramUnlessItThrows() {
        device.skipOnDefect("Portable Computing Language", "gives no program for a failed link");
        device.skipOnDefect("NVIDIA", "gives no program for a failed link");
        device.skipOnDefect("Oclgrind", "links a call of a missing function");
        cl_program input = compiled(CALLS_MISSING);
        int[] status = new int[1];
        setExceptionsEnabled(false);

        cl_program linked = link(input, status);

        assertThat(device.own(linked)).isNotNull();
        assertThat(status).containsExactly(CL_LINK_PROGRAM_FAILURE);
        assertThat(getLastFailure().getStatus()).isEqualTo(CL_LINK_PROGRAM_FAILURE);
        assertThat(TestDevice.text((size, value, returned) ->
                        clGetProgramBuildInfo(linked, device.id(), CL_PROGRAM_BUILD_LOG, size, value, returned)))
                .contains("missing");

        setExceptionsEnabled(true);
        long programs = LiveObjects.snapshot().count(cl_program.class);
        assertFails(CL_LINK_PROGRAM_FAILURE, () -> link(input, null));
        assertThat(LiveObjects.snapshot().count(cl_program.class)).isLessThanOrEqualTo(programs);
    }

    @Test
    void compiledObjectIsLinkedFromItsBinary() {
        cl_program original = compiled(STORE);
        long[] size = {number((s, p, r) -> clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, s, p, r))};
        byte[][] binary = {new byte[(int) size[0]]};
        clGetProgramInfo(original, CL_PROGRAM_BINARIES, Sizeof.POINTER, Pointer.to(Pointer.to(binary[0])), null);
        cl_program loaded =
                device.own(clCreateProgramWithBinary(device.context(), 1, device.ids(), size, binary, null, null));

        assertThat(device.own(clCreateKernel(device.own(link(loaded, null)), "store", null)))
                .isNotNull();
    }

    @Test
    void sourceLengthMayCountTheFinalNul() {
        String[] strings = {"// größe\n", STORE};
        long[] lengths = Arrays.stream(strings)
                .mapToLong(text -> text.getBytes(StandardCharsets.UTF_8).length + 1)
                .toArray();

        cl_program program = device.own(clCreateProgramWithSource(device.context(), 2, strings, lengths, null));

        assertThat(TestDevice.text((s, p, r) -> clGetProgramInfo(program, CL_PROGRAM_SOURCE, s, p, r)))
                .isEqualTo(strings[0] + strings[1]);
        lengths[1]++;
        assertFails(CL_INVALID_VALUE, () -> clCreateProgramWithSource(device.context(), 2, strings, lengths, null));
    }

    @ParameterizedTest
    @ValueSource(strings = {"queue_t", "lane"})
    void deviceQueueIsAnArgumentWhateverItsTypeIsCalled(String type) {
        device.assume(
                device.hasVersion(2, 0) && device.number(CL_DEVICE_MAX_ON_DEVICE_QUEUES) != 0, "device-side queues");
        cl_queue_properties properties = new cl_queue_properties();
        properties.addProperty(CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        cl_command_queue onDevice =
                device.own(clCreateCommandQueueWithProperties(device.context(), device.id(), properties, null));
        String source = "typedef queue_t lane; kernel void k(global int* a, %s q) { a[0] = 7; }".formatted(type);
        cl_program program = device.source(source);
        clBuildProgram(program, 0, null, "-cl-std=CL2.0", null, null);
        cl_kernel kernel = device.own(clCreateKernel(program, "k", null));
        cl_mem data = device.buffer(4);

        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(data));
        clSetKernelArg(kernel, 1, Sizeof.cl_command_queue, Pointer.to(onDevice));
        device.launch(kernel, 1);

        assertThat(device.readInts(data, 1)).containsExactly(7);
    }

    private void assumeSystemSvm() {
        device.assume(
                device.hasSvm() && (device.number(CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) != 0,
                "system SVM");
    }

    @Test
    void systemPointerMayBeListedForAKernel() {
        assumeSystemSvm();
        device.skipOnDefect("Intel", "refuses a system pointer in CL_KERNEL_EXEC_INFO_SVM_PTRS");
        ByteBuffer memory = direct(4);
        Pointer address = Pointer.to(Pointer.to(memory));
        cl_kernel kernel = device.kernel("kernel void k(ulong at) { *(global int*) at = 7; }", "k");

        clSetKernelArg(kernel, 0, Sizeof.cl_ulong, address);
        clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, Sizeof.POINTER, address);
        device.launch(kernel, 1);
        clFinish(device.queue());

        assertThat(memory.getInt(0)).isEqualTo(7);
    }

    @Test
    void systemPointerMayBeFreedByACallback() {
        assumeSystemSvm();
        Pointer[] pointers = {Pointer.to(direct(ramp(4))), device.svm(4)};
        CompletableFuture<Pointer[]> given = new CompletableFuture<>();

        assertFails(CL_INVALID_VALUE, () -> clEnqueueSVMFree(device.queue(), 2, pointers, null, null, 0, null, null));
        clEnqueueSVMFree(
                device.queue(), 2, pointers, (queue, count, freed, data) -> given.complete(freed), null, 0, null, null);
        clFinish(device.queue());

        Await.until("the callback runs", given::isDone);
        assertThat(given.join()).containsExactly(pointers);
    }

    @Test
    void listedBlockThatTheKernelNeverTouchesMayBeFreed() {
        Pointer block = device.svm(64);
        cl_mem data = device.buffer(4);
        cl_kernel kernel = store(data);
        clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, Sizeof.POINTER, Pointer.to(block));

        clSVMFree(device.context(), block);

        if (device.driver().startsWith("NVIDIA")) {
            // It would crash.
            assertFails(CL_INVALID_KERNEL_ARGS, () -> device.launch(kernel, 1));
        } else {
            device.launch(kernel, 1);
            assertThat(device.readInts(data, 1)).containsExactly(7);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"in order", "out of order", "recorded"})
    @SuppressWarnings("deprecation")
    void rectangleIsCopiedBetweenSubBuffersWithDifferentPitches(String way) {
        int half = (int) device.number(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / Byte.SIZE;
        cl_mem parent = device.buffer(ramp(2 * half));
        cl_mem from = device.own(
                clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, new cl_buffer_region(0, half), null));
        cl_mem to = device.own(
                clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, new cl_buffer_region(half, half), null));
        byte[] expected = ramp(2 * half);
        for (int row = 0; row < 3; row++) {
            System.arraycopy(expected, 1 + 8 * row, expected, half + 4 * (row + 1), 2);
        }
        long[] source = xyz(1, 0, 0);
        long[] target = xyz(0, 1, 0);
        long[] region = xyz(2, 3, 1);
        cl_event done = device.own(new cl_event());

        if (way.equals("recorded")) {
            device.assumeExtension("cl_khr_command_buffer");
            cl_command_buffer_khr commands =
                    device.own(clCreateCommandBufferKHR(1, new cl_command_queue[] {device.queue()}, null, null));
            clCommandCopyBufferRectKHR(
                    commands, null, null, from, to, source, target, region, 8, 0, 4, 0, 0, null, null, null);
            clFinalizeCommandBufferKHR(commands);
            clEnqueueCommandBufferKHR(0, null, commands, 0, null, done);
        } else {
            long order = way.equals("in order") ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
            cl_command_queue queue = device.newQueue(order & device.number(CL_DEVICE_QUEUE_PROPERTIES));
            clEnqueueCopyBufferRect(queue, from, to, source, target, region, 8, 0, 4, 0, 0, null, done);
            assertThat(number((s, p, r) -> clGetEventInfo(done, CL_EVENT_COMMAND_TYPE, s, p, r)))
                    .isEqualTo(CL_COMMAND_COPY_BUFFER_RECT);
        }
        clWaitForEvents(1, new cl_event[] {done});

        assertThat(device.readBytes(parent, 2 * half)).isEqualTo(expected);
    }
}
