package dev.ochre;

import static dev.ochre.ElementType.BYTE;
import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.jocl.CL.CL_INVALID_MEM_OBJECT;
import static org.jocl.CL.clRetainMemObject;

import dev.ochre.testing.Await;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jocl.cl_mem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BufferPoolTest extends WithContext {
    @Test
    void closedMemoryServesASimilarSize() {
        BufferPool pool = context.newPool(1 << 20);
        DeviceBuffer<int[]> first = pool.buffer(INT, 1000);
        first.write(range(0, 1000));
        cl_mem stale = first.handle();
        first.close();
        context.queue().finish();
        assertThat(pool.idleBytes()).isEqualTo(4096);

        DeviceBuffer<int[]> second = pool.buffer(INT, 990);

        assertThat(pool.idleBytes()).isZero();
        assertThat(second.read()).isEqualTo(range(0, 990));
        assertThat(second.slice(512, 2).read()).containsExactly(512, 513);
        assertThat(clRetainMemObject(stale)).isEqualTo(CL_INVALID_MEM_OBJECT);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void memoryThatACommandStillNeedsIsNotHandedOut(boolean queueIsClosed) {
        BufferPool pool = context.newPool(1 << 20);
        UserEvent gate = gate();
        CommandQueue queue = context.newQueue();
        PendingRead<int[]> read;
        try (DeviceBuffer<int[]> first = pool.buffer(INT, 2)) {
            first.write(new int[] {1, 2});
            read = queue.readAsync(first, gate);
            if (queueIsClosed) {
                queue.close();
            }
        }
        context.queue().finish();

        pool.buffer(INT, 2).write(new int[] {8, 9});
        gate.complete();

        assertThat(read.get()).containsExactly(1, 2);
    }

    @Test
    void memoryIsNotKeptWhileManyClosedQueuesHaveCommands() {
        BufferPool pool = context.newPool(1 << 20);
        DeviceBuffer<int[]> first = pool.buffer(INT, 1);
        first.write(new int[] {1});
        UserEvent gate = gate();
        List<PendingRead<int[]>> reads = new ArrayList<>();
        for (int i = 0; i < 17; i++) {
            try (CommandQueue queue = context.newQueue()) {
                reads.add(queue.readAsync(first, gate));
            }
        }

        first.close();
        assertThat(pool.idleBytes()).isZero();
        gate.complete();

        assertThat(reads).allSatisfy(read -> assertThat(read.get()).containsExactly(1));
        Await.until("the pool keeps memory again", () -> {
            pool.buffer(INT, 1).close();
            return pool.idleBytes() > 0;
        });
    }

    @Test
    void idleMemoryIsBoundedAndGoesWithThePool() {
        BufferPool pool = context.newPool(10_000);
        DeviceBuffer<int[]> survivor = pool.buffer(INT, 1);
        Stream.generate(() -> pool.buffer(BYTE, 4096)).limit(5).toList().forEach(DeviceBuffer::close);
        pool.buffer(BYTE, 20_000).close();
        assertThat(pool.idleBytes()).isEqualTo(8192);

        pool.close();
        survivor.write(new int[] {3});
        assertThat(survivor.read()).containsExactly(3);
        survivor.close();

        assertThat(pool.idleBytes()).isZero();
        assertThatIllegalStateException().isThrownBy(() -> pool.buffer(INT, 1));
    }

    @Test
    void memoryThatAClosedQueueStillUsesIsNotHandedOut() {
        BufferPool pool = context.newPool(1 << 20);
        DeviceBuffer<int[]> first = pool.buffer(INT, 1);
        first.write(new int[] {1});
        UserEvent gate = gate();
        PendingRead<int[]> read = first.readAsync(gate);
        context.queue().close();
        first.close();

        context.newQueue().writeAsync(pool.buffer(INT, 1), new int[] {2}).await();
        gate.complete();

        assertThat(read.get()).containsExactly(1);
    }
}
