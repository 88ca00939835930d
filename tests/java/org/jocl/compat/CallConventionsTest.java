package org.jocl.compat;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.Checks.bytes;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.ramp;
import static dev.ochre.testing.Checks.xyz;
import static dev.ochre.testing.TestDevice.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.Consumer;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("deprecation")
class CallConventionsTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    @Test
    void nullAndBlankHandlesGiveTheStatusOfTheirKind() {
        assertFails(CL_INVALID_COMMAND_QUEUE, () -> clFinish(null));
        assertFails(CL_INVALID_COMMAND_QUEUE, () -> clFinish(new cl_command_queue()));
        assertFails(CL_INVALID_MEM_OBJECT, () -> clRetainMemObject(new cl_mem()));
        assertFails(CL_INVALID_CONTEXT, () -> clCreateBuffer(null, 0, 4, null, null));
        assertFails(CL_INVALID_PROGRAM, () -> clCreateKernel(new cl_program(), "k", null));
    }

    @Test
    void nullPlatformIsTheDefaultOne() {
        cl_device_id[] found = new cl_device_id[1];
        clGetDeviceIDs(null, CL_DEVICE_TYPE_ALL, 1, found, null);

        assertThat(found).containsExactly(device.id());
        assertThat(device.driver()).startsWith(text((s, p, r) -> clGetPlatformInfo(null, CL_PLATFORM_NAME, s, p, r)));
    }

    @Test
    void surplusOfAnArrayIsIgnored() {
        cl_event done = device.userEvent();
        clSetUserEventStatus(done, CL_COMPLETE);
        int[] status = {9, 9};

        assertThat(clWaitForEvents(1, new cl_event[] {done, null, new cl_event()}))
                .isZero();
        device.own(clCreateProgramWithSource(device.context(), 1, new String[] {"int", null}, null, status));
        assertThat(status).containsExactly(CL_SUCCESS, 9);
    }

    @Test
    void idOutputsFillInPlaceCreateAndLeaveTheRest() {
        int[] count = new int[1];
        clGetPlatformIDs(0, null, count);
        cl_platform_id first = new cl_platform_id();
        cl_platform_id[] platforms = new cl_platform_id[count[0] + 2];
        platforms[0] = first;
        platforms[count[0]] = device.platform();

        clGetPlatformIDs(platforms.length, platforms, null);

        assertThat(platforms[0]).isSameAs(first).isEqualTo(device.platform());
        assertThat(platforms[count[0]]).isSameAs(device.platform());
        assertThat(device.platform().getNativePointer()).isNotZero();
        assertThat(platforms[count[0] + 1]).isNull();
    }

    @Test
    void queryWritesOnlyItsAnswerWhateverSizeIsStated() {
        int[] answer = {-1, -1};
        clGetContextInfo(device.context(), CL_CONTEXT_NUM_DEVICES, 1 << 20, Pointer.to(answer), null);

        assertThat(answer).containsExactly(1, -1);
    }

    @Test
    void handleCanBeReadIntoALongArray() {
        long[] address = new long[1];
        clGetCommandQueueInfo(device.queue(), CL_QUEUE_CONTEXT, 8, Pointer.to(address), null);

        assertThat(address).containsExactly(device.context().getNativePointer());
    }

    @Test
    void eventMayAppearInItsOwnWaitList() {
        cl_event event = new cl_event();
        clEnqueueMarkerWithWaitList(device.queue(), 0, null, event);
        long first = event.getNativePointer();

        clEnqueueMarkerWithWaitList(device.queue(), 1, new cl_event[] {event}, event);

        assertThat(event.getNativePointer()).isNotIn(0L, first);
        assertThat(clWaitForEvents(1, new cl_event[] {device.own(event)})).isZero();
    }

    @Test
    void failedEnqueueBlanksTheEvent() {
        cl_event event = new cl_event();
        clEnqueueMarkerWithWaitList(device.queue(), 0, null, event);
        cl_mem buffer = device.buffer(4);
        setExceptionsEnabled(false);

        assertThat(clEnqueueCopyBuffer(device.queue(), buffer, buffer, 0, 64, 4, 0, null, event))
                .isEqualTo(CL_INVALID_VALUE);
        assertThat(event.getNativePointer()).isZero();
    }

    @Test
    void failedCreateOrMapGivesNullButAUserEventIsBlank() {
        cl_mem buffer = device.buffer(4);
        setExceptionsEnabled(false);

        assertThat(clCreateBuffer(device.context(), 0, 0, null, null)).isNull();
        assertThat(clEnqueueMapBuffer(device.queue(), buffer, true, CL_MAP_READ, 8, 4, 0, null, null, null))
                .isNull();
        assertThat(clCreateUserEvent(null, null)).isEqualTo(new cl_event());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void nonBlockingTransfersNeedADirectBuffer(boolean exceptions) {
        cl_command_queue queue = device.queue();
        cl_mem buffer = device.buffer(4);
        cl_mem image = device.image(1, 1);
        long[] zero = xyz(0, 0, 0);
        long[] one = xyz(1, 1, 1);
        List<Consumer<Pointer>> transfers = List.of(
                p -> clEnqueueReadBuffer(queue, buffer, false, 0, 4, p, 0, null, null),
                p -> clEnqueueWriteBuffer(queue, buffer, false, 0, 4, p, 0, null, null),
                p -> clEnqueueReadBufferRect(queue, buffer, false, zero, zero, one, 0, 0, 0, 0, p, 0, null, null),
                p -> clEnqueueWriteBufferRect(queue, buffer, false, zero, zero, one, 0, 0, 0, 0, p, 0, null, null),
                p -> clEnqueueReadImage(queue, image, false, zero, one, 0, 0, p, 0, null, null),
                p -> clEnqueueWriteImage(queue, image, false, zero, one, 0, 0, p, 0, null, null));
        setExceptionsEnabled(exceptions);

        assertThat(transfers).allSatisfy(transfer -> {
            assertThatThrownBy(() -> transfer.accept(Pointer.to(new int[1])))
                    .isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> transfer.accept(null)).isInstanceOf(NullPointerException.class);
        });
    }

    @Test
    void patternsAndKernelArgumentsAreCopiedDuringTheCall() {
        cl_kernel kernel = device.kernel("kernel void add(global int *a, int b) { a[0] += b; }", "add");
        cl_mem buffer = device.buffer(4);
        cl_event gate = device.userEvent();
        ByteBuffer value = direct(4).putInt(0, 5);

        clEnqueueFillBuffer(device.queue(), buffer, Pointer.to(value), 4, 0, 4, 1, new cl_event[] {gate}, null);
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(buffer));
        clSetKernelArg(kernel, 1, 4, Pointer.to(value));
        value.putInt(0, 100);
        device.launch(kernel, 1);
        clSetUserEventStatus(gate, CL_COMPLETE);

        assertThat(device.readInts(buffer, 1)).containsExactly(10);
    }

    @Test
    void nullSetsLocalMemoryOrANullBuffer() {
        cl_kernel kernel = device.kernel("""
            kernel void probe(global int *out, global int *maybe, local int *scratch) {
                scratch[0] = maybe == 0;
                out[0] += scratch[0];
            }\
            """, "probe");
        cl_mem out = device.buffer(4);
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(out));
        clSetKernelArg(kernel, 2, 16, null);

        for (Pointer nothing : new Pointer[] {null, new Pointer(), Pointer.to(new cl_mem()), Pointer.to(new long[1])}) {
            clSetKernelArg(kernel, 1, Sizeof.cl_mem, Pointer.to(out));
            clSetKernelArg(kernel, 1, Sizeof.cl_mem, nothing);
            device.launch(kernel, 1);
        }

        assertThat(device.readInts(out, 1)).containsExactly(4);
    }

    @Test
    void useHostPtrTakesAHeapArray() {
        cl_mem buffer = device.own(clCreateBuffer(
                device.context(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, 8, Pointer.to(ramp(8)), null));

        assertThat(device.readBytes(buffer, 8)).isEqualTo(ramp(8));
    }

    @Test
    void mappingIsDirectAndBigEndianAndUnmapsByItsStart() {
        cl_mem buffer = device.buffer(ramp(16));
        ByteBuffer mapped = clEnqueueMapBuffer(device.queue(), buffer, true, CL_MAP_READ, 4, 8, 0, null, null, null);

        assertThat(mapped.isDirect()).isTrue();
        assertThat(mapped.capacity()).isEqualTo(8);
        assertThat(mapped.getInt()).isEqualTo(0x04050607);
        assertThat(clEnqueueUnmapMemObject(device.queue(), buffer, mapped.duplicate(), 0, null, null))
                .isZero();
        clFinish(device.queue());
    }

    @Test
    void sourceLengthsCountBytesAndZeroMeansAll() {
        String[] parts = {"kernel void a() {}garbage", "kernel void b() {}"};
        cl_program program =
                device.own(clCreateProgramWithSource(device.context(), 2, parts, new long[] {18, 0}, null));

        assertThat(text((s, p, r) -> clGetProgramInfo(program, CL_PROGRAM_SOURCE, s, p, r)))
                .isEqualTo("kernel void a() {}kernel void b() {}");
    }

    @Test
    void queuePropertiesCannotBeChanged() {
        assertFails(
                CL_INVALID_OPERATION,
                () -> clSetCommandQueueProperty(device.queue(), CL_QUEUE_PROFILING_ENABLE, true, null));
    }

    @Test
    void allocateAlignedGivesAZeroedBigEndianDirectBuffer() {
        ByteBuffer buffer = allocateAligned(100, 4096);

        assertThat(buffer.alignmentOffset(0, 4096)).isZero();
        assertThat(buffer.order()).isEqualTo(ByteOrder.BIG_ENDIAN);
        assertThat(bytes(buffer)).isEqualTo(new byte[100]);
    }

    @Test
    void stringForNamesValuesAndBitSets() {
        assertThat(stringFor_errorCode(CL_INVALID_VALUE)).isEqualTo("CL_INVALID_VALUE");
        assertThat(stringFor_errorCode(1)).isEqualTo("Error in program source code");
        assertThat(stringFor_errorCode(77)).isEqualTo("INVALID error code: 77");
        assertThat(stringFor_cl_mem_info(77)).isEqualTo("INVALID cl_mem_info: 77");
        assertThat(stringFor_cl_map_flags(CL_MAP_READ | CL_MAP_WRITE | 1L << 50))
                .isEqualTo("CL_MAP_READ CL_MAP_WRITE ");
        assertThat(stringFor_cl_map_flags(0)).isEqualTo("(none)");
        assertThat(stringFor_cl_device_type(CL_DEVICE_TYPE_ALL)).isEqualTo("CL_DEVICE_TYPE_ALL");
        assertThat(stringFor_cl_kernel_arg_type_qualifer(0)).isEqualTo("CL_KERNEL_ARG_TYPE_NONE");
    }
}
