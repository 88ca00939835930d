package org.jocl.transfer;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.Checks.bytes;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.ramp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_image_desc;
import org.jocl.cl_mem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Other threads and queues cannot tell which way a transfer or an unmap took. */
class StandInTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    private void assertPass(boolean isStaged, String... checks) {
        device.skipOnDefect("Oclgrind", "it is not thread-safe");
        Checklist.assertPass(Checklist.fork(Checks.class).property("ochre.staging.force", isStaged), checks);
    }

    @ParameterizedTest(name = "staged: {0}")
    @ValueSource(booleans = {false, true})
    void transfersAreSingleCommands(boolean isStaged) {
        assertPass(
                isStaged,
                "threadsReadOneBufferOnTheirOwnQueues",
                "aBlockingWriteLeavesNothingMapped",
                "aFailedGateFailsABlockedReadThoughOthersEnqueued",
                "aGateMayFailWhileAnotherThreadEnqueuesBehindIt",
                "aWriteSeesWhatAnotherQueueReadIntoItsSource",
                "aGatedWriteSeesWhatWasStoredBeforeItsGateOpened",
                "aWriteSeesWhatAnEarlierMapStoresInItsArray");
    }

    @ParameterizedTest(name = "staged: {0}")
    @ValueSource(booleans = {false, true})
    void aBarrierWaitsForAnotherThreadsBlockedWrite(boolean isStaged) {
        long offered = device.number(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES);
        device.assume((offered & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0, "out-of-order queues");
        assertPass(isStaged, "aBarrierWaitsForABlockedWrite", "anUnorderedQueueWithAFailedCommandCanBeReleased");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "threadsMapOneBufferForReading",
                "aMapSeesWhatTheUnmapBeforeItWrote",
                "aMapDoesNotWaitForAnotherQueuesGatedUnmap",
                "anUnmapDoesNotWaitForAnotherQueuesGatedMap",
                "aMappingLastsUntilItsUnmapHasRun"
            })
    void mappingsKeepToThemselves(String check) {
        assertPass(false, check);
    }

    @Test
    void mapsKeepToTheBarriersOfAnUnorderedQueue() {
        device.skipOnDefect("Intel", "it now and then stalls when threads use unordered queues");
        assertPass(false, "aBlockingMapSeesWhatTheUnmapBehindABarrierWrote");
    }

    @Test
    void aMapWaitsForNothingElseInAnUnorderedQueue() {
        if (!device.isStandIn()) {
            device.skipOnDefect("NVIDIA", "a map does not overtake an unmap of its buffer, with JOCL either");
        }
        assertPass(false, "aBlockingMapOvertakesAGatedUnmapWhereThereIsNoOrder");
    }

    @Test
    void aMapBesideAGatedUnmapFailsWithItsWaitList() {
        assertPass(false, "aMapIsRefusedForAFailedEventBesideAnOpenOne");
        // OpenCL leaves open whether a command fails before its other events end. Behind the stand-in, it does.
        if (device.isStandIn()) {
            assertPass(false, "aBlockedMapEndsWhenOneOfItsEventsFails");
        }
    }

    @Test
    void anImagesMappingLeavesTheRestOfItsArrayAlone() {
        device.assumeImages();
        device.skipOnDefect("Oclgrind", "it ignores an image's row pitch");
        int[] pixels = new int[128 * 4];
        cl_image_desc description = TestDevice.image2d(64, 4);
        description.image_row_pitch = 4 * 128;
        cl_mem image = device.own(clCreateImage(
                device.context(), CL_MEM_USE_HOST_PTR, TestDevice.rgba8(), description, Pointer.to(pixels), null));
        LongFunction<ByteBuffer> mapHalf = x -> clEnqueueMapImage(
                device.queue(),
                image,
                true,
                CL_MAP_WRITE,
                new long[] {x, 0, 0},
                new long[] {32, 4, 1},
                new long[1],
                null,
                0,
                null,
                null,
                null);

        ByteBuffer left = mapHalf.apply(0);
        pixels[100] = 55;
        pixels[128] = 11;
        ByteBuffer right = mapHalf.apply(32);
        clEnqueueUnmapMemObject(device.queue(), image, left, 0, null, null);
        clEnqueueUnmapMemObject(device.queue(), image, right, 0, null, null);

        int[] column = new int[4];
        clEnqueueReadImage(
                device.queue(),
                image,
                true,
                new long[3],
                new long[] {1, 4, 1},
                0,
                0,
                Pointer.to(column),
                0,
                null,
                null);
        assertThat(column).containsExactly(0, 11, 0, 0);
        assertThat(pixels[100]).isEqualTo(55);
    }

    @Test
    void aBlockLastsUntilItsFreeHasRun() {
        device.skipOnDefect("Oclgrind", "it runs commands only inside a call that waits");
        Pointer block = device.svm(64);
        Pointer pattern = Pointer.to(new int[] {7});
        cl_event[] gate = {device.userEvent()};
        cl_command_queue other = device.newQueue(0);
        clEnqueueSVMFree(device.queue(), 1, new Pointer[] {block}, null, null, 1, gate, null);

        assertThat(clEnqueueSVMMemFill(other, block, pattern, 4, 64, 0, null, null))
                .isEqualTo(CL_SUCCESS);
        clFinish(other);
        clSetUserEventStatus(gate[0], CL_COMPLETE);
        clFinish(device.queue());

        assertFails(CL_INVALID_VALUE, () -> clEnqueueSVMMemFill(other, block, pattern, 4, 64, 0, null, null));
    }

    @Test
    void noFlagsReadAsTheDriversDefault() {
        cl_mem plain = device.own(clCreateBuffer(device.context(), 0, 64, null, null));

        long flags = TestDevice.number((s, p, r) -> clGetMemObjectInfo(plain, CL_MEM_FLAGS, s, p, r));

        assertThat(flags)
                .isIn(device.driver().contains("PoCL") ? List.of(CL_MEM_READ_WRITE) : List.of(0L, CL_MEM_READ_WRITE));
    }

    static final class Checks {
        /** Small enough for a single command on every device, and large enough for a pipeline. */
        private static final int[] SIZES = {1 << 20, 3 << 20};

        private final TestDevice device;

        Checks(TestDevice device) {
            this.device = device;
        }

        private static void assertRamp(byte[] actual) {
            assertThat(Arrays.mismatch(actual, ramp(actual.length)))
                    .as("first wrong byte")
                    .isEqualTo(-1);
        }

        private static ByteBuffer map(cl_command_queue queue, cl_mem buffer, long flags, int size) {
            return clEnqueueMapBuffer(queue, buffer, true, flags, 0, size, 0, null, null, null);
        }

        void threadsReadOneBufferOnTheirOwnQueues() {
            for (int size : SIZES) {
                byte[] expected = ramp(size);
                cl_mem buffer = device.buffer(expected);
                Checklist.onThreads(3, () -> {
                    cl_command_queue queue = device.newQueue(0);
                    byte[] own = new byte[size];
                    for (int round = 0; round < 100; round++) {
                        Arrays.fill(own, (byte) 0);
                        clEnqueueReadBuffer(queue, buffer, true, 0, size, Pointer.to(own), 0, null, null);
                        assertThat(Arrays.mismatch(own, expected)).isEqualTo(-1);
                    }
                });
            }
        }

        void aBlockingWriteLeavesNothingMapped() {
            for (int size : SIZES) {
                cl_mem buffer = device.buffer(size);
                for (int round = 0; round < 20; round++) {
                    clEnqueueWriteBuffer(device.queue(), buffer, true, 0, size, Pointer.to(ramp(size)), 0, null, null);
                    assertThat(TestDevice.number((s, p, r) -> clGetMemObjectInfo(buffer, CL_MEM_MAP_COUNT, s, p, r)))
                            .isZero();
                }
                byte[] seen = new byte[size];
                clEnqueueReadBuffer(device.newQueue(0), buffer, true, 0, size, Pointer.to(seen), 0, null, null);
                assertRamp(seen);
            }
        }

        void aBarrierWaitsForABlockedWrite() {
            for (int size : SIZES) {
                cl_command_queue queue = device.newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
                cl_mem written = device.buffer(size);
                cl_mem copy = device.buffer(size);
                cl_event[] gate = {device.userEvent()};
                Pointer source = Pointer.to(ramp(size));
                CompletableFuture<Integer> write = Checklist.blockedCall(
                        () -> clEnqueueWriteBuffer(queue, written, true, 0, size, source, 1, gate, null));
                clEnqueueBarrierWithWaitList(queue, 0, null, null);
                clEnqueueCopyBuffer(queue, written, copy, 0, 0, size, 0, null, null);
                clSetUserEventStatus(gate[0], CL_COMPLETE);
                clFinish(queue);

                assertThat(write.join()).isEqualTo(CL_SUCCESS);
                assertRamp(device.readBytes(copy, size));
            }
        }

        void aFailedGateFailsABlockedReadThoughOthersEnqueued() {
            for (int size : SIZES) {
                cl_command_queue queue = device.newQueue(0);
                cl_mem buffer = device.buffer(size);
                cl_event[] gate = {device.userEvent()};
                Pointer target = Pointer.to(new byte[size]);
                CompletableFuture<Integer> read = Checklist.blockedCall(
                        () -> clEnqueueReadBuffer(queue, buffer, true, 0, size, target, 1, gate, null));
                clEnqueueCopyBuffer(queue, buffer, device.buffer(4), 0, 0, 4, 0, null, null);
                clSetUserEventStatus(gate[0], -1);

                assertFailedForItsWaitList(read);
            }
        }

        void aGateMayFailWhileAnotherThreadEnqueuesBehindIt() {
            cl_mem buffer = device.buffer(64);
            Pointer target = Pointer.to(new byte[64]);
            for (int round = 0; round < 200; round++) {
                cl_command_queue queue = device.newQueue(0);
                cl_event[] gate = {device.userEvent()};
                CompletableFuture<Integer> failing = Checklist.onNewThread(() -> clSetUserEventStatus(gate[0], -1));
                LockSupport.parkNanos(1000L * round);

                assertFails(
                        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                        () -> clEnqueueReadBuffer(queue, buffer, true, 0, 64, target, 1, gate, null));
                assertThat(failing.join()).isEqualTo(CL_SUCCESS);
            }
        }

        void anUnorderedQueueWithAFailedCommandCanBeReleased() {
            cl_command_queue queue = device.newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
            cl_event[] gate = {device.userEvent()};
            cl_event[] read = {new cl_event()};
            clEnqueueReadBuffer(queue, device.buffer(64), false, 0, 64, Pointer.to(direct(64)), 1, gate, read[0]);
            clSetUserEventStatus(gate[0], -1);
            assertFails(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, () -> clWaitForEvents(1, read));
            clReleaseEvent(read[0]);

            assertThat(clReleaseCommandQueue(queue)).isEqualTo(CL_SUCCESS);
        }

        void aWriteSeesWhatAnotherQueueReadIntoItsSource() {
            int size = SIZES[1];
            cl_command_queue other = device.newQueue(0);
            Pointer between = Pointer.to(direct(size));
            cl_mem to = device.buffer(size);
            cl_event[] read = {device.own(new cl_event())};
            clEnqueueReadBuffer(other, device.buffer(ramp(size)), false, 0, size, between, 0, null, read[0]);
            clFlush(other);
            clEnqueueWriteBuffer(device.queue(), to, true, 0, size, between, 1, read, null);

            assertRamp(device.readBytes(to, size));
        }

        void aGatedWriteSeesWhatWasStoredBeforeItsGateOpened() {
            for (int size : SIZES) {
                cl_mem buffer = device.buffer(size);
                byte[] source = new byte[size];
                cl_event[] gate = {device.userEvent()};
                CompletableFuture<Integer> write = Checklist.blockedCall(() ->
                        clEnqueueWriteBuffer(device.queue(), buffer, true, 0, size, Pointer.to(source), 1, gate, null));
                System.arraycopy(ramp(size), 0, source, 0, size);
                clSetUserEventStatus(gate[0], CL_COMPLETE);
                write.join();

                assertRamp(device.readBytes(buffer, size));
            }
        }

        void aWriteSeesWhatAnEarlierMapStoresInItsArray() {
            for (int size : SIZES) {
                Pointer array = Pointer.to(new byte[size]);
                cl_mem overArray = device.own(clCreateBuffer(device.context(), CL_MEM_USE_HOST_PTR, size, array, null));
                cl_mem to = device.buffer(size);
                clEnqueueCopyBuffer(device.queue(), device.buffer(ramp(size)), overArray, 0, 0, size, 0, null, null);
                ByteBuffer view =
                        clEnqueueMapBuffer(device.queue(), overArray, false, CL_MAP_READ, 0, size, 0, null, null, null);
                clEnqueueWriteBuffer(device.queue(), to, true, 0, size, array, 0, null, null);
                clEnqueueUnmapMemObject(device.queue(), overArray, view, 0, null, null);

                assertRamp(device.readBytes(to, size));
            }
        }

        void threadsMapOneBufferForReading() {
            cl_mem buffer = device.buffer(ramp(4096));
            Checklist.onThreads(4, () -> {
                cl_command_queue queue = device.newQueue(0);
                for (int round = 0; round < 1000; round++) {
                    ByteBuffer view = map(queue, buffer, CL_MAP_READ, 4096);
                    assertRamp(bytes(view));
                    clEnqueueUnmapMemObject(queue, buffer, view.duplicate(), 0, null, null);
                }
                clFinish(queue);
            });
        }

        void aMapSeesWhatTheUnmapBeforeItWrote() {
            Checklist.onThreads(4, () -> {
                cl_command_queue queue = device.newQueue(0);
                byte[] model = new byte[16384];
                cl_mem buffer = device.buffer(model);
                for (int round = 0; round < 500; round++) {
                    int size = 1 + round * 37 % 400;
                    Arrays.fill(model, 0, size, (byte) round);
                    ByteBuffer start = map(queue, buffer, CL_MAP_WRITE_INVALIDATE_REGION, size);
                    clEnqueueUnmapMemObject(queue, buffer, start.put(0, model, 0, size), 0, null, null);
                    clFlush(queue);
                    ByteBuffer whole = map(queue, buffer, CL_MAP_READ | CL_MAP_WRITE, model.length);
                    assertThat(Arrays.mismatch(bytes(whole), model)).isEqualTo(-1);
                    clEnqueueUnmapMemObject(queue, buffer, whole, 0, null, null);
                    clFlush(queue);
                }
                clFinish(queue);
            });
        }

        void aBlockingMapSeesWhatTheUnmapBehindABarrierWrote() {
            device.userEvent();
            Checklist.onThreads(4, () -> {
                cl_command_queue queue = device.newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
                byte[] model = new byte[16383];
                cl_mem buffer = device.buffer(16385);
                for (int round = 0; round < 100; round++) {
                    Arrays.fill(model, (byte) round);
                    ByteBuffer written = map(queue, buffer, CL_MAP_WRITE_INVALIDATE_REGION, model.length);
                    clEnqueueUnmapMemObject(queue, buffer, written.put(0, model), 0, null, null);
                    clEnqueueBarrierWithWaitList(queue, 0, null, null);
                    clFlush(queue);
                    ByteBuffer whole = map(queue, buffer, CL_MAP_READ, 16385);
                    assertThat(bytes(whole.slice(0, model.length))).isEqualTo(model);
                    clEnqueueUnmapMemObject(queue, buffer, whole, 0, null, null);
                    clFinish(queue);
                }
            });
        }

        void aBlockingMapOvertakesAGatedUnmapWhereThereIsNoOrder() {
            cl_mem buffer = device.buffer(ramp(4096));
            cl_command_queue queue = device.newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
            cl_event[] gate = {device.userEvent()};
            clEnqueueUnmapMemObject(queue, buffer, map(queue, buffer, CL_MAP_READ, 4096), 1, gate, null);

            ByteBuffer second = map(queue, buffer, CL_MAP_READ, 4096);

            assertRamp(bytes(second));
            clSetUserEventStatus(gate[0], CL_COMPLETE);
            clEnqueueUnmapMemObject(queue, buffer, second, 0, null, null);
            clFinish(queue);
        }

        /** Holds an unmap up with the first of {@code gates}, and gives a blocking map that waits for them all. */
        private Supplier<ByteBuffer> mapBesideGatedUnmap(cl_event[] gates) {
            cl_mem buffer = device.buffer(4096);
            cl_command_queue other = device.newQueue(0);
            clEnqueueUnmapMemObject(other, buffer, map(other, buffer, CL_MAP_READ, 64), 1, gates, null);
            cl_command_queue queue = device.newQueue(0);
            return () ->
                    clEnqueueMapBuffer(queue, buffer, true, CL_MAP_READ, 2048, 64, gates.length, gates, null, null);
        }

        void aMapIsRefusedForAFailedEventBesideAnOpenOne() {
            cl_event[] gates = {device.userEvent(), device.userEvent()};
            Supplier<ByteBuffer> map = mapBesideGatedUnmap(gates);
            clSetUserEventStatus(gates[1], -1);

            CompletableFuture<ByteBuffer> mapping = Checklist.onNewThread(map);

            if (device.driver().contains("NVIDIA")) {
                Await.until("Ochre refuses the map", mapping::isDone);
            }
            clSetUserEventStatus(gates[0], CL_COMPLETE);
            assertFailedForItsWaitList(mapping);
        }

        void aBlockedMapEndsWhenOneOfItsEventsFails() {
            cl_event[] gates = {device.userEvent(), device.userEvent()};
            CompletableFuture<ByteBuffer> mapping = Checklist.blockedCall(mapBesideGatedUnmap(gates));

            clSetUserEventStatus(gates[1], -1);

            Await.until("the map returns", mapping::isDone);
            clSetUserEventStatus(gates[0], CL_COMPLETE);
            assertFailedForItsWaitList(mapping);
        }

        private static void assertFailedForItsWaitList(CompletableFuture<?> call) {
            assertFails(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, () -> {
                throw call.handle((result, failure) -> failure.getCause()).join();
            });
        }

        void aMapDoesNotWaitForAnotherQueuesGatedUnmap() {
            cl_mem buffer = device.buffer(ramp(4096));
            cl_command_queue other = device.newQueue(0);
            ByteBuffer first = map(other, buffer, CL_MAP_READ, 4096);
            cl_event[] gate = {device.userEvent()};
            clEnqueueUnmapMemObject(other, buffer, first, 1, gate, null);

            ByteBuffer second = map(device.queue(), buffer, CL_MAP_READ, 4096);
            ByteBuffer third = clEnqueueMapBuffer(other, buffer, false, CL_MAP_READ, 0, 4096, 0, null, null, null);
            assertRamp(bytes(second));
            clSetUserEventStatus(gate[0], CL_COMPLETE);
            clFinish(other);

            assertRamp(bytes(third));
            clEnqueueUnmapMemObject(other, buffer, second, 0, null, null);
            clEnqueueUnmapMemObject(other, buffer, third, 0, null, null);
            clFinish(other);
        }

        void anUnmapDoesNotWaitForAnotherQueuesGatedMap() {
            cl_mem buffer = device.buffer(ramp(4096));
            cl_command_queue other = device.newQueue(0);
            cl_event[] gate = {device.userEvent()};
            ByteBuffer late = clEnqueueMapBuffer(other, buffer, false, CL_MAP_READ, 0, 4096, 1, gate, null, null);
            cl_event unmapped = device.own(new cl_event());
            clEnqueueUnmapMemObject(
                    device.queue(), buffer, map(device.queue(), buffer, CL_MAP_READ, 4096), 0, null, unmapped);
            int[] type = new int[1];
            clGetEventInfo(unmapped, CL_EVENT_COMMAND_TYPE, 4, Pointer.to(type), null);
            assertThat(type).containsExactly(CL_COMMAND_UNMAP_MEM_OBJECT);
            clFinish(device.queue());
            clSetUserEventStatus(gate[0], CL_COMPLETE);
            clFinish(other);

            assertRamp(bytes(late));
            clEnqueueUnmapMemObject(other, buffer, late, 0, null, null);
            clFinish(other);
        }

        void aMappingLastsUntilItsUnmapHasRun() {
            byte[] array = new byte[64];
            cl_mem overArray =
                    device.own(clCreateBuffer(device.context(), CL_MEM_USE_HOST_PTR, 64, Pointer.to(array), null));
            for (cl_mem buffer : List.of(device.buffer(64), overArray)) {
                ByteBuffer view = map(device.queue(), buffer, CL_MAP_WRITE, 64);
                cl_event[] gate = {device.userEvent()};
                clEnqueueUnmapMemObject(device.queue(), buffer, view, 1, gate, null);
                if (buffer.equals(overArray)) {
                    System.arraycopy(ramp(64), 0, array, 0, 64);
                } else {
                    view.put(0, ramp(64));
                }
                clSetUserEventStatus(gate[0], CL_COMPLETE);

                assertRamp(device.readBytes(buffer, 64));
            }
        }
    }
}
