package org.jocl.transfer;

import static dev.ochre.testing.Checks.direct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_mem;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Host memory is held while a command or a view needs it, and no longer. */
class LettingGoTest {
    private static final int SIZE = 4096;

    @RegisterExtension
    final TestDevice device = new TestDevice();

    private WeakReference<ByteBuffer> writeAndForget(cl_command_queue queue, cl_event[] waits) {
        ByteBuffer source = direct(SIZE);
        int count = waits == null ? 0 : waits.length;
        clEnqueueWriteBuffer(queue, device.buffer(SIZE), false, 0, SIZE, Pointer.to(source), count, waits, null);
        return new WeakReference<>(source);
    }

    private static boolean hasEnded(cl_event event) {
        return TestDevice.number((s, p, r) -> clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, s, p, r)) <= 0;
    }

    /** {@code see} is given the event of a later command. One collection must do, as for a direct buffer's limit. */
    private DynamicTest letsGo(String means, Consumer<cl_event[]> see) {
        return DynamicTest.dynamicTest(means, () -> {
            WeakReference<ByteBuffer> source = writeAndForget(device.queue(), null);
            cl_event[] later = {device.own(new cl_event())};
            clEnqueueMarkerWithWaitList(device.queue(), 0, null, later[0]);
            clFlush(device.queue());
            see.accept(later);
            System.gc();

            assertThat(source.refersTo(null)).isTrue();
        });
    }

    @TestFactory
    Stream<DynamicTest> aSourceIsLetGoOnceItsWriteIsSeenToHaveEnded() {
        cl_mem buffer = device.buffer(4);
        cl_command_queue other = device.newQueue(0);
        return Stream.of(
                letsGo("by a finish", later -> clFinish(device.queue())),
                letsGo("by a wait", later -> clWaitForEvents(1, later)),
                letsGo("by a query", later -> Await.until("it has ended", () -> hasEnded(later[0]))),
                letsGo("by a blocking read", later -> device.readBytes(buffer, 4)),
                letsGo("through another queue", later -> {
                    clEnqueueMarkerWithWaitList(other, 1, later, null);
                    clFinish(other);
                }));
    }

    @Test
    void aSourceIsLetGoWhenItsGateFails() {
        device.skipOnDefect("Oclgrind", "it runs commands only inside a call that waits");
        cl_event[] gate = {device.userEvent()};
        cl_command_queue queue = device.newQueue(0);
        WeakReference<ByteBuffer> source = writeAndForget(queue, gate);
        clFlush(queue);
        clSetUserEventStatus(gate[0], -1);

        Await.collected(source);
    }

    @Test
    void manyFailedEventsEachCallBackOnce() {
        device.skipOnDefect("Oclgrind", "it runs commands only inside a call that waits");
        AtomicInteger failures = new AtomicInteger();
        List<cl_event> gates = Stream.generate(device::userEvent).limit(2000).toList();
        for (cl_event gate : gates) {
            clSetEventCallback(gate, CL_COMPLETE, (event, status, data) -> failures.addAndGet(status), null);
        }
        gates.forEach(gate -> clSetUserEventStatus(gate, -1));

        Await.until("every callback has come", () -> failures.get() == -gates.size());
    }

    @Test
    void awaitedWritesFitUnderALimitOnDirectMemory() {
        Checklist.assertPass(Checklist.fork(Checks.class).option("-XX:MaxDirectMemorySize=64m"), "awaitedWrites");
    }

    @Test
    void usedMemoryThatWasMappedIsLetGoByOneCollection() {
        Fork fork = Checklist.fork(Checks.class)
                .option("-XX:MaxDirectMemorySize=64m")
                .option("-Xmx128m")
                .option("-Xmn10m");
        Checklist.assertPass(fork, "mappedDirectBuffers", "mappedArrays");
    }

    @Test
    @SuppressWarnings("ReachabilityFenceUsage") // The view need not outlast a test that has failed.
    void aViewKeepsTheDirectBufferThatItsObjectUsed() {
        ByteBuffer used = direct(SIZE);
        WeakReference<ByteBuffer> memory = new WeakReference<>(used);
        ByteBuffer slice =
                Checks.useAndMap(device, Pointer.to(used.asFloatBuffer()), SIZE).slice();
        used = null;
        System.gc();
        System.gc();

        assertThat(memory.refersTo(null)).isFalse();
        Reference.reachabilityFence(slice);
    }

    @Test
    void aFailureThatCallbacksHandOnReachesTheEndOfALongChain() {
        device.skipOnDefect("Oclgrind", "it runs commands only inside a call that waits");
        List<cl_event> gates = Stream.generate(device::userEvent).limit(100).toList();
        AtomicInteger reached = new AtomicInteger();
        for (cl_event gate : gates) {
            clSetEventCallback(
                    gate,
                    CL_COMPLETE,
                    (event, status, data) -> {
                        int next = reached.incrementAndGet();
                        if (next < gates.size()) {
                            clSetUserEventStatus(gates.get(next), status);
                        }
                    },
                    null);
        }
        clSetUserEventStatus(gates.get(0), -1);

        Await.until("every callback has come", () -> reached.get() == gates.size());
    }

    private static Fork withoutCollections() {
        return Checklist.fork(Checks.class).option("-XX:+DisableExplicitGC");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void releasedMappingsTakeNoMemoryThoughTheirViewsRemain() {
        Checklist.assertPass(withoutCollections(), "releasedMappings");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void freedSvmTakesNoMemoryThoughItsViewsRemain() {
        device.assumeSvm();
        Checklist.assertPass(withoutCollections(), "freedSvm");
    }

    static final class Checks {
        private static final int BLOCK = 16 << 20;
        private static final int ROUNDS = 40;

        private final TestDevice device;
        private final List<ByteBuffer> views = new ArrayList<>();

        Checks(TestDevice device) {
            this.device = device;
        }

        void awaitedWrites() {
            int size = 40_000_000;
            cl_mem buffer = device.own(clCreateBuffer(device.context(), 0, size, null, null));
            for (int round = 0; round < 5; round++) {
                cl_event[] written = {device.own(new cl_event())};
                clEnqueueWriteBuffer(
                        device.queue(), buffer, false, 0, size, Pointer.to(direct(size)), 0, null, written[0]);
                assertThat(clWaitForEvents(1, written)).isEqualTo(CL_SUCCESS);
            }
        }

        static ByteBuffer useAndMap(TestDevice device, Pointer memory, int size) {
            cl_mem buffer = clCreateBuffer(device.context(), CL_MEM_USE_HOST_PTR, size, memory, null);
            ByteBuffer view =
                    clEnqueueMapBuffer(device.queue(), buffer, true, CL_MAP_READ, 0, size, 0, null, null, null);
            clEnqueueUnmapMemObject(device.queue(), buffer, view, 0, null, null);
            clFinish(device.queue());
            AtomicBoolean isDeleted = new AtomicBoolean();
            clSetMemObjectDestructorCallback(buffer, (memobj, data) -> isDeleted.set(true), null);
            clReleaseMemObject(buffer);
            Await.until("the buffer is deleted", isDeleted::get);
            return view;
        }

        void mappedDirectBuffers() {
            for (int round = 0; round < 4; round++) {
                assertThat(useAndMap(device, Pointer.to(direct(40 << 20).asFloatBuffer()), 40 << 20)
                                .capacity())
                        .isEqualTo(40 << 20);
            }
        }

        void mappedArrays() {
            for (int round = 0; round < 4; round++) {
                assertThat(useAndMap(device, Pointer.to(new byte[60 << 20]), 60 << 20)
                                .capacity())
                        .isEqualTo(60 << 20);
            }
        }

        private static long residentBytes() throws IOException {
            String line = Files.readAllLines(Path.of("/proc/self/status")).stream()
                    .filter(candidate -> candidate.startsWith("VmRSS:"))
                    .findFirst()
                    .orElseThrow();
            return Long.parseLong(line.replaceAll("\\D", "")) << 10;
        }

        private void touch(ByteBuffer view) {
            for (int at = 0; at < BLOCK; at += 4096) {
                view.put(at, (byte) 1);
            }
            views.add(view);
        }

        private static void assertBounded(Runnable round) throws IOException {
            round.run();
            long before = residentBytes();
            for (int i = 0; i < ROUNDS; i++) {
                round.run();
            }
            assertThat(residentBytes() - before).isLessThan((long) ROUNDS * BLOCK / 3);
        }

        void releasedMappings() throws IOException {
            assertBounded(() -> {
                cl_mem buffer = clCreateBuffer(device.context(), 0, BLOCK, null, null);
                ByteBuffer view =
                        clEnqueueMapBuffer(device.queue(), buffer, true, CL_MAP_WRITE, 0, BLOCK, 0, null, null, null);
                touch(view);
                clEnqueueUnmapMemObject(device.queue(), buffer, view, 0, null, null);
                clReleaseMemObject(buffer);
                clFinish(device.queue());
            });
        }

        void freedSvm() throws IOException {
            assertBounded(() -> {
                Pointer block = clSVMAlloc(device.context(), CL_MEM_READ_WRITE, BLOCK, 0);
                clEnqueueSVMMap(device.queue(), true, CL_MAP_WRITE, block, BLOCK, 0, null, null);
                touch(block.getByteBuffer(0, BLOCK));
                clEnqueueSVMUnmap(device.queue(), block, 0, null, null);
                clFinish(device.queue());
                clSVMFree(device.context(), block);
            });
        }
    }
}
