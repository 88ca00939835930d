package org.jocl.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jocl.Pointer;
import org.jocl.cl_event;
import org.jocl.cl_mem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An array behind a buffer is mapped again and again, while other threads set user events of their own. */
class RemappedArrayTest {
    private static final int SIZE = 1 << 15;
    private static final int ROUNDS = 2000;
    private static final int BYSTANDERS = 4;

    @RegisterExtension
    final TestDevice device = new TestDevice();

    @Test
    void anEndedMappingWritesNothingIntoTheNext() {
        device.skipOnDefect("Oclgrind", "it is not thread-safe");
        cl_mem buffer = device.own(
                clCreateBuffer(device.context(), CL_MEM_USE_HOST_PTR, SIZE, Pointer.to(new byte[SIZE]), null));
        AtomicBoolean isOver = new AtomicBoolean();
        CompletableFuture<?>[] bystanders = new CompletableFuture<?>[BYSTANDERS];
        Arrays.setAll(
                bystanders,
                i -> CompletableFuture.runAsync(
                        () -> {
                            while (!isOver.get()) {
                                open(clCreateUserEvent(device.context(), null));
                            }
                        },
                        task -> new Thread(task).start()));
        try {
            for (int round = 0; round < ROUNDS; round++) {
                cl_event gate = clCreateUserEvent(device.context(), null);
                fillByMapping(buffer, 2 * round, new cl_event[] {gate});
                open(gate);
                byte[] last = fillByMapping(buffer, 2 * round + 1, null);

                assertThat(Arrays.mismatch(device.readBytes(buffer, SIZE), last))
                        .as("first wrong byte in round " + round)
                        .isEqualTo(-1);
            }
        } finally {
            isOver.set(true);
            CompletableFuture.allOf(bystanders).join();
        }
    }

    private byte[] fillByMapping(cl_mem buffer, int value, cl_event[] gates) {
        byte[] data = new byte[SIZE];
        Arrays.fill(data, (byte) value);
        ByteBuffer mapping =
                clEnqueueMapBuffer(device.queue(), buffer, true, CL_MAP_WRITE, 0, SIZE, 0, null, null, null);
        mapping.put(0, data);
        clEnqueueUnmapMemObject(device.queue(), buffer, mapping, gates == null ? 0 : gates.length, gates, null);
        return data;
    }

    private static void open(cl_event gate) {
        clSetUserEventStatus(gate, CL_COMPLETE);
        clReleaseEvent(gate);
    }
}
