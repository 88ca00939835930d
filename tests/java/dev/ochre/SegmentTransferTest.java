package dev.ochre;

import static dev.ochre.ElementType.BYTE;
import static dev.ochre.ElementType.INT;
import static dev.ochre.ElementType.LONG;
import static java.nio.ByteOrder.nativeOrder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.jocl.CL.CL_DEVICE_GLOBAL_MEM_SIZE;
import static org.jocl.CL.CL_DEVICE_MAX_MEM_ALLOC_SIZE;

import dev.ochre.testing.Foreign;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("jdk22")
@EnabledForJreRange(minVersion = 22, disabledReason = "This JDK lacks java.lang.foreign")
class SegmentTransferTest extends WithContext {
    private static ByteBuffer window(Object segment, long offset, long size) {
        return Foreign.window(segment, offset, size).order(nativeOrder());
    }

    @ParameterizedTest
    @CsvSource({"global, 3", "ofAuto, 600000", "ofConfined, 3", "ofConfined, 600000", "ofShared, 600000"})
    void segmentsOfEveryArenaAreTransferred(String factory, int length) throws Exception {
        Callable<Object> transfers = () -> {
            Object segment = Foreign.allocate(Foreign.arena(factory), 4L * length);
            IntBuffer view = window(segment, 0, 4L * length).asIntBuffer().put(0, range(0, length));

            DeviceBuffer<int[]> buffer = context.buffer(INT, HostMemory.ofSegment(segment));
            assertThat(buffer.read()).isEqualTo(range(0, length));
            context.buffer(range(5, 5 + length)).readInto(HostMemory.ofSegment(segment));
            buffer.slice(1, length - 1).write(view.slice(1, length - 1));

            return assertThat(buffer.slice(1, length - 1).read()).isEqualTo(range(6, 5 + length));
        };

        transfers.call();
        // A virtual thread takes other ways, so as not to hold its carrier.
        ExecutorService virtual = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        virtual.submit(transfers).get();
    }

    @Test
    void segmentOverAnArrayIsTransferred() {
        int[] array = {1, 2};
        HostMemory memory = HostMemory.ofSegment(Foreign.call("MemorySegment", null, "ofArray", array));

        DeviceBuffer<int[]> buffer = context.buffer(INT, memory);
        buffer.set(0, 9);
        buffer.readInto(memory);

        assertThat(array).containsExactly(9, 2);
    }

    @Test
    void onlyMemoryThatCannotBeClosedIsTransferredAsynchronously() {
        DeviceBuffer<int[]> buffer = context.buffer(new int[] {7});
        Object automatic = Foreign.allocate(Foreign.arena("ofAuto"), 4);
        Object shared = Foreign.allocate(Foreign.arena("ofShared"), 4);
        CommandQueue queue = context.queue();

        queue.readIntoAsync(buffer, HostMemory.ofSegment(automatic)).await();
        queue.writeAsync(buffer, HostMemory.of(window(automatic, 0, 4))).await();
        queue.readIntoAsync(buffer, HostMemory.of(ByteBuffer.allocateDirect(4).order(nativeOrder())))
                .await();

        assertThat(window(automatic, 0, 4).getInt()).isEqualTo(7);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> queue.readIntoAsync(buffer, HostMemory.ofSegment(shared)));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> queue.readIntoAsync(buffer, HostMemory.of(window(shared, 0, 4))));
    }

    @Test
    void closedArenaIsRefused() {
        Object arena = Foreign.arena("ofConfined");
        Object segment = Foreign.allocate(arena, 4);
        HostMemory memory = HostMemory.ofSegment(segment);
        ByteBuffer view = window(segment, 0, 4);
        DeviceBuffer<byte[]> buffer = context.buffer(BYTE, 4);

        Foreign.close(arena);

        assertThatIllegalStateException().isThrownBy(() -> buffer.write(memory)).withMessageContaining("closed");
        assertThatIllegalStateException()
                .isThrownBy(() -> buffer.readInto(view))
                .withMessageContaining("closed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ofAuto", "ofConfined"})
    void mappedFileAboveTwoGibibytesGoesThereAndBack(String factory, @TempDir Path folder) throws Exception {
        long size = (1L << 31) + 16;
        device.assume(
                device.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE) >= size
                        && device.number(CL_DEVICE_GLOBAL_MEM_SIZE) >= 5 * size,
                "10 GiB of memory");
        Object file = Foreign.mapSparse(folder.resolve("large"), size, Foreign.arena(factory));
        window(file, size - 8, 8).putLong(5);

        DeviceBuffer<long[]> buffer = context.buffer(LONG, HostMemory.ofSegment(file));
        assertThat(buffer.get(size / 8 - 1)).isEqualTo(5L);
        buffer.set(size / 8 - 2, 6);
        buffer.readInto(HostMemory.ofSegment(file));

        assertThat(window(file, size - 16, 8).getLong()).isEqualTo(6);
    }
}
