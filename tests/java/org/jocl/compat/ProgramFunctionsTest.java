package org.jocl.compat;

import static dev.ochre.testing.Checks.bytes;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.xyz;
import static dev.ochre.testing.TestDevice.number;
import static dev.ochre.testing.TestDevice.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("deprecation")
class ProgramFunctionsTest {
    private static final String MARK = "kernel void mark(global int *a) { a[0] = 7; }";

    @RegisterExtension
    final TestDevice device = new TestDevice();

    /** What the program's kernel {@code mark} writes. */
    private int markOf(cl_program program) {
        cl_kernel kernel = device.own(clCreateKernel(program, "mark", null));
        cl_mem out = device.buffer(4);
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(out));
        clEnqueueTask(device.queue(), kernel, 0, null, null);
        return device.readInts(out, 1)[0];
    }

    @Test
    void optionsApplyAndReadBack() {
        cl_program program = device.source("kernel void mark(global int *a) { a[0] = VALUE; }");
        clBuildProgram(program, 1, device.ids(), "-DVALUE=9", null, null);
        clRetainProgram(program);
        clReleaseProgram(program);

        assertThat(markOf(program)).isEqualTo(9);
        assertThat(text((s, p, r) -> clGetProgramBuildInfo(program, device.id(), CL_PROGRAM_BUILD_OPTIONS, s, p, r)))
                .isEqualTo("-DVALUE=9");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void binaryRebuildsTheProgram(boolean intoDirectBuffer) {
        cl_program original = device.program(MARK);
        int size = (int) number((s, p, r) -> clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, s, p, r));
        ByteBuffer binary = intoDirectBuffer ? direct(size) : ByteBuffer.allocate(size);
        clGetProgramInfo(original, CL_PROGRAM_BINARIES, Sizeof.POINTER, Pointer.to(Pointer.to(binary)), null);
        int[] binaryStatus = {9};

        cl_program copy = device.own(clCreateProgramWithBinary(
                device.context(),
                1,
                device.ids(),
                new long[] {size},
                new byte[][] {bytes(binary)},
                binaryStatus,
                null));
        clBuildProgram(copy, 0, null, null, null, null);

        assertThat(markOf(copy)).isEqualTo(7);
    }

    @Test
    void compiledPartsLinkWithAHeader() {
        cl_program[] parts = {
            device.source("#include \"seven.h\"\nkernel void mark(global int *a) { a[0] = seven(); }"),
            device.source("int seven(void) { return 7; }")
        };
        cl_program[] headers = {device.source("int seven(void);")};
        clCompileProgram(parts[0], 0, null, null, 1, headers, new String[] {"seven.h"}, null, null);
        clCompileProgram(parts[1], 0, null, null, 0, null, null, null, null);

        assertThat(markOf(device.own(clLinkProgram(device.context(), 0, null, null, 2, parts, null, null, null))))
                .isEqualTo(7);
    }

    @Test
    void builtInKernelsMakeAProgram() {
        String names = device.text(CL_DEVICE_BUILT_IN_KERNELS);
        device.assume(!names.isEmpty(), "built-in kernels");
        String name = names.split(";", 2)[0];

        cl_program program =
                device.own(clCreateProgramWithBuiltInKernels(device.context(), 1, device.ids(), name, null));

        assertThat(number((s, p, r) -> clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, s, p, r)))
                .isOne();
    }

    @Test
    void allKernelsOfAProgramAreMadeAtOnce() {
        cl_program program = device.program(MARK + "kernel void other() {}");
        cl_kernel first = new cl_kernel();
        cl_kernel[] kernels = {first, null, null};
        int[] count = new int[1];

        clCreateKernelsInProgram(program, 3, kernels, count);

        assertThat(count).containsExactly(2);
        assertThat(kernels[0]).isSameAs(first);
        assertThat(kernels[2]).isNull();
        assertThat(List.of(device.own(kernels[0]), device.own(kernels[1])))
                .map(kernel -> text((s, p, r) -> clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, s, p, r)))
                .containsExactlyInAnyOrder("mark", "other");
    }

    @Test
    void kernelDescribesItself() {
        cl_program program = device.source(MARK);
        clBuildProgram(program, 0, null, "-cl-kernel-arg-info", null, null);
        cl_kernel kernel = device.own(clCreateKernel(program, "mark", null));
        clRetainKernel(kernel);
        clReleaseKernel(kernel);

        assertThat(text((s, p, r) -> clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, s, p, r)))
                .isEqualTo("a");
        assertThat(number(
                        (s, p, r) -> clGetKernelWorkGroupInfo(kernel, device.id(), CL_KERNEL_WORK_GROUP_SIZE, s, p, r)))
                .isPositive();
        assertThat(number((s, p, r) -> clGetKernelWorkGroupInfo(kernel, null, CL_KERNEL_WORK_GROUP_SIZE, s, p, r)))
                .isPositive();
    }

    @Test
    void launchPassesOffsetsAndSizesInEveryDimension() {
        cl_kernel kernel = device.kernel("""
            #define NOTE(d) atomic_max(out + d, \\
                    100 * get_global_offset(d) + 10 * get_global_size(d) + get_local_size(d))
            kernel void shape(global int *out) { NOTE(0); NOTE(1); NOTE(2); }
            """, "shape");
        cl_mem out = device.buffer(12);
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(out));

        clEnqueueNDRangeKernel(device.queue(), kernel, 3, xyz(1, 2, 3), xyz(4, 6, 2), xyz(2, 3, 1), 0, null, null);

        assertThat(device.readInts(out, 3)).containsExactly(142, 263, 321);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-cl-mad-enable", "-cl-kernel-arg-info"})
    void scalarsVectorsAndStructsArePassedByValue(String options) {
        cl_program program = device.source("""
            typedef struct { int values[40]; } Big;
            kernel void sum(global long *out, char c, long l, float3 v, Big big, int2 pair) {
                out[0] = c + l + (long) v.z + big.values[39] + pair.x + pair.y;
            }\
            """);
        clBuildProgram(program, 0, null, options, null, null);
        cl_kernel kernel = device.own(clCreateKernel(program, "sum", null));
        cl_mem out = device.buffer(8);
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(out));
        clSetKernelArg(kernel, 1, 1, Pointer.to(new byte[] {1}));
        clSetKernelArg(kernel, 2, 8, Pointer.to(new long[] {12345}));
        clSetKernelArg(kernel, 3, Sizeof.cl_float3, Pointer.to(new float[] {0, 0, 3, 0}));
        clSetKernelArg(kernel, 4, 160, Pointer.to(IntStream.range(0, 40).toArray()));
        clSetKernelArg(kernel, 5, 8, Pointer.to(new int[] {100, 200}));

        device.launch(kernel, 1);

        assertThat(device.readInts(out, 1)).containsExactly(1 + 12345 + 3 + 39 + 300);
    }
}
