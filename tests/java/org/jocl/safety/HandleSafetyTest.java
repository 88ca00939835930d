package org.jocl.safety;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.Checks.bytes;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.ramp;
import static dev.ochre.testing.TestDevice.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@SuppressWarnings("deprecation")
class HandleSafetyTest {
    private static final String MARK = "kernel void mark(global int *a) { a[0] = 7; }";

    @RegisterExtension
    final TestDevice device = TestDevice.withOwnContext();

    @Test
    void releasedBufferStaysDeadWhenItsAddressIsReused() {
        List<cl_mem> released = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            cl_mem buffer = clCreateBuffer(device.context(), 0, 4, null, null);
            for (cl_mem old : released) {
                assertFails(CL_INVALID_MEM_OBJECT, () -> device.readBytes(old, 4));
            }
            clReleaseMemObject(buffer);
            released.add(buffer);
        }

        device.assume(Set.copyOf(released).size() < released.size(), "an allocator that reuses addresses");
    }

    @Test
    void secondReleaseOfEveryKindIsRefused() {
        Map<Integer, NativePointerObject> handles = Map.of(
                CL_INVALID_CONTEXT, device.newContext(),
                CL_INVALID_COMMAND_QUEUE, device.newQueue(0),
                CL_INVALID_MEM_OBJECT, device.buffer(4),
                CL_INVALID_SAMPLER, clCreateSampler(device.context(), false, CL_ADDRESS_NONE, CL_FILTER_NEAREST, null),
                CL_INVALID_PROGRAM, device.program(MARK),
                CL_INVALID_KERNEL, device.kernel(MARK, "mark"),
                CL_INVALID_EVENT, device.userEvent());

        handles.forEach((status, handle) -> {
            TestDevice.release(handle);
            assertFails(status, () -> TestDevice.release(handle));
        });
    }

    @Test
    void releasedEventInAWaitListIsRefused() {
        cl_event[] events = {device.userEvent()};
        clSetUserEventStatus(events[0], CL_COMPLETE);
        clReleaseEvent(events[0]);

        assertFails(CL_INVALID_EVENT_WAIT_LIST, () -> clEnqueueMarkerWithWaitList(device.queue(), 1, events, null));
        assertFails(CL_INVALID_EVENT, () -> clWaitForEvents(1, events));
    }

    @Test
    void releasedParentFromAQueryIsUsableAndRetainableButNotReleasable() {
        cl_program program = device.program(MARK);
        cl_kernel kernel = clCreateKernel(program, "mark", null);
        clReleaseProgram(program);
        cl_program queried = new cl_program();
        clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, Sizeof.cl_program, Pointer.to(queried), null);

        assertFails(CL_INVALID_PROGRAM, () -> clReleaseProgram(queried));
        clRetainProgram(queried);
        clReleaseKernel(kernel);
        assertThat(text((s, p, r) -> clGetProgramInfo(queried, CL_PROGRAM_SOURCE, s, p, r)))
                .isEqualTo(MARK);
        clReleaseProgram(queried);
        assertFails(CL_INVALID_PROGRAM, () -> clRetainProgram(queried));
    }

    @Test
    void childrenWorkAfterTheirContextIsReleased() {
        cl_mem buffer = device.buffer(ramp(4));
        clReleaseContext(device.context());

        assertThat(device.readBytes(buffer, 4)).isEqualTo(ramp(4));
        assertFails(CL_INVALID_CONTEXT, () -> clReleaseContext(device.context()));
    }

    @Test
    void onlyAQueryForItsKindCanWriteAHandle() {
        cl_mem handle = new cl_mem();
        cl_mem holdsAddress = device.buffer(bytes(direct(8).putLong(0, 12345)));
        setExceptionsEnabled(false);

        clEnqueueReadBuffer(device.queue(), holdsAddress, true, 0, 8, Pointer.to(handle), 0, null, null);
        assertThat(clRetainMemObject(handle)).isEqualTo(CL_INVALID_MEM_OBJECT);
        clGetMemObjectInfo(holdsAddress, CL_MEM_SIZE, 8, Pointer.to(handle), null);
        assertThat(clRetainMemObject(handle)).isEqualTo(CL_INVALID_MEM_OBJECT);
        clGetMemObjectInfo(holdsAddress, CL_MEM_CONTEXT, 8, Pointer.to(handle), null);
        assertThat(clRetainMemObject(handle)).isEqualTo(CL_INVALID_MEM_OBJECT);
    }

    @Test
    void addressWrittenByAnotherLibraryIsAdopted() throws ReflectiveOperationException {
        Field address = NativePointerObject.class.getDeclaredField("nativePointer");
        address.setAccessible(true);
        cl_mem filledFromOutside = new cl_mem();
        address.setLong(filledFromOutside, device.buffer(ramp(4)).getNativePointer());

        assertThat(device.readBytes(filledFromOutside, 4)).isEqualTo(ramp(4));
    }

    @Test
    void oneEventObjectServesThousandsOfWrites() {
        int count = 5000;
        cl_mem buffer = device.buffer(4 * count);
        cl_event event = new cl_event();

        for (int i = 0; i < count; i++) {
            clEnqueueWriteBuffer(
                    device.queue(),
                    buffer,
                    false,
                    4L * i,
                    4,
                    Pointer.to(direct(4).putInt(0, i)),
                    0,
                    null,
                    event);
            clReleaseEvent(event);
        }

        assertThat(device.readInts(buffer, count))
                .isEqualTo(IntStream.range(0, count).toArray());
    }
}
