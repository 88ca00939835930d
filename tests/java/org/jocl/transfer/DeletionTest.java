package org.jocl.transfer;

import static dev.ochre.testing.Checks.bytes;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.ramp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.TestDevice;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jocl.Pointer;
import org.jocl.cl_buffer_region;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_event;
import org.jocl.cl_mem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Objects are made and deleted as the driver would, whatever Ochre keeps for the sake of views. */
@SuppressWarnings({"deprecation", "ReachabilityFenceUsage"}) // A view need not outlast a test that has failed.
class DeletionTest {
    private static final int SIZE = 1 << 16;

    @RegisterExtension
    final TestDevice device = new TestDevice();

    private static ByteBuffer mapAndUnmap(cl_command_queue queue, cl_mem buffer) {
        ByteBuffer view = clEnqueueMapBuffer(queue, buffer, true, CL_MAP_READ, 0, SIZE, 0, null, null, null);
        clEnqueueUnmapMemObject(queue, buffer, view, 0, null, null);
        clFinish(queue);
        return view;
    }

    @Test
    void aMappedBufferIsDeletedAfterItsLastCommandAndBeforeItsViews() {
        device.assume(device.number(CL_DEVICE_TYPE) != CL_DEVICE_TYPE_GPU, "host memory for mappings");
        device.skipOnDefect("Oclgrind", "its mappings are its own memory");
        cl_mem buffer = device.buffer(ramp(SIZE));
        AtomicBoolean isDeleted = new AtomicBoolean();
        clSetMemObjectDestructorCallback(buffer, (mem, data) -> isDeleted.set(true), null);
        ByteBuffer view = mapAndUnmap(device.queue(), buffer);
        cl_event[] gate = {device.userEvent()};
        ByteBuffer target = direct(SIZE);
        clEnqueueReadBuffer(device.queue(), buffer, false, 0, SIZE, Pointer.to(target), 1, gate, null);
        clReleaseMemObject(buffer);
        assertThat(isDeleted).isFalse();

        clSetUserEventStatus(gate[0], CL_COMPLETE);
        clFinish(device.queue());

        assertThat(bytes(target)).isEqualTo(ramp(SIZE));
        Await.until("the buffer is deleted", isDeleted::get);
        Reference.reachabilityFence(view);
    }

    @Test
    void aContextIsDeletedBeforeTheViewsOfItsMemory() {
        device.assumeVersion(3, 0);
        cl_context context = clCreateContext(null, 1, device.ids(), null, null, null);
        cl_command_queue queue = clCreateCommandQueue(context, device.id(), 0, null);
        cl_mem buffer = clCreateBuffer(context, 0, SIZE, null, null);
        ByteBuffer view = mapAndUnmap(queue, buffer);
        ByteBuffer window = null;
        if (device.hasSvm()) {
            Pointer block = clSVMAlloc(context, CL_MEM_READ_WRITE, SIZE, 0);
            window = block.getByteBuffer(0, SIZE);
            clSVMFree(context, block);
        }
        AtomicBoolean isDeleted = new AtomicBoolean();
        clSetContextDestructorCallback(context, (gone, data) -> isDeleted.set(true), null);
        clReleaseMemObject(buffer);
        clReleaseCommandQueue(queue);
        clReleaseContext(context);

        Await.until("the context is deleted", isDeleted::get);
        Reference.reachabilityFence(view);
        Reference.reachabilityFence(window);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, CL_MEM_ALLOC_HOST_PTR, CL_MEM_COPY_HOST_PTR, CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR})
    void queriesGiveTheUsersFlagsAndNoHostPointer(long hostFlags) {
        long flags = CL_MEM_READ_ONLY | hostFlags;
        Pointer contents = (flags & CL_MEM_COPY_HOST_PTR) != 0 ? Pointer.to(ramp(SIZE)) : null;
        cl_mem buffer = device.own(clCreateBuffer(device.context(), flags, SIZE, contents, null));
        cl_mem part = device.own(
                clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, new cl_buffer_region(0, 64), null));

        for (cl_mem mem : new cl_mem[] {buffer, part}) {
            assertThat(TestDevice.number((s, p, r) -> clGetMemObjectInfo(mem, CL_MEM_FLAGS, s, p, r)))
                    .isEqualTo(flags);
            assertThat(TestDevice.number((s, p, r) -> clGetMemObjectInfo(mem, CL_MEM_HOST_PTR, s, p, r)))
                    .isZero();
        }
    }

    @Test
    void anArrayIsRefreshedByAMapThatWasUnmappedWithoutAWait() {
        byte[] array = new byte[SIZE];
        cl_mem buffer =
                device.own(clCreateBuffer(device.context(), CL_MEM_USE_HOST_PTR, SIZE, Pointer.to(array), null));
        cl_event[] gate = {device.userEvent()};
        clEnqueueCopyBuffer(device.queue(), device.buffer(ramp(SIZE)), buffer, 0, 0, SIZE, 1, gate, null);
        ByteBuffer view = clEnqueueMapBuffer(device.queue(), buffer, false, CL_MAP_READ, 0, SIZE, 0, null, null, null);
        clEnqueueUnmapMemObject(device.queue(), buffer, view, 0, null, null);
        clReleaseMemObject(buffer);
        clSetUserEventStatus(gate[0], CL_COMPLETE);
        clFinish(device.queue());

        assertThat(array).isEqualTo(ramp(SIZE));
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void freeingUnifiedMemoryDoesNotWaitForOtherCommands() {
        device.assumeExtension("cl_intel_unified_shared_memory");
        Pointer block = clHostMemAllocINTEL(device.context(), null, SIZE, 0, null);
        clEnqueueMarkerWithWaitList(device.queue(), 1, new cl_event[] {device.userEvent()}, null);

        assertThat(clMemFreeINTEL(device.context(), block)).isEqualTo(CL_SUCCESS);
    }
}
