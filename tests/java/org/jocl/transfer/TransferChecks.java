package org.jocl.transfer;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.Checks.bytes;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.xyz;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.TestDevice;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_mem;

/** What must hold on every way that a transfer can take. The JVM's properties pick the way. */
final class TransferChecks {
    /** On both sides of each size at which the way changes, and not a multiple of any chunk. */
    private static final int[] SIZES = {
        1, 3, 63, 4097, 16_385, 262_143, 262_145, 524_291, 2_097_151, 2_097_153, 9_000_001
    };

    private static final int LARGE = 3_000_001;
    private static final int MARGIN = 7;

    private final TestDevice device;
    private final Random random = new Random(5);

    TransferChecks(TestDevice device) {
        this.device = device;
    }

    private byte[] noise(int length) {
        byte[] noise = new byte[length];
        random.nextBytes(noise);
        return noise;
    }

    private List<cl_command_queue> queues() {
        List<cl_command_queue> queues = new ArrayList<>(List.of(device.queue()));
        if ((device.number(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
            queues.add(device.newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
        }
        return queues;
    }

    /** Reads with a non-blocking command, which is never staged. */
    private byte[] contents(cl_mem buffer, int length) {
        ByteBuffer target = direct(length);
        clEnqueueReadBuffer(device.queue(), buffer, false, 0, length, Pointer.to(target), 0, null, null);
        clFinish(device.queue());
        return bytes(target);
    }

    private void fill(cl_command_queue queue, cl_mem buffer, int value, cl_event after, cl_event done) {
        cl_event[] waits = after == null ? null : new cl_event[] {after};
        clEnqueueFillBuffer(
                queue, buffer, Pointer.to(new byte[] {(byte) value}), 1, 0, LARGE, after == null ? 0 : 1, waits, done);
    }

    private static void assertAll(byte[] actual, int value) {
        byte[] expected = new byte[actual.length];
        Arrays.fill(expected, (byte) value);
        assertSame(actual, expected);
    }

    private static void assertSame(byte[] actual, byte[] expected) {
        assertThat(Arrays.mismatch(actual, expected))
                .as("first wrong byte of %d", expected.length)
                .isEqualTo(-1);
    }

    void oddSizesAndOffsetsArriveAndNothingElseChanges() {
        for (cl_command_queue queue : queues()) {
            for (int size : SIZES) {
                for (boolean isDirect : new boolean[] {false, true}) {
                    byte[] model = noise(size + 2 * MARGIN);
                    byte[] source = noise(size + MARGIN);
                    cl_mem buffer = device.buffer(model.clone());
                    Pointer from = isDirect ? Pointer.to(direct(source)) : Pointer.to(source);
                    clEnqueueWriteBuffer(queue, buffer, true, MARGIN, size, from.withByteOffset(3), 0, null, null);
                    clFinish(queue); // Intel's blocking write returns once it has copied the source.
                    System.arraycopy(source, 3, model, MARGIN, size);
                    assertSame(contents(buffer, model.length), model);

                    ByteBuffer target = isDirect ? direct(source) : ByteBuffer.wrap(source.clone());
                    clEnqueueReadBuffer(
                            queue, buffer, true, 5, size, Pointer.to(target).withByteOffset(1), 0, null, null);
                    System.arraycopy(model, 5, source, 1, size);
                    assertSame(bytes(target), source);
                }
            }
        }
    }

    void floatArraysMayBeCutInsideAnElement() {
        byte[] model = noise(LARGE);
        float[] target = new float[LARGE / Float.BYTES + 2];
        clEnqueueReadBuffer(
                device.queue(),
                device.buffer(model),
                true,
                0,
                LARGE,
                Pointer.to(target).withByteOffset(1),
                0,
                null,
                null);

        ByteBuffer seen = ByteBuffer.allocate(target.length * Float.BYTES).order(ByteOrder.nativeOrder());
        seen.asFloatBuffer().put(target);
        byte[] expected = new byte[seen.capacity()];
        System.arraycopy(model, 0, expected, 1, LARGE);
        assertSame(seen.array(), expected);
    }

    void aCopiedBufferHasItsContentsAndFlags() {
        for (long extra : new long[] {0, CL_MEM_ALLOC_HOST_PTR, CL_MEM_HOST_READ_ONLY}) {
            byte[] source = noise(LARGE);
            for (Pointer from : List.of(Pointer.to(source), Pointer.to(direct(source)))) {
                long flags = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR | extra;
                cl_mem buffer = device.own(clCreateBuffer(device.context(), flags, LARGE, from, null));
                assertSame(contents(buffer, LARGE), source);
                assertThat(TestDevice.number(
                                (size, value, ret) -> clGetMemObjectInfo(buffer, CL_MEM_FLAGS, size, value, ret)))
                        .isEqualTo(flags);
            }
        }
    }

    void packedRowsReachAPartOfABufferOrAnImage() {
        int width = 801;
        int height = 700;
        int row = 4 * width;
        int pitch = row + 12;
        byte[] source = noise(row * height);
        byte[] whole = new byte[pitch * (height + 1)];
        for (int y = 0; y < height; y++) {
            System.arraycopy(source, y * row, whole, (y + 1) * pitch + 8, row);
        }
        long[] zero = xyz(0, 0, 0);
        cl_command_queue queue = device.queue();
        byte[] target = new byte[source.length];

        cl_mem buffer = device.buffer(whole.length);
        long[] origin = xyz(8, 1, 0);
        long[] region = xyz(row, height, 1);
        clEnqueueWriteBufferRect(
                queue,
                buffer,
                true,
                origin,
                zero,
                region,
                pitch,
                whole.length,
                0,
                0,
                Pointer.to(source),
                0,
                null,
                null);
        clEnqueueReadBufferRect(
                queue,
                buffer,
                true,
                origin,
                zero,
                region,
                pitch,
                whole.length,
                0,
                0,
                Pointer.to(target),
                0,
                null,
                null);
        assertThat(Arrays.mismatch(target, source)).isEqualTo(-1);
        assertThat(Arrays.mismatch(device.readBytes(buffer, whole.length), whole))
                .isEqualTo(-1);

        cl_mem image = device.image(pitch / 4, height + 1);
        long[] pixels = xyz(width, height, 1);
        Arrays.fill(target, (byte) 0);
        byte[] all = new byte[whole.length];
        clEnqueueWriteImage(queue, image, true, xyz(2, 1, 0), pixels, 0, 0, Pointer.to(source), 0, null, null);
        clEnqueueReadImage(queue, image, true, xyz(2, 1, 0), pixels, 0, 0, Pointer.to(target), 0, null, null);
        clEnqueueReadImage(
                queue, image, true, zero, xyz(pitch / 4, height + 1, 1), 0, 0, Pointer.to(all), 0, null, null);
        assertThat(Arrays.mismatch(target, source)).isEqualTo(-1);
        assertThat(Arrays.mismatch(all, whole)).isEqualTo(-1);
    }

    void anEventIsOfTheCommandThatWasAskedFor() {
        long[] zero = xyz(0, 0, 0);
        long[] rows = xyz(4096, 700, 1);
        long[] pixels = xyz(1024, 700, 1);
        int size = 4096 * 700;
        cl_command_queue queue = device.queue();
        cl_mem buffer = device.buffer(size);
        cl_mem image = device.image(1024, 700);

        assertRoundTrip(
                size,
                CL_COMMAND_WRITE_BUFFER,
                (host, done) -> clEnqueueWriteBuffer(queue, buffer, true, 0, size, host, 0, null, done),
                CL_COMMAND_READ_BUFFER,
                (host, done) -> clEnqueueReadBuffer(queue, buffer, true, 0, size, host, 0, null, done));
        assertRoundTrip(
                size,
                CL_COMMAND_WRITE_BUFFER_RECT,
                (host, done) -> clEnqueueWriteBufferRect(
                        queue, buffer, true, zero, zero, rows, 0, 0, 0, 0, host, 0, null, done),
                CL_COMMAND_READ_BUFFER_RECT,
                (host, done) -> clEnqueueReadBufferRect(
                        queue, buffer, true, zero, zero, rows, 0, 0, 0, 0, host, 0, null, done));
        assertRoundTrip(
                size,
                CL_COMMAND_WRITE_IMAGE,
                (host, done) -> clEnqueueWriteImage(queue, image, true, zero, pixels, 0, 0, host, 0, null, done),
                CL_COMMAND_READ_IMAGE,
                (host, done) -> clEnqueueReadImage(queue, image, true, zero, pixels, 0, 0, host, 0, null, done));
    }

    private void assertRoundTrip(
            int size,
            int writeType,
            BiConsumer<Pointer, cl_event> write,
            int readType,
            BiConsumer<Pointer, cl_event> read) {
        byte[] source = noise(size);
        byte[] target = new byte[size];
        assertEventOf(writeType, done -> write.accept(Pointer.to(source), done));
        assertEventOf(readType, done -> read.accept(Pointer.to(target), done));
        assertSame(target, source);
    }

    private void assertEventOf(int type, Consumer<cl_event> enqueue) {
        cl_event done = new cl_event();
        enqueue.accept(done);
        clWaitForEvents(1, new cl_event[] {device.own(done)});
        assertThat(info(done, CL_EVENT_COMMAND_TYPE)).isEqualTo(type);
        assertThat(info(done, CL_EVENT_COMMAND_EXECUTION_STATUS)).isEqualTo(CL_COMPLETE);
        assertThat(info(done, CL_EVENT_COMMAND_QUEUE)).isEqualTo(device.queue().getNativePointer());
    }

    private static long info(cl_event event, int name) {
        return TestDevice.number((size, value, ret) -> clGetEventInfo(event, name, size, value, ret));
    }

    void rectanglesAndImagesKeepTheirGaps() {
        int width = 501;
        int height = 300;
        int row = 4 * width;
        int pitch = row + 12;
        byte[] source = noise(pitch * height);
        byte[] expected = new byte[source.length];
        for (int y = 0; y < height; y++) {
            System.arraycopy(source, y * pitch, expected, y * pitch, row);
        }
        long[] zero = xyz(0, 0, 0);

        cl_mem buffer = device.buffer(row * height);
        byte[] target = new byte[source.length];
        clEnqueueWriteBufferRect(
                device.queue(),
                buffer,
                true,
                zero,
                zero,
                xyz(row, height, 1),
                0,
                0,
                pitch,
                0,
                Pointer.to(source),
                0,
                null,
                null);
        clEnqueueReadBufferRect(
                device.queue(),
                buffer,
                true,
                zero,
                zero,
                xyz(row, height, 1),
                0,
                0,
                pitch,
                0,
                Pointer.to(target),
                0,
                null,
                null);
        assertSame(target, expected);

        if (device.hasImages()) {
            cl_mem image = device.image(width, height);
            target = new byte[source.length];
            clEnqueueWriteImage(
                    device.queue(),
                    image,
                    true,
                    zero,
                    xyz(width, height, 1),
                    pitch,
                    0,
                    Pointer.to(source),
                    0,
                    null,
                    null);
            clEnqueueReadImage(
                    device.queue(),
                    image,
                    true,
                    zero,
                    xyz(width, height, 1),
                    pitch,
                    0,
                    Pointer.to(target),
                    0,
                    null,
                    null);
            assertSame(target, expected);
        }
    }

    void anEventIsOfOneProfiledCommand() {
        cl_command_queue queue = device.newQueue(CL_QUEUE_PROFILING_ENABLE);
        cl_event event = new cl_event();
        byte[] source = noise(LARGE);
        cl_mem buffer = device.buffer(LARGE);
        clEnqueueWriteBuffer(queue, buffer, true, 0, LARGE, Pointer.to(source), 0, null, event);
        clWaitForEvents(1, new cl_event[] {device.own(event)});

        assertThat(TestDevice.number(
                        (size, value, ret) -> clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, size, value, ret)))
                .isEqualTo(CL_COMMAND_WRITE_BUFFER);
        assertThat(TestDevice.number((size, value, ret) ->
                        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, size, value, ret)))
                .isGreaterThan(TestDevice.number((size, value, ret) ->
                        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, size, value, ret)));
        assertSame(contents(buffer, LARGE), source);
    }

