package dev.ochre;

import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.CL_OUT_OF_HOST_MEMORY;
import static org.jocl.CL.CL_OUT_OF_RESOURCES;
import static org.jocl.CL.clSetContextDestructorCallback;

import dev.ochre.error.MissingWaitException;
import dev.ochre.internal.handle.Events;
import dev.ochre.testing.FakeDriver;
import dev.ochre.testing.Fork;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jocl.CLException;
import org.jocl.cl_event;
import org.junit.jupiter.api.Test;

/** A mapping that is closed while transfers still use it. */
class ClosedMappingTest extends WithContext {
    @Test
    void failedTransferNeitherHastensNorLosesTheUnmap() throws InterruptedException {
        UserEvent failing = gate();
        UserEvent late = gate();
        DeviceBuffer<int[]> mapped = context.buffer(INT, 3);
        DeviceBuffer<int[]> target = context.buffer(INT, 3);
        Event lost;
        try (HostBuffer<int[]> host = mapped.map()) {
            host.write(range(1, 4));
            lost = context.newQueue().writeAsync(context.buffer(INT, 3), host, failing);
            context.newQueue().writeAsync(target, host, late);
        }
        Event unmapped = context.queue().marker();

        failing.fail(CL_OUT_OF_RESOURCES);
        assertThatThrownBy(lost::await).isInstanceOf(CLException.class);
        assertThat(unmapped.await(Duration.ofMillis(50))).isFalse();
        late.complete();

        unmapped.await();
        assertThat(target.read()).containsExactly(1, 2, 3);
        assertThat(mapped.read()).containsExactly(1, 2, 3);
    }

    @Test
    void closingItsContextLosesNoTransfer() {
        UserEvent gate = gate();
        DeviceBuffer<int[]> target = context.buffer(INT, 3);
        CompletableFuture<?> written;
        try (Context owner = Context.create(context.device())) {
            HostBuffer<int[]> host = owner.hostBuffer(INT, 3);
            host.write(range(1, 4));
            written = context.newQueue().writeAsync(target, host, gate).future();
        }

        gate.complete();

        valueOf(written);
        assertThat(target.read()).containsExactly(1, 2, 3);
    }

    @Test
    void openHostBufferLetsGoOfAnotherContextThatUsedIt() {
        device.assumeVersion(3, 0);
        CompletableFuture<Boolean> deleted = new CompletableFuture<>();
        try (HostBuffer<int[]> host = context.hostBuffer(INT, 3)) {
            try (Context other = Context.create(context.device())) {
                clSetContextDestructorCallback(other.handle(), (gone, data) -> deleted.complete(true), null);
                other.queue().writeAsync(other.buffer(INT, 3), host).await();
            }

            collectUntil(deleted::isDone);
            assertThat(host.read()).hasSize(3);
        }
    }

    @Test
    void checksSeeWhatTheUnmapOrdersAndNoMore() {
        device.skipWhereGatesHang();

        Fork.Result result =
                Fork.of(ReadBehindUnmap.class).property("ochre.check", "true").run();

        assertThat(result.succeeded().stdout().lines())
                .containsExactly("behind a held one: 7", "behind an ended one: 7", "beside it: a missing wait");
    }

    static final class ReadBehindUnmap {
        public static void main(String[] args) {
            System.out.println("behind a held one: " + read(true, Context::queue));
            System.out.println("behind an ended one: " + read(false, Context::queue));
            System.out.println("beside it: " + read(true, Context::newQueue));
        }

        private static String read(boolean isHeld, Function<Context, CommandQueue> reader) {
            try (Context context = Context.create()) {
                UserEvent gate = context.userEvent();
                DeviceBuffer<int[]> target = context.buffer(new int[1]);
                CommandQueue writer = context.newQueue();
                try (HostBuffer<int[]> host = context.buffer(new int[] {7}).map()) {
                    if (isHeld) {
                        writer.writeAsync(target, host, gate);
                    } else {
                        cl_event written = writer.writeAsync(target, host).handle();
                        while (!Events.hasEnded(written)) {
                            Thread.onSpinWait();
                        }
                    }
                }
                PendingRead<int[]> read = reader.apply(context).readAsync(target, gate);
                gate.complete();
                int value = read.get()[0];
                writer.finish();
                return Integer.toString(value);
            } catch (MissingWaitException found) {
                return "a missing wait";
            }
        }
    }

    @Test
    void unmapWaitsEvenIfNoUserEventCanBeMade() {
        device.skipWhereGatesHang();

        Fork.Result result = FakeDriver.fork(NoUserEvent.class).run();

        assertThat(result.succeeded().stdout().lines())
                .containsExactly("failed in clCreateUserEvent", "unmapped early: false", "read 7");
        assertThat(result.stderr()).contains("CL_OUT_OF_HOST_MEMORY");
    }

    static final class NoUserEvent {
        public static void main(String[] args) throws InterruptedException {
            FakeDriver.connect();
            try (Context context = Context.create()) {
                UserEvent gate = context.userEvent();
                DeviceBuffer<int[]> target = context.buffer(INT, 1);
                try (HostBuffer<int[]> host = context.buffer(new int[] {7}).map()) {
                    context.newQueue().writeAsync(target, host, gate);
                    FakeDriver.fail("clCreateUserEvent", 1, CL_OUT_OF_HOST_MEMORY);
                }
                System.out.println("failed in " + FakeDriver.heal());
                System.out.println("unmapped early: " + context.queue().marker().await(Duration.ofMillis(50)));
                gate.complete();
                System.out.println("read " + target.read()[0]);
            }
        }
    }
}
