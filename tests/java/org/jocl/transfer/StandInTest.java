package org.jocl.transfer;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.Checks.bytes;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.ramp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_mem;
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
                "aWriteSeesWhatAnotherQueueReadIntoItsSource");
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
                "anUnmapDoesNotWaitForAnotherQueuesGatedMap",
                "aMappingLastsUntilItsUnmapHasRun"
            })
    void mappingsKeepToThemselves(String check) {
        assertPass(false, check);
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

                assertFails(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, () -> {
                    throw read.handle((status, failure) -> failure.getCause()).join();
                });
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
