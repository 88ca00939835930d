package dev.ochre;

import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.CL_OUT_OF_RESOURCES;

import dev.ochre.testing.Fork;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jocl.CLException;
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
    void checksSeeThatTheDefaultQueueFollowsTheTransfers() {
        skipWhereGatesHang(device);

        Fork.Result result =
                Fork.of(ReadBehindUnmap.class).property("ochre.check", "true").run();

        assertThat(result.succeeded().stdout()).contains("read 7");
    }

    static final class ReadBehindUnmap {
        public static void main(String[] args) {
            try (Context context = Context.create()) {
                UserEvent gate = context.userEvent();
                DeviceBuffer<int[]> target = context.buffer(INT, 1);
                try (HostBuffer<int[]> host = context.buffer(new int[] {7}).map()) {
                    context.newQueue().writeAsync(target, host, gate);
                }
                PendingRead<int[]> read = target.readAsync();

                gate.complete();

                System.out.println("read " + read.get()[0]);
            }
        }
    }
}
