package org.jocl.safety;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.ramp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.*;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.ochre.testing.TestDevice;
import java.util.List;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("deprecation")
class KernelArgumentTest {
    private static final String SOURCE = """
        // One driver fails to build this with argument info.
        kernel void idle() {}
        kernel void mark(global int *a) { a[0] = 7; }
        kernel void scratch(global int *a, local int *b, local int *c) { b[0] = c[0] = 7; a[0] = b[0]; }
        kernel void objects(global int *a, constant int *b, read_only image2d_t image, sampler_t sampler) {
            a[0] = b[0] + read_imageui(image, sampler, (int2)(0, 0)).x;
        }\
        """;

    @RegisterExtension
    final TestDevice device = new TestDevice();

    private cl_kernel kernel(String name, String options) {
        device.assumeImages();
        cl_program program = device.source(SOURCE);
        if ("linked".equals(options)) {
            clCompileProgram(program, 0, null, "-w", 0, null, null, null, null);
            program = device.own(
                    clLinkProgram(device.context(), 0, null, "", 1, new cl_program[] {program}, null, null, null));
        } else if ("linked with a header".equals(options)) {
            cl_program[] header = {program};
            program = device.source("#include \"lib/kernels.h\"\n");
            clCompileProgram(program, 0, null, "-w", 1, header, new String[] {"lib/kernels.h"}, null, null);
            program = device.own(
                    clLinkProgram(device.context(), 0, null, "", 1, new cl_program[] {program}, null, null, null));
        } else if ("linked to another unit".equals(options)) {
            skipOnStandIn();
            cl_program[] units = {
                compiled("int other(void); kernel void caller(global int* a) { *a = other(); }\n" + SOURCE),
                compiled("int other(void) { return 1; }")
            };
            program = device.own(clLinkProgram(device.context(), 0, null, "", 2, units, null, null, null));
        } else if ("binary".equals(options)) {
            skipOnStandIn();
            clBuildProgram(program, 0, null, "-w", null, null);
            byte[][] binary = {Scene.binaryOf(program)};
            program = device.own(clCreateProgramWithBinary(
                    device.context(), 1, device.ids(), new long[] {binary[0].length}, binary, null, null));
            clBuildProgram(program, 0, null, "-w", null, null);
        } else {
            clBuildProgram(program, 0, null, options, null, null);
        }
        return device.own(clCreateKernel(program, name, null));
    }

    private cl_program compiled(String text) {
        cl_program program = device.source(text);
        clCompileProgram(program, 0, null, "-w", 0, null, null, null, null);
        return program;
    }

    private void skipOnStandIn() {
        assumeFalse(
                device.isStandIn(),
                "Without a signature, the kinds of objects are the driver's to check, and PoCL behind it does not");
    }