    void aWriteSeesWhatAnEarlierReadPutInItsSource() {
        byte[] model = noise(LARGE);
        Pointer between = Pointer.to(direct(LARGE));
        cl_mem to = device.buffer(LARGE);
        clEnqueueReadBuffer(device.queue(), device.buffer(model), false, 0, LARGE, between, 0, null, null);
        clEnqueueWriteBuffer(device.queue(), to, true, 0, LARGE, between, 0, null, null);
        assertSame(contents(to, LARGE), model);
    }

    private WeakReference<ByteBuffer> writeAndForget(cl_command_queue queue, cl_mem buffer, int index, cl_event gate) {
        ByteBuffer source = direct(new byte[] {(byte) index});
        clEnqueueWriteBuffer(queue, buffer, false, index, 1, Pointer.to(source), 1, new cl_event[] {gate}, null);
        return new WeakReference<>(source);
    }

    /** Nothing waits, and the queue is released early, so only the housekeeping thread can let go. */
    void pendingSourcesLiveExactlyAsLongAsTheirCommands() {
        for (boolean releasesQueue : new boolean[] {false, true}) {
            cl_command_queue queue = device.newQueue(0);
            cl_mem buffer = device.buffer(300);
            cl_event gate = device.userEvent();
            List<WeakReference<ByteBuffer>> sources = new ArrayList<>();
            for (int index = 0; index < 300; index++) {
                sources.add(writeAndForget(queue, buffer, index, gate));
            }
            clFlush(queue);
            System.gc();
            assertThat(sources).noneMatch(source -> source.refersTo(null));

            clSetUserEventStatus(gate, CL_COMPLETE);
            if (releasesQueue) {
                clReleaseCommandQueue(queue);
            }
            sources.forEach(Await::collected);
            byte[] expected = new byte[300];
            for (int index = 0; index < expected.length; index++) {
                expected[index] = (byte) index;
            }
            assertSame(contents(buffer, 300), expected);
        }
    }

