package dev.ochre.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ochre.Context;
import dev.ochre.ElementType;
import dev.ochre.ProgramCache;
import dev.ochre.testing.Await;
import dev.ochre.testing.FakeDriver;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jocl.CL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is compiled, and what is kept. */
class EngineTest extends WithArrays {
    @Test
    void shapeIsCompiledOnceWhateverItsNumbersBuffersAndLength() {
        DeviceInts.of(context, new int[1]).times(1).sum();
        int builds = builds();

        for (int i = 1; i < 30; i++) {
            assertThat(DeviceInts.of(context.buffer(IntStream.rangeClosed(1, i).toArray()))
                            .times(2 * i)
                            .sum())
                    .isEqualTo(i * i * (i + 1));
        }

        assertThat(builds()).isEqualTo(builds);
    }

    @Test
    void longChainStaysSmallAndStopsCompiling() {
        var x = DeviceInts.of(context.buffer(new int[] {1, 2}));
        int[] expected = {1, 2};
        int builds = builds();

        for (int step = 0; step < 10_000; step++) {
            x = x.times(31).plus(step);
            expected[0] = expected[0] * 31 + step;
            expected[1] = expected[1] * 31 + step;
        }

        assertThat(Node.inOrder(x.expression.node)).hasSizeLessThan(200);
        assertThat(x.read()).isEqualTo(expected);
        assertThat(builds() - builds).isLessThanOrEqualTo(3);
    }

    @Test
    void sharedOperandIsComputedOnce() {
        var x = DeviceLongs.range(context, 0, 3);
        int builds = builds();

        for (int step = 0; step < 60; step++) {
            x = x.plus(x);
        }

        assertThat(x.slice(1, 2).read()).containsExactly(1L << 60, 1L << 61);
        assertThat(builds() - builds).isEqualTo(1);
    }

    @Test
    void closedResultsAndScratchAreReused() {
        var x = DeviceInts.of(context, new int[100]);
        Blocks blocks = Engine.of(context).blocks;
        x.prefixSum().close();
        long idle = blocks.idleBytes();

        for (int i = 0; i < 20; i++) {
            x.prefixSum().close();
        }

        assertThat(blocks.idleBytes()).isPositive().isEqualTo(idle);
    }

    @Test
    void topOfAnExpressionStoresOnlyCandidates() {
        int length = isSimulator() ? 20_000 : 1 << 20;
        try (Context fresh = newContext()) {
            var x = new DeviceRandom(fresh, 1).longs(length);

            assertThat(x.top(1).read()).containsExactly(x.max());
            assertThat(Engine.of(fresh).blocks.idleBytes()).isLessThan((long) length * Long.BYTES);
        }
    }

    @Test
    void idleMemoryIsBounded() {
        Blocks blocks = Engine.of(context).blocks;
        long budget = context.device().globalMemoryBytes() / 8;

        Stream.generate(() -> blocks.take(1, 8)).limit(500).toList().forEach(Memory::close);
        assertThat(blocks.idleBytes()).isEqualTo(64 * 8);
        Stream.generate(() -> blocks.take(budget / 3, 1)).limit(4).toList().forEach(Memory::close);
        assertThat(blocks.idleBytes()).isBetween(budget / 3, budget);
    }

    @Test
    void whatIsClosedIsRefused() {
        var stored = DeviceInts.of(context, new int[] {1, 2});
        var doubled = stored.times(2);
        var buffer = context.buffer(new int[2]);
        var view = DeviceInts.of(buffer);

        stored.slice(0, 1).close();
        view.close();
        assertThat(doubled.sum() + view.times(2).sum()).isEqualTo(6);
        stored.close();
        buffer.close();

        assertThatThrownBy(doubled::sum)
                .isInstanceOf(IllegalStateException.class)
                .hasMessage("this array, or one that it is computed from, is closed");
        assertThatThrownBy(view::read)
                .isInstanceOf(IllegalStateException.class)
                .hasMessage("the buffer int[2] is closed");
    }

    @Test
    void arraysKeepNeitherBuffersNorTheirContextFromBeingCollected() {
        List<WeakReference<?>> dropped = useAndDrop();

        Await.until("they are collected", () -> {
            System.gc();
            return dropped.stream().allMatch(it -> it.refersTo(null));
        });
    }

    private List<WeakReference<?>> useAndDrop() {
        var buffer = context.buffer(new int[2]);
        DeviceInts.of(buffer).times(2).sum();
        Context other = newContext();
        DeviceInts.of(other, new int[2]).times(2).sum();
        return List.of(new WeakReference<>(buffer.handle()), new WeakReference<>(other));
    }

    @Test
    void threadsShareArrays() {
        device.skipOnDefect("Oclgrind", "it is not thread-safe");
        var x = DeviceInts.of(context, IntStream.range(0, many).toArray());
        int sum = IntStream.range(0, many).sum();

        List<CompletableFuture<Void>> threads = IntStream.range(1, 5)
                .mapToObj(factor -> CompletableFuture.runAsync(
                        () -> {
                            for (int i = 0; i < 25; i++) {
                                try (var stored = x.times(factor).store();
                                        var running = stored.prefixSum()) {
                                    assertThat(stored.times(1).sum()).isEqualTo(sum * factor);
                                    assertThat(running.slice(many - 1, 1).read())
                                            .containsExactly(sum * factor);
                                }
                            }
                        },
                        task -> new Thread(task).start()))
                .toList();

        threads.forEach(CompletableFuture::join);
    }

    @Test
    void programsGoThroughTheCache(@TempDir Path folder) throws IOException {
        for (int run = 0; run < 2; run++) {
            try (Context fresh = newContext()) {
                DeviceArray.useCache(fresh, ProgramCache.at(folder, 1 << 28));

                assertThat(DeviceInts.of(fresh, new int[] {1, 2}).times(run + 1).sum())
                        .isEqualTo(3 * (run + 1));
            }
            try (Stream<Path> files = Files.list(folder)) {
                assertThat(files).hasSize(1);
            }
        }
    }

    @Test
    void resultTooLargeForTheDeviceIsRefused() {
        assertThatThrownBy(DeviceLongs.range(context, 0, 1L << 44)::store)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("elements of 8 bytes do not fit in a buffer");
    }

    @Test
    void doublesAreRefusedOnADeviceWithoutThem() {
        FakeDriver.fork(WithoutDoubles.class).run().succeeded();
    }

    static final class WithoutDoubles {
        private WithoutDoubles() {}

        public static void main(String[] args) {
            FakeDriver.connect();
            FakeDriver.pretend(CL.CL_DEVICE_DOUBLE_FP_CONFIG, new byte[Long.BYTES]);
            try (Context context = Context.create()) {
                var x = DeviceFloats.constant(context, 3, 1).times(0.5);
                var doubles = context.buffer(ElementType.DOUBLE, 3);
                for (Runnable call : List.<Runnable>of(
                        x::toDoubles,
                        () -> x.castInto(doubles),
                        () -> x.map("a * b", 0.5),
                        () -> DeviceFloats.from(doubles),
                        () -> DeviceDoubles.of(context, new double[1]),
                        () -> new DeviceRandom(context, 1).normalDoubles(3))) {
                    assertThatThrownBy(call::run)
                            .isInstanceOf(UnsupportedOperationException.class)
                            .hasMessageStartingWith("this needs doubles");
                }
                assertThat(doubles.read()).containsOnly(0);
                assertThat(x.variance()).isZero();
            }
        }
    }
}