    /** Drivers differ in what they tell of a kernel's arguments, depending on how it was built. */
    @ParameterizedTest
    @ValueSource(strings = {"-w", "linked", "binary", "linked with a header", "linked to another unit"})
    void objectArgumentsTakeOnlyLiveHandlesOfTheirKind(String options) {
        cl_kernel kernel = kernel("objects", options);
        cl_mem buffer = device.buffer(4);
        cl_mem image = device.image(1, 1);
        cl_sampler sampler =
                device.own(clCreateSampler(device.context(), false, CL_ADDRESS_NONE, CL_FILTER_NEAREST, null));
        cl_mem released = device.buffer(4);
        clReleaseMemObject(released);
        List<NativePointerObject> right = List.of(buffer, buffer, image, sampler);
        setExceptionsEnabled(false);

        for (int index = 0; index < right.size(); index++) {
            for (NativePointerObject handle : List.of(buffer, image, sampler, released, device.queue())) {
                for (Pointer value : List.of(Pointer.to(handle), Pointer.to(new long[] {handle.getNativePointer()}))) {
                    assertThat(clSetKernelArg(kernel, index, 8, value) == CL_SUCCESS)
                            .as("%s for argument %d", value, index)
                            .isEqualTo(handle.equals(right.get(index)));
                }
            }
            for (Pointer value : List.of(
                    Pointer.to(new long[] {12345}),
                    Pointer.to(direct(ramp(8))),
                    Pointer.to(new float[] {1, 2}),
                    Pointer.to(buffer).withByteOffset(1))) {
                assertThat(clSetKernelArg(kernel, index, 8, value))
                        .as("%s for argument %d", value, index)
                        .isNegative();
            }
        }
        assertThat(device.launch(kernel, 1)).isZero();
        assertThat(clFinish(device.queue())).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"-w", "linked", "binary"})
    void imageAndSamplerCannotBeNull(String options) {
        cl_kernel kernel = kernel("objects", options);
        setExceptionsEnabled(false);

        for (Pointer nothing : new Pointer[] {null, Pointer.to(new cl_mem()), Pointer.to(new long[1])}) {
            assertThat(clSetKernelArg(kernel, 2, 8, nothing)).isNegative();
            assertThat(clSetKernelArg(kernel, 3, 8, nothing)).isNegative();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"-w", "linked", "linked with a header", "linked to another unit"})
    void aKernelWithoutParametersCostsTheOthersNoSignature(String options) {
        cl_kernel kernel = kernel("scratch", options);

        assertThatThrownBy(() -> clSetKernelArg(kernel, 1, 4, Pointer.to(new int[1])))
                .hasMessageContaining("argument 1 (local int* b)");
    }

    @Test
    void valueShorterThanItsStatedSizeIsRefused() {
        cl_kernel kernel = device.kernel("kernel void k(int4 v) {}", "k");

        assertThatThrownBy(() -> clSetKernelArg(kernel, 0, 16, Pointer.to(new int[3])))
                .isInstanceOf(CLException.class);
    }

    @Test
    void launchWithAReleasedBufferIsRefusedUntilItIsReplaced() {
        cl_kernel kernel = kernel("mark", null);
        cl_mem released = device.buffer(4);
        clSetKernelArg(kernel, 0, 8, Pointer.to(released));
        clReleaseMemObject(released);
        cl_mem next = device.buffer(4);

        assertFails(CL_INVALID_KERNEL_ARGS, () -> device.launch(kernel, 1));
        assertFails(CL_INVALID_KERNEL_ARGS, () -> clEnqueueTask(device.queue(), kernel, 0, null, null));
        clSetKernelArg(kernel, 0, 8, Pointer.to(next));
        device.launch(kernel, 1);
        assertThat(device.readInts(next, 1)).containsExactly(7);
    }

    @Test
    void launchWithFreedSvmIsRefused() {
        cl_kernel kernel = kernel("mark", null);
        Pointer svm = device.svm(4);
        clSetKernelArgSVMPointer(kernel, 0, svm);
        clSVMFree(device.context(), svm);

        assertFails(CL_INVALID_KERNEL_ARGS, () -> device.launch(kernel, 1));
    }

    @Test
    void bufferOfAnotherContextIsRefused() {
        cl_kernel kernel = kernel("mark", null);
        cl_mem foreign = device.own(clCreateBuffer(device.newContext(), 0, 4, null, null));

        assertThatThrownBy(() -> {
                    clSetKernelArg(kernel, 0, 8, Pointer.to(foreign));
                    device.launch(kernel, 1);
                })
                .isInstanceOf(CLException.class);
    }

    @Test
    void localArgumentsMustFitTheDeviceTogether() {
        cl_kernel kernel = kernel("scratch", null);
        cl_mem out = device.buffer(4);
        long limit = device.number(CL_DEVICE_LOCAL_MEM_SIZE);
        clSetKernelArg(kernel, 0, 8, Pointer.to(out));

        for (long size : new long[] {limit / 2 + 4, 64 * limit, Long.MIN_VALUE}) {
            assertThatThrownBy(() -> {
                        clSetKernelArg(kernel, 1, size, null);
                        clSetKernelArg(kernel, 2, size, null);
                        device.launch(kernel, 1);
                    })
                    .isInstanceOf(CLException.class);
        }
        // A driver may take a few bytes for itself.
        clSetKernelArg(kernel, 1, limit / 2, null);
        clSetKernelArg(kernel, 2, limit / 2 - 64, null);
        device.launch(kernel, 1);
        assertThat(device.readInts(out, 1)).containsExactly(7);
    }
}
