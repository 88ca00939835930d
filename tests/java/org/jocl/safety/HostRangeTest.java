package org.jocl.safety;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.Checks.bytes;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.ramp;
import static dev.ochre.testing.Checks.xyz;
import static dev.ochre.testing.TestDevice.image2d;
import static dev.ochre.testing.TestDevice.number;
import static dev.ochre.testing.TestDevice.rgba8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each function that touches host memory takes exactly the bytes that it needs, and refuses one fewer. */
@SuppressWarnings("deprecation")
class HostRangeTest {
    private static final long[] ZERO = xyz(0, 0, 0);

    @RegisterExtension
    final TestDevice device = new TestDevice();

    private record Use(String name, int bytes, boolean writesHost, int status, BiConsumer<TestDevice, Pointer> call) {
        @Override
        public String toString() {
            return name;
        }
    }

    private static Use source(String name, int bytes, BiConsumer<TestDevice, Pointer> call) {
        return new Use(name, bytes, false, name.startsWith("create") ? CL_INVALID_HOST_PTR : CL_INVALID_VALUE, call);
    }

    private static Use target(String name, int bytes, BiConsumer<TestDevice, Pointer> call) {
        return new Use(name, bytes, true, CL_INVALID_VALUE, call);
    }

    static Stream<Use> uses() {
        long[] origin = xyz(1, 1, 1);
        long[] box = xyz(2, 2, 2);
        cl_image_format[] format = {rgba8()};
        return Stream.of(
                target(
                        "read",
                        64,
                        (d, p) -> clEnqueueReadBuffer(d.queue(), d.buffer(ramp(64)), true, 0, 64, p, 0, null, null)),
                source(
                        "write",
                        64,
                        (d, p) -> clEnqueueWriteBuffer(d.queue(), d.buffer(64), true, 0, 64, p, 0, null, null)),
                target(
                        "read rectangle",
                        73,
                        (d, p) -> clEnqueueReadBufferRect(
                                d.queue(), d.buffer(ramp(8)), true, ZERO, origin, box, 0, 0, 5, 30, p, 0, null, null)),
                source(
                        "write rectangle",
                        73,
                        (d, p) -> clEnqueueWriteBufferRect(
                                d.queue(), d.buffer(8), true, ZERO, origin, box, 0, 0, 5, 30, p, 0, null, null)),
                target(
                        "read image",
                        48,
                        (d, p) -> clEnqueueReadImage(
                                d.queue(), d.image(4, 4), true, ZERO, xyz(2, 3, 1), 20, 0, p, 0, null, null)),
                source(
                        "write image",
                        24,
                        (d, p) -> clEnqueueWriteImage(
                                d.queue(), d.image(4, 4), true, ZERO, xyz(2, 3, 1), 0, 0, p, 0, null, null)),
                source("fill", 16, (d, p) -> clEnqueueFillBuffer(d.queue(), d.buffer(64), p, 16, 0, 64, 0, null, null)),
                source(
                        "fill image",
                        16,
                        (d, p) -> clEnqueueFillImage(d.queue(), d.image(1, 1), p, ZERO, xyz(1, 1, 1), 0, null, null)),
                source("fill SVM", 16, (d, p) -> clEnqueueSVMMemFill(d.queue(), d.svm(64), p, 16, 64, 0, null, null)),
                source(
                        "copy to SVM",
                        64,
                        (d, p) -> clEnqueueSVMMemcpy(d.queue(), true, d.svm(64), p, 64, 0, null, null)),
                target(
                        "copy from SVM",
                        64,
                        (d, p) -> clEnqueueSVMMemcpy(d.queue(), true, p, d.svm(64), 64, 0, null, null)),
                // The answer's other four bytes are zero, and need not fit.
                target(
                        "query",
                        4,
                        (d, p) -> clGetMemObjectInfo(
                                d.own(clCreateBuffer(d.context(), 0, 1 << 24, null, null)),
                                CL_MEM_SIZE,
                                4096,
                                p,
                                null)),
                source(
                        "create buffer",
                        64,
                        (d, p) -> d.own(clCreateBuffer(d.context(), CL_MEM_COPY_HOST_PTR, 64, p, null))),
                source(
                        "create over host",
                        64,
                        (d, p) -> d.own(clCreateBuffer(d.context(), CL_MEM_USE_HOST_PTR, 64, p, null))),
                source(
                        "create image",
                        48,
                        (d, p) -> d.own(
                                clCreateImage(d.context(), CL_MEM_COPY_HOST_PTR, rgba8(), image2d(4, 3), p, null))),
                source(
                        "create 2D",
                        60,
                        (d, p) -> d.own(clCreateImage2D(d.context(), CL_MEM_USE_HOST_PTR, format, 4, 3, 20, p, null))),
                source(
                        "create 3D",
                        32,
                        (d, p) -> d.own(
                                clCreateImage3D(d.context(), CL_MEM_COPY_HOST_PTR, format, 2, 2, 2, 0, 0, p, null))));
    }

