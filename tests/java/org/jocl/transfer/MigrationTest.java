package org.jocl.transfer;

import static dev.ochre.testing.Checks.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MigrationTest {
    private static final String SET =
            "kernel void set(global uchar* out, uchar value) { out[get_global_id(0)] = value; }";
    private static final int STEPS = 8;

    @RegisterExtension
    final TestDevice device = new TestDevice();

    private int step() {
        return (int) device.number(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / Byte.SIZE;
    }

    private static cl_mem part(cl_mem parent, int origin, int size) {
        return clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, new cl_buffer_region(origin, size), null);
    }

    private static long info(cl_event event, int name) {
        return TestDevice.number((size, value, returned) -> clGetEventInfo(event, name, size, value, returned));
    }

    @ParameterizedTest(name = "{0} buffers, {1} sub-buffers, flags {2}")
    @CsvSource({"1, 0, 0", "3, 0, 0", "3, 0, 1", "0, 2, 0", "0, 2, 1", "2, 1, 0"})
    void itWaitsForItsListAndThenLetsGoOfItsObjects(int buffers, int parts, long flags) {
        device.skipWhereGatesHang();
        List<cl_mem> objects = new ArrayList<>();
        while (objects.size() < buffers + parts) {
            cl_mem buffer = device.buffer(ramp(4));
            objects.add(objects.size() < buffers ? buffer : device.own(part(buffer, 0, 4)));
        }
        AtomicInteger deleted = new AtomicInteger();
        objects.forEach(object -> clSetMemObjectDestructorCallback(object, (o, d) -> deleted.incrementAndGet(), null));
        cl_command_queue held = device.newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        cl_event[] gate = {device.userEvent()};
        cl_event migrated = device.own(new cl_event());

        clEnqueueMigrateMemObjects(held, objects.size(), objects.toArray(cl_mem[]::new), flags, 1, gate, migrated);
        clFlush(held);
        device.launch(device.kernel("kernel void passTime() {}", "passTime"), 1);
        clFinish(device.queue());
        assertThat(info(migrated, CL_EVENT_COMMAND_EXECUTION_STATUS)).isGreaterThan(CL_COMPLETE);
        assertThat(info(migrated, CL_EVENT_COMMAND_TYPE)).isEqualTo(CL_COMMAND_MIGRATE_MEM_OBJECTS);
        clSetUserEventStatus(gate[0], CL_COMPLETE);
        clWaitForEvents(1, new cl_event[] {migrated});
        clReleaseEvent(migrated);

        for (cl_mem object : objects) {
            assertThat(device.readBytes(object, 4)).isEqualTo(ramp(4));
            clReleaseMemObject(object);
        }
        Await.until("all are deleted", () -> deleted.get() == objects.size());
    }

    /** A driver that allocates at first use finds out in the migration. */
    @ParameterizedTest(name = "at index {0}")
    @ValueSource(ints = {0, 1})
    void aBufferThatFitsNoDeviceCannotBeMovedToOne(int index) {
        cl_mem[] buffers = {device.buffer(4), device.buffer(4)};

        assertThatThrownBy(() -> {
                    buffers[index] = device.own(clCreateBuffer(device.context(), 0, 1L << 50, null, null));
                    clEnqueueMigrateMemObjects(device.queue(), 2, buffers, 0, 0, null, null);
                })
                .isInstanceOf(CLException.class)
                .hasMessageContaining(String.valueOf(1L << 50));
    }

    /** OpenCL does not promise it, but drivers do it and programs count on it. */
    @Test
    void oneToTheHostRefreshesTheBuffersOwnMemory() {
        ByteBuffer memory = direct(4);
        cl_mem[] buffer = {
            device.own(clCreateBuffer(device.context(), CL_MEM_USE_HOST_PTR, 4, Pointer.to(memory), null))
        };
        clEnqueueFillBuffer(device.queue(), buffer[0], Pointer.to(ramp(4)), 4, 0, 4, 0, null, null);

        clEnqueueMigrateMemObjects(device.queue(), 1, buffer, CL_MIGRATE_MEM_OBJECT_HOST, 0, null, null);
        clFinish(device.queue());

        assertThat(bytes(memory)).isEqualTo(ramp(4));
    }

    private record Part(cl_mem memory, int origin, int size) {}

    @ParameterizedTest(name = "seed {0}, beside a user event: {1}")
    @CsvSource({"1, false", "2, false", "3, false", "4, true", "5, true"})
    void aBufferAndItsPartsKeepTheirContentsWhereverTheyAreSent(int seed, boolean hasUserEvent) {
        if (hasUserEvent) {
            device.userEvent();
        }
        Random random = new Random(seed);
        cl_kernel kernel = device.kernel(SET, "set");
        for (int round = 0; round < 20; round++) {
            byte[] expected = ramp(STEPS * step());
            cl_mem parent = device.buffer(expected);
            List<Part> parts = new ArrayList<>(List.of(new Part(parent, 0, expected.length)));
            for (int move = 0; move < 30; move++) {
                int index = random.nextInt(parts.size());
                Part chosen = parts.get(index);
                switch (random.nextInt(6)) {
                    case 0 -> parts.add(anyPartOf(parent, random));
                    case 1, 2 -> set(kernel, chosen, (byte) move, expected);
                    case 3, 4 -> migrate(chosen, random.nextBoolean() ? CL_MIGRATE_MEM_OBJECT_HOST : 0);
                    default -> {
                        if (index > 0) {
                            release(parts.remove(index));
                        }
                    }
                }
            }
            assertThat(device.readBytes(parent, expected.length)).isEqualTo(expected);
            parts.forEach(part -> clReleaseMemObject(part.memory));
        }
    }

    private Part anyPartOf(cl_mem parent, Random random) {
        int first = random.nextInt(STEPS);
        int origin = first * step();
        int size = (1 + random.nextInt(STEPS - first)) * step();
        return new Part(part(parent, origin, size), origin, size);
    }

    private void set(cl_kernel kernel, Part part, byte value, byte[] expected) {
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(part.memory));
        clSetKernelArg(kernel, 1, Sizeof.cl_uchar, Pointer.to(new byte[] {value}));
        clEnqueueNDRangeKernel(device.queue(), kernel, 1, null, new long[] {part.size}, new long[] {1}, 0, null, null);
        Arrays.fill(expected, part.origin, part.origin + part.size, value);
    }

    private void release(Part part) {
        if (device.isCpu()) {
            clFinish(device.queue()); // PoCL 7.1 can abort if a command's end deletes a sub-buffer
        }
        clReleaseMemObject(part.memory);
    }

    private void migrate(Part part, long flags) {
        clEnqueueMigrateMemObjects(device.queue(), 1, new cl_mem[] {part.memory}, flags, 0, null, null);
    }

    @Test
    void wrongFlagsAreRefusedForASubBuffer() {
        device.skipOnDefect("Oclgrind", "it ignores a migration's flags");
        Part part = new Part(device.own(part(device.buffer(4), 0, 4)), 0, 4);

        assertFails(CL_INVALID_VALUE, () -> migrate(part, 64)).hasMessageContaining("flags");
    }
}
