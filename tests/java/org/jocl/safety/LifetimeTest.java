package org.jocl.safety;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.ramp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.TestDevice;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LifetimeTest {
    private static final int SIZE = 1 << 16;

    @RegisterExtension
    final TestDevice device = new TestDevice();

    private cl_mem over(Pointer host, long size) {
        return device.own(clCreateBuffer(device.context(), CL_MEM_USE_HOST_PTR, size, host, null));
    }

    private ByteBuffer map(cl_mem buffer, long flags, int offset, int size) {
        return clEnqueueMapBuffer(device.queue(), buffer, true, flags, offset, size, 0, null, null, null);
    }

    private void unmap(cl_mem buffer, ByteBuffer view) {
        clEnqueueUnmapMemObject(device.queue(), buffer, view, 0, null, null);
        clFinish(device.queue());
    }

    /** Collects, then overwrites whatever memory that has freed. */
    private static void churn() {
        for (int round = 0; round < 2; round++) {
            System.gc();
            for (int i = 0; i < 100; i++) {
                direct(new byte[SIZE]);
            }
        }
    }

    @Test
    void hostMemoryOfABufferSurvivesCollections() {
        cl_mem overArray = over(Pointer.to(ramp(SIZE)), SIZE);
        cl_mem overDirect = over(Pointer.to(direct(ramp(SIZE))), SIZE);

        churn();

        assertThat(device.readBytes(overArray, SIZE)).isEqualTo(ramp(SIZE));
        assertThat(device.readBytes(overDirect, SIZE)).isEqualTo(ramp(SIZE));
    }

    @Test
    void directBufferLivesExactlyAsLongAsItsLastSubBuffer() {
        ByteBuffer memory = direct(ramp(SIZE));
        WeakReference<ByteBuffer> reference = new WeakReference<>(memory);
        cl_mem parent = over(Pointer.to(memory), SIZE);
        memory = null;
        cl_mem part = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, new cl_buffer_region(0, SIZE), null);
        clReleaseMemObject(parent);

        churn();

        assertThat(device.readBytes(part, SIZE)).isEqualTo(ramp(SIZE));
        clReleaseMemObject(part);
        device.skipOnDefect("Oclgrind", "the parent's host memory is still held after its last sub-buffer is released");
        Await.collected(reference);
    }

    @Test
    void pendingCommandKeepsTheHostMemoryOfAReleasedBuffer() {
        cl_event gate = device.userEvent();
        cl_mem copy = device.buffer(2 * SIZE);
        for (int half = 0; half < 2; half++) {
            cl_mem source = over(half == 0 ? Pointer.to(ramp(SIZE)) : Pointer.to(direct(ramp(SIZE))), SIZE);
            clEnqueueCopyBuffer(
                    device.queue(), source, copy, 0, (long) half * SIZE, SIZE, 1, new cl_event[] {gate}, null);
            clReleaseMemObject(source);
        }

        churn();
        clSetUserEventStatus(gate, CL_COMPLETE);

        assertThat(device.readBytes(copy, 2 * SIZE)).isEqualTo(ramp(2 * SIZE));
    }

    @Test
    void mapRefreshesTheArrayAndUnmapTakesWritesByEitherRoute() {
        byte[] array = new byte[8];
        cl_mem buffer = over(Pointer.to(array), 8);
        clEnqueueWriteBuffer(device.queue(), buffer, true, 0, 8, Pointer.to(ramp(8)), 0, null, null);

        ByteBuffer view = map(buffer, CL_MAP_READ | CL_MAP_WRITE, 2, 4);
        assertThat(Arrays.copyOfRange(array, 2, 6)).containsExactly(2, 3, 4, 5);
        array[2] = 20;
        view.put(3, (byte) 50);
        unmap(buffer, view);

        assertThat(device.readBytes(buffer, 8)).containsExactly(0, 1, 20, 3, 4, 50, 6, 7);
    }

    @Test
    void nonBlockingMapHasRefreshedTheArrayOnceItIsComplete() {
        byte[] array = new byte[8];
        cl_mem buffer = over(Pointer.to(array), 8);
        cl_event gate = device.userEvent();
        cl_event[] mapped = {device.own(new cl_event())};
        clEnqueueWriteBuffer(
                device.queue(), buffer, false, 0, 8, Pointer.to(direct(ramp(8))), 1, new cl_event[] {gate}, null);
        ByteBuffer view =
                clEnqueueMapBuffer(device.queue(), buffer, false, CL_MAP_READ, 0, 8, 0, null, mapped[0], null);

        clSetUserEventStatus(gate, CL_COMPLETE);
        clWaitForEvents(1, mapped);

        assertThat(array).isEqualTo(ramp(8));
        unmap(buffer, view);
    }

    @ParameterizedTest
    @ValueSource(ints = {CL_COMPLETE, -1})
    void pendingTransferKeepsItsBufferUntilItEndsOrFails(int status) {
        device.skipOnDefect("Oclgrind", "it runs commands only inside a call that waits");
        cl_mem buffer = device.buffer(SIZE);
        cl_event gate = device.userEvent();
        ByteBuffer memory = direct(ramp(SIZE));
        WeakReference<ByteBuffer> reference = new WeakReference<>(memory);
        cl_command_queue queue = device.newQueue(0);
        clEnqueueWriteBuffer(queue, buffer, false, 0, SIZE, Pointer.to(memory), 1, new cl_event[] {gate}, null);
        clFlush(queue);
        memory = null;

        churn();
        assertThat(reference.refersTo(null)).isFalse();
        clSetUserEventStatus(gate, status);

        Await.collected(reference);
        assertThat(device.readBytes(buffer, SIZE)).isEqualTo(status == CL_COMPLETE ? ramp(SIZE) : new byte[SIZE]);
    }

    @Test
    void viewsOfAMappingAreHarmlessAfterUnmapAndRelease() {
        device.assume(device.number(CL_DEVICE_TYPE) != CL_DEVICE_TYPE_GPU, "host memory for mappings");
        device.skipOnDefect("Oclgrind", "its mappings are its own memory");
        cl_mem buffer = device.buffer(SIZE);
        ByteBuffer view = map(buffer, CL_MAP_WRITE, 0, SIZE);
        ByteBuffer slice = view.slice();
        unmap(buffer, view);
        view = null;
        clReleaseMemObject(buffer);
        churn();
        List<cl_mem> newer =
                Stream.generate(() -> device.buffer(SIZE)).limit(20).toList();

        slice.put(0, ramp(SIZE));

        assertThat(newer)
                .allSatisfy(other -> assertThat(device.readBytes(other, SIZE)).isEqualTo(new byte[SIZE]));
    }

    @Test
    void secondUnmapIsRefused() {
        cl_mem buffer = device.buffer(8);
        ByteBuffer view = map(buffer, CL_MAP_WRITE, 0, 8);
        clEnqueueUnmapMemObject(device.queue(), buffer, view, 1, new cl_event[] {device.userEvent()}, null);

        assertFails(CL_INVALID_VALUE, () -> clEnqueueUnmapMemObject(device.queue(), buffer, view, 0, null, null));
    }

    @Test
    void viewsOfSvmAreHarmlessAfterFree() {
        device.assume(device.number(CL_DEVICE_TYPE) != CL_DEVICE_TYPE_GPU, "host memory for SVM");
        Pointer svm = device.svm(SIZE);
        ByteBuffer view = svm.getByteBuffer(0, SIZE).slice();
        clSVMFree(device.context(), svm);
        churn();
        List<cl_mem> newer =
                Stream.generate(() -> device.buffer(SIZE)).limit(20).toList();

        view.put(0, ramp(SIZE));

        assertThat(newer)
                .allSatisfy(other -> assertThat(device.readBytes(other, SIZE)).isEqualTo(new byte[SIZE]));
    }

    @Test
    void svmThatAPendingCommandUsesIsFreedAfterIt() {
        Pointer svm = device.svm(SIZE);
        clEnqueueSVMMemcpy(device.queue(), true, svm, Pointer.to(ramp(SIZE)), SIZE, 0, null, null);
        cl_kernel kernel = device.kernel(
                "kernel void copy(global char *a, global char *b) { b[get_global_id(0)] = a[get_global_id(0)]; }",
                "copy");
        cl_mem out = device.buffer(SIZE);
        clSetKernelArgSVMPointer(kernel, 0, svm);
        clSetKernelArg(kernel, 1, 8, Pointer.to(out));
        cl_event gate = device.userEvent();
        clEnqueueNDRangeKernel(
                device.queue(), kernel, 1, null, new long[] {SIZE}, null, 1, new cl_event[] {gate}, null);

        clSVMFree(device.context(), svm);
        churn();
        clSetUserEventStatus(gate, CL_COMPLETE);

        assertThat(device.readBytes(out, SIZE)).isEqualTo(ramp(SIZE));
    }
}
