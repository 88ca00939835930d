package dev.ochre.checking;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.BufferPool;
import dev.ochre.Context;
import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;
import dev.ochre.HostBuffer;
import dev.ochre.PendingRead;
import dev.ochre.UserEvent;
import dev.ochre.error.UnwrittenMemoryException;
import java.nio.ByteBuffer;
import org.jocl.Pointer;
import org.jocl.cl_mem;
import org.junit.jupiter.api.Test;

class UnwrittenMemoryTest extends WithChecks {
    @Test
    void newMemoryIsNanUntilItIsWritten() {
        cl_mem buffer = blank(CL_MEM_READ_WRITE, 16);
        device.launch(kernel("poke", buffer, 0), 1);
        float[] floats = new float[4];
        double[] doubles = new double[2];

        clEnqueueReadBuffer(device.queue(), buffer, true, 0, 16, Pointer.to(floats), 0, null, null);
        clEnqueueReadBuffer(device.queue(), buffer, true, 0, 16, Pointer.to(doubles), 0, null, null);

        assertThat(floats).containsExactly(Float.intBitsToFloat(7), Float.NaN, Float.NaN, Float.NaN);
        assertThat(doubles[1]).isNaN();
    }

    @Test
    void readingBackABufferThatKernelsOnlyReadIsAFinding() {
        cl_mem buffer = blank(CL_MEM_READ_WRITE, 40);
        device.launch(kernel("peek", buffer, 3, device.buffer(4)), 1);

        UnwrittenMemoryException thrown = found(UnwrittenMemoryException.class, () -> device.readInts(buffer, 2));

        assertThat(thrown).hasMessage("clEnqueueReadBuffer read from a buffer of 40 bytes that nothing has written");
        assertThat(methods(thrown.getFinding().createdAt())).contains("blank");
    }

    @Test
    void aWriteAnywhereInALargeBufferCounts() {
        int length = 1 << 20;
        cl_mem buffer = blank(CL_MEM_READ_WRITE, 4L * length);
        device.launch(kernel("poke", buffer, length - 1), 1);

        assertThat(Float.intBitsToFloat(device.readInts(buffer, 1)[0])).isNaN();
    }

    @Test
    void mappingForReadingIsAFindingThatLeavesNothingMapped() {
        cl_mem buffer = blank(CL_MEM_READ_WRITE, 40);

        found(
                UnwrittenMemoryException.class,
                () -> clEnqueueMapBuffer(device.queue(), buffer, true, CL_MAP_READ, 0, 40, 0, null, null, null));

        ByteBuffer mapped = clEnqueueMapBuffer(
                device.queue(), buffer, true, CL_MAP_READ | CL_MAP_WRITE, 0, 40, 0, null, null, null);
        mapped.put(0, (byte) 5);
        clEnqueueUnmapMemObject(device.queue(), buffer, mapped, 0, null, null);
        device.launch(kernel("poke", buffer, 1), 1);
        assertThat(device.readBytes(buffer, 1)).containsExactly(5);
    }

    @Test
    void withExceptionsOffTheMappingComesWithTheStatus() {
        cl_mem buffer = blank(CL_MEM_READ_WRITE, 40);
        int[] status = new int[1];
        setExceptionsEnabled(false);

        ByteBuffer mapped = clEnqueueMapBuffer(device.queue(), buffer, true, CL_MAP_READ, 0, 40, 0, null, null, status);

        assertThat(status).containsExactly(CL_UNWRITTEN_MEMORY_OCHRE);
        assertThat(mapped.capacity()).isEqualTo(40);
        assertThat(clEnqueueUnmapMemObject(device.queue(), buffer, mapped, 0, null, null))
                .isZero();
    }

    @Test
    void pageLockedMemoryMayBeMappedForItsAddress() {
        cl_mem pinned = blank(CL_MEM_ALLOC_HOST_PTR, 40);

        ByteBuffer mapped = clEnqueueMapBuffer(device.queue(), pinned, true, CL_MAP_READ, 0, 40, 0, null, null, null);

        assertThat(clEnqueueUnmapMemObject(device.queue(), pinned, mapped, 0, null, null))
                .isZero();
    }

    @Test
    void objectApiThrowsWhateverTheSwitchSays() {
        Context context = context();
        DeviceBuffer<float[]> buffer = context.newPool(0).buffer(ElementType.FLOAT, 10);
        setExceptionsEnabled(false);

        found(UnwrittenMemoryException.class, buffer::read);
        found(UnwrittenMemoryException.class, () -> context.queue().readAsync(buffer));
        found(UnwrittenMemoryException.class, () -> buffer.map(HostBuffer.Access.READ));

        buffer.fill(1);
        assertThat(context.queue().readAsync(buffer).get()).containsOnly(1);
    }

    @Test
    void recycledBufferIsNewAgain() {
        Context context = context();
        BufferPool pool = context.newPool(1 << 20);
        try (DeviceBuffer<int[]> first = pool.buffer(ElementType.INT, 10)) {
            first.fill(1);
        }
        context.queue().finish();

        DeviceBuffer<int[]> second = pool.buffer(ElementType.INT, 10);

        assertThat(pool.idleBytes()).isZero();
        found(UnwrittenMemoryException.class, second::read);
    }

    @Test
    void aHeldReadIsJudgedBeforeItsBufferIsRecycled() {
        Context context = context();
        BufferPool pool = context.newPool(1 << 20);
        UserEvent gate = gate(context);
        PendingRead<int[]> read;
        try (DeviceBuffer<int[]> first = pool.buffer(ElementType.INT, 10)) {
            first.fill(1);
            read = context.queue().readAsync(first, gate);
        }

        gate.complete();
        awaitRecycling(pool, 10);

        assertThat(read.get()).containsOnly(1);
        context.queue().finish();
    }

    @Test
    void sharedBlockIsUnwrittenUntilAKernelWrites() {
        Pointer block = device.svm(40);
        int[] copy = new int[10];

        found(
                UnwrittenMemoryException.class,
                () -> clEnqueueSVMMemcpy(device.queue(), true, Pointer.to(copy), block, 40, 0, null, null));

        device.launch(kernel("poke", block, 9), 1);
        clEnqueueSVMMemcpy(device.queue(), true, Pointer.to(copy), block, 40, 0, null, null);
        assertThat(copy[9]).isEqualTo(7);
    }
}