    /** An assumption that fails inside the call would pass for the wrong exception. */
    private void assumeSupported(Use use) {
        if (use.name.contains("SVM")) {
            device.assumeSvm();
        }
    }

    static Stream<Use> targets() {
        return uses().filter(Use::writesHost);
    }

    @ParameterizedTest
    @MethodSource("uses")
    void exactFitIsAccepted(Use use) {
        ByteBuffer whole = direct(ramp(use.bytes + 16));

        use.call.accept(device, Pointer.to(whole.slice(8, use.bytes)));
        use.call.accept(device, Pointer.to(new byte[use.bytes + 3]).withByteOffset(3));
        clFinish(device.queue());

        assertThat(bytes(whole))
                .startsWith(ramp(8))
                .endsWith(Arrays.copyOfRange(ramp(use.bytes + 16), use.bytes + 8, use.bytes + 16));
    }

    @ParameterizedTest
    @MethodSource("uses")
    void oneByteShortIsRefusedAndNothingIsWritten(Use use) {
        assumeSupported(use);
        byte[] array = ramp(use.bytes);
        ByteBuffer whole = direct(array);

        for (Pointer pointer : List.of(
                Pointer.to(whole.slice(0, use.bytes - 1)),
                Pointer.to(array).withByteOffset(1),
                Pointer.to(array).withByteOffset(-use.bytes),
                Pointer.to(whole).withByteOffset(Long.MAX_VALUE))) {
            assertFails(use.status, () -> use.call.accept(device, pointer));
        }

        assertThat(array).isEqualTo(bytes(whole)).isEqualTo(ramp(use.bytes));
        assertThat(device.readBytes(device.buffer(array), 4)).isEqualTo(ramp(4));
    }

    @ParameterizedTest
    @MethodSource("targets")
    void readOnlyBufferIsNeverWritten(Use use) {
        assumeSupported(use);
        ByteBuffer memory = direct(ramp(use.bytes));

        assertFails(CL_INVALID_VALUE, () -> use.call.accept(device, Pointer.to(memory.asReadOnlyBuffer())));
        assertThat(bytes(memory)).isEqualTo(ramp(use.bytes));
    }

    @Test
    void largeReadIntoATinyArraySaysBothSizes() {
        cl_mem large = device.own(clCreateBuffer(device.context(), 0, 64 << 20, null, null));

        assertFails(
                        CL_INVALID_VALUE,
                        () -> clEnqueueReadBuffer(
                                device.queue(), large, true, 0, 64 << 20, Pointer.to(new int[4]), 0, null, null))
                .hasMessageContainingAll("16 bytes", "67108864");
    }

    @Test
    void programBinaryNeedsRoom() {
        cl_program program = device.program("kernel void k() {}");
        byte[] small = new byte[16];

        assertFails(
                CL_INVALID_VALUE,
                () -> clGetProgramInfo(program, CL_PROGRAM_BINARIES, 8, Pointer.to(Pointer.to(small)), null));
        assertFails(
                CL_INVALID_VALUE,
                () -> clGetProgramInfo(program, CL_PROGRAM_BINARIES, 8, Pointer.to(new long[] {12345}), null));
        assertThat(small).containsOnly(0);
    }