    /** Starts a blocking read that waits for {@code gate}, and returns once the driver has it. */
    private CompletableFuture<byte[]> gatedRead(cl_command_queue queue, cl_mem buffer, cl_event gate) {
        return Checklist.blockedCall(() -> {
            byte[] target = new byte[LARGE];
            clEnqueueReadBuffer(queue, buffer, true, 0, LARGE, Pointer.to(target), 1, new cl_event[] {gate}, null);
            return target;
        });
    }

    void aReadWaitsForItsList() {
        for (cl_command_queue queue : queues()) {
            cl_mem buffer = device.buffer(LARGE);
            cl_event gate = device.userEvent();
            cl_event filled = new cl_event();
            fill(queue, buffer, 9, gate, filled);
            CompletableFuture<byte[]> read = gatedRead(queue, buffer, device.own(filled));
            assertThat(read).isNotDone();
            clSetUserEventStatus(gate, CL_COMPLETE);
            assertAll(read.join(), 9);
        }
    }

    void aFailedWaitListFailsTheRead() {
        cl_event gate = device.userEvent();
        CompletableFuture<byte[]> read = gatedRead(device.newQueue(0), device.buffer(LARGE), gate);
        clSetUserEventStatus(gate, -1);
        assertFails(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, () -> {
            throw read.handle((bytes, failure) -> failure.getCause()).join();
        });
    }

    /** Each command fills the whole buffer with one value, so two values in a read mean that commands overlapped. */
    void anotherThreadsCommandsNeverFallInsideATransfer() {
        cl_mem buffer = device.buffer(new byte[LARGE]);
        AtomicBoolean isRunning = new AtomicBoolean(true);
        CompletableFuture<Void> other = CompletableFuture.runAsync(() -> {
            ByteBuffer seen = direct(LARGE);
            for (int value = 0; isRunning.get(); value++) {
                clEnqueueReadBuffer(device.queue(), buffer, false, 0, LARGE, Pointer.to(seen), 0, null, null);
                fill(device.queue(), buffer, value, null, null);
                clFinish(device.queue());
                assertAll(bytes(seen), seen.get(0));
            }
        });
        byte[] own = new byte[LARGE];
        for (int round = 0; round < 40 && !other.isDone(); round++) {
            Arrays.fill(own, (byte) -round);
            clEnqueueWriteBuffer(device.queue(), buffer, true, 0, LARGE, Pointer.to(own), 0, null, null);
            clEnqueueReadBuffer(device.queue(), buffer, true, 0, LARGE, Pointer.to(own), 0, null, null);
            assertAll(own, own[0]);
        }
        isRunning.set(false);
        other.join();
    }
}
