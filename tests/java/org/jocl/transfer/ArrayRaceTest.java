package org.jocl.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jocl.Pointer;
import org.jocl.cl_event;
import org.jocl.cl_mem;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One thread acts while another is in the middle of enqueuing a command on an array. */
@SuppressWarnings("ThreadPriorityCheck") // With few cores, a plain spin keeps the awaited thread from running.
class ArrayRaceTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    private final ExecutorService other = Executors.newSingleThreadExecutor();

    @BeforeEach
    void needThreads() {
        device.skipOnDefect("Oclgrind", "it is not thread-safe");
    }

    @AfterEach
    void endThread() {
        other.shutdown();
    }

    @Test
    void aMapRefreshesItsArrayThoughAnotherThreadsLaterMapWaits() {
        byte[] array = new byte[64];
        cl_mem own = over(array);
        cl_mem others = over(new byte[array.length]);
        for (int round = 1; round <= 30_000; round++) {
            byte[] value = {(byte) round};
            clEnqueueFillBuffer(device.queue(), own, Pointer.to(value), 1, 0, array.length, 0, null, null);
            clFinish(device.queue());
            cl_event gate = clCreateUserEvent(device.context(), null);
            cl_event mapped = new cl_event();
            ByteBuffer[] mappings = new ByteBuffer[2];
            together(
                    () -> mappings[0] = mapLater(own, array.length, null, mapped),
                    () -> mappings[1] = mapLater(others, array.length, new cl_event[] {gate}, null));
            // The map is behind the gate if the other thread came first.
            boolean hasEnded = false;
            for (long end = System.nanoTime() + 200_000; !hasEnded && System.nanoTime() < end; ) {
                Thread.yield();
                hasEnded = status(mapped) == CL_COMPLETE;
            }
            byte seen = array[0];
            open(gate);
            clEnqueueUnmapMemObject(device.queue(), own, mappings[0], 0, null, null);
            clEnqueueUnmapMemObject(device.queue(), others, mappings[1], 0, null, null);
            clReleaseEvent(mapped);
            if (hasEnded) {
                assertThat(seen).as("round " + round).isEqualTo(value[0]);
            }
        }
    }

    @Test
    void anUnmapTakesWhatIsWrittenBeforeItsGateOpens() {
        byte[] array = new byte[1 << 20];
        cl_mem buffer = over(array);
        for (int round = 1; round <= 300; round++) {
            byte value = (byte) round;
            cl_event gate = clCreateUserEvent(device.context(), null);
            ByteBuffer mapping = clEnqueueMapBuffer(
                    device.queue(), buffer, true, CL_MAP_WRITE, 0, array.length, 0, null, null, null);
            int delay = round;
            together(
                    () -> clEnqueueUnmapMemObject(device.queue(), buffer, mapping, 1, new cl_event[] {gate}, null),
                    () -> {
                        spin(delay);
                        array[0] = value;
                        clSetUserEventStatus(gate, CL_COMPLETE);
                    });
            clReleaseEvent(gate);

            assertThat(device.readBytes(buffer, 1)).as("round " + round).containsExactly(value);
        }
    }

    @Test
    void aBlockingWriteTakesWhatIsWrittenBeforeItsGateOpens() {
        for (int size : new int[] {1 << 18, 1 << 20}) {
            byte[] array = new byte[size];
            cl_mem buffer = device.own(clCreateBuffer(device.context(), 0, size, null, null));
            for (int round = 1; round <= 2000; round++) {
                byte value = (byte) round;
                cl_event gate = clCreateUserEvent(device.context(), null);
                int delay = round % 50;
                together(
                        () -> clEnqueueWriteBuffer(
                                device.queue(),
                                buffer,
                                true,
                                0,
                                size,
                                Pointer.to(array),
                                1,
                                new cl_event[] {gate},
                                null),
                        () -> {
                            spin(delay);
                            array[0] = value;
                            array[size - 1] = value;
                            clSetUserEventStatus(gate, CL_COMPLETE);
                        });
                clReleaseEvent(gate);

                assertThat(Arrays.mismatch(device.readBytes(buffer, size), array))
                        .as("first wrong byte of " + size + " in round " + round)
                        .isEqualTo(-1);
            }
        }
    }

    @Test
    void aWriteFromAnArrayThatIsYetToBeMappedTakesWhatIsWrittenAfterTheMap() throws InterruptedException {
        // Intel's runtime takes the bytes of a small write at once.
        byte[] array = new byte[1 << 20];
        cl_mem source = over(array);
        cl_mem target = device.own(clCreateBuffer(device.context(), 0, array.length, null, null));
        cl_event[] mapGate = {clCreateUserEvent(device.context(), null)};
        cl_event[] writeGate = {clCreateUserEvent(device.context(), null)};
        cl_event[] mapped = {new cl_event()};
        ByteBuffer mapping = clEnqueueMapBuffer(
                device.queue(), source, false, CL_MAP_WRITE, 0, array.length, 1, mapGate, mapped[0], null);
        CompletableFuture<?> written = CompletableFuture.runAsync(
                () -> clEnqueueWriteBuffer(
                        device.queue(), target, true, 0, array.length, Pointer.to(array), 1, writeGate, null),
                other);
        // Nothing shows that a blocking call has enqueued its command.
        Thread.sleep(200);

        open(mapGate[0]);
        clWaitForEvents(1, mapped);
        array[0] = 7;
        open(writeGate[0]);
        written.join();
        clEnqueueUnmapMemObject(device.queue(), source, mapping, 0, null, null);
        clReleaseEvent(mapped[0]);

        assertThat(device.readBytes(target, 1)).containsExactly(7);
    }

    private void together(Runnable here, Runnable there) {
        AtomicBoolean isReady = new AtomicBoolean();
        AtomicBoolean hasBegun = new AtomicBoolean();
        CompletableFuture<?> done = CompletableFuture.runAsync(
                () -> {
                    isReady.set(true);
                    while (!hasBegun.get()) {
                        Thread.yield();
                    }
                    there.run();
                },
                other);
        while (!isReady.get()) {
            Thread.yield();
        }
        hasBegun.set(true);
        here.run();
        done.join();
    }

    private static void spin(int microseconds) {
        long end = System.nanoTime() + 1000L * microseconds;
        while (System.nanoTime() < end) {
            Thread.yield();
        }
    }

    private cl_mem over(byte[] array) {
        return device.own(clCreateBuffer(device.context(), CL_MEM_USE_HOST_PTR, array.length, Pointer.to(array), null));
    }

    private ByteBuffer mapLater(cl_mem buffer, int size, cl_event[] gates, cl_event event) {
        int count = gates == null ? 0 : gates.length;
        return clEnqueueMapBuffer(device.queue(), buffer, false, CL_MAP_READ, 0, size, count, gates, event, null);
    }

    private static int status(cl_event event) {
        int[] status = {0};
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, Integer.BYTES, Pointer.to(status), null);
        return status[0];
    }

    private static void open(cl_event gate) {
        clSetUserEventStatus(gate, CL_COMPLETE);
        clReleaseEvent(gate);
    }
}
