package org.jocl.modern;

import static dev.ochre.testing.Checks.*;
import static org.assertj.core.api.Assertions.*;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.Foreign;
import dev.ochre.testing.TestDevice;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jocl.*;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

@Tag("modern")
@Tag("jdk22")
@EnabledForJreRange(minVersion = 22, disabledReason = "This JDK lacks java.lang.foreign")
class MemorySegmentTest {
    private static final int SIZE = 64;
    private static final long TWO_GIB = 1L << 31;

    @RegisterExtension
    final TestDevice device = new TestDevice();

    private int write(cl_mem buffer, boolean blocking, long size, Pointer source, cl_event... waits) {
        return clEnqueueWriteBuffer(
                device.queue(),
                buffer,
                blocking,
                0,
                size,
                source,
                waits.length,
                waits.length == 0 ? null : waits,
                null);
    }

    private int read(cl_mem buffer, boolean blocking, long size, Pointer target, cl_event... waits) {
        return clEnqueueReadBuffer(
                device.queue(),
                buffer,
                blocking,
                0,
                size,
                target,
                waits.length,
                waits.length == 0 ? null : waits,
                null);
    }

    @ParameterizedTest
    @ValueSource(strings = {"global", "ofAuto", "ofConfined", "ofShared"})
    void blockingTransfersWorkWithEveryArena(String factory) {
        Object segment = Foreign.allocate(Foreign.arena(factory), ramp(SIZE));
        Pointer pointer = Interop.pointer(segment);
        cl_mem buffer = device.buffer(SIZE + 1);

        write(buffer, true, 16, pointer.withByteOffset(8));
        read(buffer, true, 16, pointer.withByteOffset(48));

        byte[] expected = ramp(SIZE);
        System.arraycopy(expected, 8, expected, 48, 16);
        assertThat(bytes(Foreign.window(segment, 0, SIZE))).isEqualTo(expected);
        assertFails(CL_INVALID_VALUE, () -> read(buffer, true, SIZE + 1, pointer))
                .hasMessageContaining("ptr has 64 bytes left");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ofAuto", "ofConfined"})
    void segmentServesAsArgumentPatternAnswerAndContents(String factory) {
        Object segment = Foreign.allocate(Foreign.arena(factory), 8);
        ByteBuffer view = Foreign.window(segment, 0, 8)
                .order(ByteOrder.nativeOrder())
                .putInt(0, 5)
                .putInt(4, 7);
        Pointer pointer = Interop.pointer(segment);
        cl_mem data = device.own(clCreateBuffer(device.context(), CL_MEM_COPY_HOST_PTR, 8, pointer, null));
        cl_kernel kernel = Kernels.add(device, data, 0);

        clEnqueueFillBuffer(device.queue(), data, pointer, 4, 4, 4, 0, null, null);
        clSetKernelArg(kernel, 1, 4, pointer.withByteOffset(4));
        device.launch(kernel, 2);
        clGetMemObjectInfo(data, CL_MEM_SIZE, 8, pointer, null);

        assertThat(device.readInts(data, 2)).containsExactly(12, 12);
        assertThat(view.getLong(0)).isEqualTo(8);
    }

    @Test
    void rectangleLeavesTheBytesBetweenItsRows() {
        Object segment = Foreign.allocate(Foreign.arena("ofConfined"), ramp(8));

        clEnqueueReadBufferRect(
                device.queue(),
                device.buffer(4),
                true,
                xyz(0, 0, 0),
                xyz(1, 0, 0),
                xyz(2, 2, 1),
                0,
                0,
                4,
                0,
                Interop.pointer(segment),
                0,
                null,
                null);

        assertThat(bytes(Foreign.window(segment, 0, 8))).containsExactly(0, 0, 0, 3, 4, 0, 0, 7);
    }

    @Test
    void heapSegmentWorks() {
        int[] array = {1, 2, 3, 4};
        Object tail =
                Foreign.call("MemorySegment", Foreign.call("MemorySegment", null, "ofArray", array), "asSlice", 8L);

        read(device.buffer(new int[] {8, 9}), true, 8, Interop.pointer(tail));

        assertThat(array).containsExactly(1, 2, 8, 9);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ofAuto", "ofConfined"})
    void readOnlySegmentIsNotWritten(String factory) {
        Object segment = Foreign.allocate(Foreign.arena(factory), ramp(SIZE));
        Pointer pointer = Interop.pointer(Foreign.call("MemorySegment", segment, "asReadOnly"));
        cl_mem buffer = device.buffer(SIZE);

        assertFails(CL_INVALID_VALUE, () -> read(buffer, true, SIZE, pointer)).hasMessageContaining("read-only");
        write(buffer, true, SIZE, pointer);

        assertThat(device.readBytes(buffer, SIZE)).isEqualTo(ramp(SIZE));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ofConfined", "ofShared"})
    void closedArenaIsRefused(String factory) {
        Object arena = Foreign.arena(factory);
        Pointer pointer = Interop.pointer(Foreign.allocate(arena, SIZE));
        cl_mem buffer = device.buffer(SIZE);
        cl_kernel kernel = Kernels.add(device);

        Foreign.close(arena);

        List<ThrowingCallable> uses = List.of(
                () -> read(buffer, true, SIZE, pointer),
                () -> write(buffer, true, SIZE, pointer),
                () -> write(buffer, false, 8, pointer.withByteOffset(8)),
                () -> clSetKernelArg(kernel, 1, 4, pointer),
                () -> clGetMemObjectInfo(buffer, CL_MEM_SIZE, 8, pointer, null),
                () -> clCreateBuffer(device.context(), CL_MEM_COPY_HOST_PTR, SIZE, pointer, null));
        uses.forEach(
                use -> assertThatThrownBy(use).isInstanceOf(CLException.class).hasMessageContaining("closed"));
    }

    @Test
    void confinedSegmentIsRefusedOnAnotherThread() {
        Pointer pointer = Interop.pointer(Foreign.allocate(Foreign.arena("ofConfined"), SIZE));
        cl_mem buffer = device.buffer(SIZE);

        CompletableFuture.runAsync(
                        () -> assertFails(CL_INVALID_VALUE, () -> write(buffer, true, SIZE, pointer))
                                .hasMessageContaining("thread"),
                        task -> new Thread(task).start())
                .join();
    }

    @Test
    void pendingWriteDoesNotDependOnItsArena() {
        Object arena = Foreign.arena("ofConfined");
        Object segment = Foreign.allocate(arena, ramp(SIZE));
        cl_mem buffer = device.buffer(SIZE);
        cl_event gate = device.userEvent();

        write(buffer, false, SIZE, Interop.pointer(segment), gate);
        Foreign.window(segment, 0, SIZE).put(new byte[SIZE]);
        Foreign.close(arena);
        clSetUserEventStatus(gate, CL_COMPLETE);

        assertThat(device.readBytes(buffer, SIZE)).isEqualTo(ramp(SIZE));
    }

    @Test
    void closableSegmentIsNeverLeftWithTheDriver() {
        Pointer pointer = Interop.pointer(Foreign.allocate(Foreign.arena("ofShared"), SIZE));
        cl_mem buffer = device.buffer(SIZE);

        assertThatThrownBy(() -> read(buffer, false, SIZE, pointer))
                .isInstanceOf(CLException.class)
                .hasMessageContaining("closed");
        assertThatThrownBy(() -> clCreateBuffer(device.context(), CL_MEM_USE_HOST_PTR, SIZE, pointer, null))
                .isInstanceOf(CLException.class)
                .hasMessageContaining("closed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ofConfined", "ofShared"})
    void readOnlySegmentThatCanBeClosedIsRefusedAsHostMemory(String factory, @TempDir Path folder) throws Exception {
        Object file = Foreign.mapSparse(folder.resolve("file"), SIZE, Foreign.arena(factory));
        Pointer pointer = Interop.pointer(Foreign.call("MemorySegment", file, "asReadOnly"));

        assertFails(
                        CL_INVALID_HOST_PTR,
                        () -> clCreateBuffer(device.context(), CL_MEM_USE_HOST_PTR, SIZE, pointer, null))
                .hasMessageContaining("cannot be closed");
    }

    @Test
    void commandsNeverWriteToReadOnlyHostMemory(@TempDir Path folder) throws Exception {
        Object file = Foreign.mapSparse(folder.resolve("file"), SIZE, Foreign.arena("ofAuto"));
        Foreign.window(file, 0, SIZE).put(ramp(SIZE));
        Pointer pointer = Interop.pointer(Foreign.call("MemorySegment", file, "asReadOnly"));
        cl_mem over = device.own(clCreateBuffer(device.context(), CL_MEM_USE_HOST_PTR, SIZE, pointer, null));
        assertThat(device.readBytes(over, SIZE)).isEqualTo(ramp(SIZE));

        write(over, true, SIZE, Pointer.to(new byte[SIZE]));

        assertThat(device.readBytes(over, SIZE)).containsOnly(0);
        assertThat(bytes(Foreign.window(file, 0, SIZE))).isEqualTo(ramp(SIZE));
    }

    @Test
    void arenaClosedDuringABlockingReadIsNotWritten() throws InterruptedException {
        Object arena = Foreign.arena("ofShared");
        Pointer pointer = Interop.pointer(Foreign.allocate(arena, SIZE));
        cl_mem buffer = device.buffer(SIZE);
        cl_event gate = device.userEvent();
        CompletableFuture<Throwable> outcome = new CompletableFuture<>();
        Thread reader =
                new Thread(() -> outcome.complete(catchThrowable(() -> read(buffer, true, SIZE, pointer, gate))));
        reader.start();
        Await.until(
                "the read is in the native library",
                () -> outcome.isDone()
                        || Stream.of(reader.getStackTrace())
                                .anyMatch(frame -> frame.isNativeMethod()
                                        && frame.getMethodName().startsWith("enqueue")));

        Foreign.close(arena);
        clSetUserEventStatus(gate, CL_COMPLETE);
        reader.join();

        assertThat(outcome.join()).isInstanceOf(CLException.class).hasMessageContaining("closed");
    }

    @Test
    void automaticSegmentLivesUntilItsCommandEnds() {
        Object segment = Foreign.allocate(Foreign.arena("ofAuto"), ramp(SIZE));
        WeakReference<Object> scope = new WeakReference<>(Foreign.call("MemorySegment", segment, "scope"));
        cl_mem buffer = device.buffer(SIZE);
        cl_event gate = device.userEvent();
        write(buffer, false, SIZE, Interop.pointer(segment), gate);

        segment = null;
        Await.collected(new WeakReference<>(new Object()));
        assertThat(scope.refersTo(null)).isFalse();
        clSetUserEventStatus(gate, CL_COMPLETE);

        assertThat(device.readBytes(buffer, SIZE)).isEqualTo(ramp(SIZE));
        Await.collected(scope);
    }

    @Test
    void automaticSegmentIsUsedInPlace() {
        Object segment = Foreign.allocate(Foreign.arena("ofAuto"), SIZE);
        Pointer pointer = Interop.pointer(segment);

        read(device.buffer(ramp(SIZE)), false, SIZE, pointer);
        clFinish(device.queue());
        cl_mem over = device.own(clCreateBuffer(device.context(), CL_MEM_USE_HOST_PTR, SIZE, pointer, null));

        assertThat(device.readBytes(over, SIZE)).isEqualTo(ramp(SIZE));
    }

    @ParameterizedTest
    @ValueSource(strings = {"ofAuto", "ofConfined"})
    void offsetsAboveTwoGibibytesWork(String factory, @TempDir Path folder) throws Exception {
        long size = 2 * TWO_GIB + SIZE;
        Object segment = Foreign.mapSparse(folder.resolve("sparse"), size, Foreign.arena(factory));
        Pointer end = Interop.pointer(segment).withByteOffset(size - SIZE);
        cl_mem buffer = device.buffer(ramp(SIZE));

        read(buffer, true, SIZE, end);

        assertThat(bytes(Foreign.window(segment, size - SIZE, SIZE))).isEqualTo(ramp(SIZE));
        assertThat(bytes(Foreign.window(segment, 0, SIZE))).containsOnly(0);
        assertFails(CL_INVALID_VALUE, () -> read(buffer, true, SIZE, end.withByteOffset(1)));
    }

    @Test
    void oneTransferMovesMoreThanTwoGibibytes() {
        long size = TWO_GIB + SIZE;
        device.assume(
                device.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE) >= size
                        && device.number(CL_DEVICE_GLOBAL_MEM_SIZE) >= 5 * size,
                "10 GiB of memory");
        Object arena = Foreign.arena("ofConfined");
        Object segment = Foreign.allocate(arena, size);
        Foreign.window(segment, TWO_GIB, SIZE).put(ramp(SIZE));
        cl_mem buffer = device.own(clCreateBuffer(device.context(), CL_MEM_READ_WRITE, size, null, null));
        byte[] tail = new byte[SIZE];

        write(buffer, true, size, Interop.pointer(segment));
        Foreign.close(arena);

        clEnqueueReadBuffer(device.queue(), buffer, true, TWO_GIB, SIZE, Pointer.to(tail), 0, null, null);
        assertThat(tail).isEqualTo(ramp(SIZE));
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "It names Linux's OpenCL library")
    void anotherLibrarysBufferIsWrappedCheckedAndLeftAlive() throws Throwable {
        long address = Foreign.callOpenCl(
                "clCreateBuffer", device.context().getNativePointer(), CL_MEM_READ_WRITE, SIZE, 0, 0);

        cl_mem first = Interop.wrap(cl_mem.class, address);
        write(first, true, SIZE, Pointer.to(ramp(SIZE)));
        assertFails(CL_INVALID_VALUE, () -> read(first, true, SIZE + 1, Pointer.to(new byte[SIZE + 1])));
        clReleaseMemObject(first);
        assertFails(CL_INVALID_MEM_OBJECT, () -> clReleaseMemObject(first));

        cl_mem second = device.own(Interop.wrap(cl_mem.class, address));
        assertThat((int) Foreign.callOpenCl("clReleaseMemObject", address)).isEqualTo(CL_SUCCESS);
        assertThat(device.readBytes(second, SIZE)).isEqualTo(ramp(SIZE));
    }
}