    @Test
    void nestedPointerKeepsItsOffsetAndFollowsItsArray() {
        cl_program program = device.program("kernel void k() {}");
        int size = (int) number((s, p, r) -> clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, s, p, r));
        byte[] array = new byte[size + 8];
        Pointer inner = Pointer.to(array).withByteOffset(8);
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, 8, Pointer.to(inner), null);
        assertThat(array).startsWith(new byte[8]);
        assertThat(array[8]).isNotZero();
        System.gc();

        clEnqueueReadBuffer(device.queue(), device.buffer(ramp(4)), true, 0, 4, inner, 0, null, null);

        assertThat(array).startsWith(0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3);
    }

    @Test
    void negativeSubBufferOriginIsRefused() {
        cl_mem buffer = device.buffer(4096);

        assertFails(
                CL_INVALID_VALUE,
                () -> clCreateSubBuffer(
                        buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, new cl_buffer_region(-1024, 2048), null));
        assertFails(
                CL_INVALID_VALUE,
                () -> clCreateSubBuffer(
                        buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, Pointer.to(new long[] {-1024, 2048}), null));
    }

    @Test
    void offsetsThatWrapAroundAreRefused() {
        cl_command_queue queue = device.queue();
        cl_mem buffer = device.buffer(64);
        cl_mem other = device.buffer(64);
        cl_mem image = device.image(4, 4);
        Pointer host = Pointer.to(new byte[64]);
        long[] before = xyz(-4, 0, 0);
        long[] row = xyz(8, 1, 1);
        List<ThrowingCallable> calls = List.of(
                () -> clEnqueueReadBuffer(queue, buffer, true, -4, 8, host, 0, null, null),
                () -> clEnqueueWriteBuffer(queue, buffer, true, -4, 8, host, 0, null, null),
                () -> clEnqueueCopyBuffer(queue, buffer, other, 0, -4, 8, 0, null, null),
                () -> clEnqueueFillBuffer(queue, buffer, host, 4, -4, 8, 0, null, null),
                () -> clEnqueueMapBuffer(queue, buffer, true, CL_MAP_READ, -4, 8, 0, null, null, null),
                () -> clEnqueueWriteBufferRect(queue, buffer, true, before, ZERO, row, 0, 0, 0, 0, host, 0, null, null),
                () -> clEnqueueCopyBufferRect(
                        queue, buffer, other, ZERO, xyz(0, 1L << 61, 0), row, 0, 0, 8, 0, 0, null, null),
                () -> clEnqueueWriteImage(queue, image, true, before, row, 0, 0, host, 0, null, null),
                () -> clEnqueueFillImage(queue, image, host, before, row, 0, null, null),
                () -> clEnqueueCopyImageToBuffer(queue, image, buffer, ZERO, xyz(2, 1, 1), -4, 0, null, null),
                () -> clEnqueueCopyBufferToImage(queue, buffer, image, -4, ZERO, xyz(2, 1, 1), 0, null, null));

        assertThat(calls).allSatisfy(call -> assertFails(CL_INVALID_VALUE, call));
    }

    @Test
    void svmRangesAreCheckedAgainstTheAllocation() {
        cl_command_queue queue = device.queue();
        Pointer svm = device.svm(64).withByteOffset(4);
        Pointer host = Pointer.to(new byte[64]);
        List<ThrowingCallable> calls = List.of(
                () -> clEnqueueSVMMemcpy(queue, true, svm, host, 61, 0, null, null),
                () -> clEnqueueSVMMemcpy(queue, true, host, svm, 61, 0, null, null),
                () -> clEnqueueSVMMemFill(queue, svm, host, 1, 61, 0, null, null),
                () -> clEnqueueSVMMap(queue, true, CL_MAP_READ, svm, 61, 0, null, null),
                () -> clEnqueueReadBuffer(queue, device.buffer(64), true, 0, 61, svm, 0, null, null));

        assertThat(calls).allSatisfy(call -> assertFails(CL_INVALID_VALUE, call));
    }
}
