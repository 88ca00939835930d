package dev.ochre;

import static dev.ochre.ElementType.FLOAT;
import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
import static org.jocl.CL.CL_OUT_OF_RESOURCES;

import dev.ochre.error.ExecStatusErrorForEventsInWaitListException;
import dev.ochre.error.OutOfResourcesException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jocl.CLException;
import org.junit.jupiter.api.Test;

class EventTest extends WithContext {
    @Test
    void commandsWaitForEventsOfOtherQueues() {
        CommandQueue up = context.newQueue();
        CommandQueue down = context.newQueue();
        DeviceBuffer<float[]> x = context.buffer(FLOAT, 2);
        DeviceBuffer<float[]> y = context.buffer(FLOAT, 2);
        DeviceBuffer<float[]> copy = context.buffer(FLOAT, 2);
        float[] values = {1, 2};
        UserEvent gate = gate();

        Event written = up.writeAsync(x, values, gate);
        Arrays.fill(values, -1);
        Event computed =
                context.build(SAXPY).kernel("saxpy").over(2).after(written).submit(3f, x, y);
        PendingRead<float[]> result = down.readAsync(copy, up.copyAsync(y, copy, computed));

        assertThat(List.of(written, computed, result)).noneMatch(Event::isDone);
        gate.complete();
        assertThat(result.get()).containsExactly(3, 6);
        assertThat(List.of(written, computed, result)).allMatch(Event::isDone);
    }

    @Test
    void finishDeliversPendingReads() {
        DeviceBuffer<int[]> buffer = context.buffer(range(0, 500));
        int[][] targets = new int[500][1];
        for (int i = 0; i < targets.length; i++) {
            context.queue().readIntoAsync(buffer.slice(i, 1), targets[i]);
        }

        context.queue().finish();

        assertThat(Stream.of(targets).mapToInt(target -> target[0]).toArray()).isEqualTo(range(0, 500));
    }

    @Test
    void stagesRunOnOchresThreadsAndMayBlock() {
        DeviceBuffer<int[]> buffer = context.buffer(new int[] {42});
        UserEvent gate = gate();
        CompletableFuture<String> stage = buffer.readAsync(gate)
                .future()
                // On a driver's thread, waiting for a further command could never end.
                .thenApply(first -> first[0] + buffer.readAsync().future().join()[0] + " on "
                        + Thread.currentThread().getName());
        CompletableFuture<String> seen = new CompletableFuture<>();
        CompletableFuture<Boolean> unused = stage.thenApplyAsync(seen::complete);

        gate.complete();

        assertThat(valueOf(seen)).isEqualTo("84 on ochre-events");
    }

    @Test
    void failureReachesAwaitAndFutureAsItsTypedException() {
        UserEvent event = context.userEvent();
        CompletableFuture<?> future = event.future();

        event.fail(CL_OUT_OF_RESOURCES);

        assertThatThrownBy(event::await).isInstanceOf(OutOfResourcesException.class);
        assertThatThrownBy(() -> valueOf(future)).hasCauseInstanceOf(OutOfResourcesException.class);
    }

    @Test
    void readBehindAFailedEventFailsAndLeavesItsArrayAlone() {
        UserEvent gate = gate();
        int[] target = {7};
        PendingRead<int[]> read = context.newQueue().readIntoAsync(context.buffer(new int[] {1}), target, gate);
        CompletableFuture<int[]> future = read.future();

        gate.fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);

        assertThatThrownBy(() -> valueOf(future)).hasCauseInstanceOf(ExecStatusErrorForEventsInWaitListException.class);
        assertThatThrownBy(read::get).isInstanceOf(ExecStatusErrorForEventsInWaitListException.class);
        assertThat(target).containsExactly(7);
    }

    @Test
    void futureOutlivesItsContext() {
        DeviceBuffer<int[]> buffer = context.buffer(INT, 1000);
        context.build(SET).kernel("set").over(1000).run(buffer, 5);
        CompletableFuture<int[]> future = buffer.readAsync().future();

        context.close();

        assertThat(valueOf(future)).containsOnly(5);
    }

    @Test
    void closingTheContextFailsWhatWaitsForAUserEvent() {
        CompletableFuture<int[]> future =
                context.buffer(INT, 1).readAsync(gate()).future();

        context.close();

        assertThatThrownBy(() -> valueOf(future)).hasCauseInstanceOf(CLException.class);
    }

    @Test
    void cancellingOneFutureLeavesTheOthers() {
        UserEvent gate = gate();
        PendingRead<int[]> read = context.buffer(new int[] {3}).readAsync(gate);

        read.future().cancel(true);
        gate.complete();

        assertThat(valueOf(read.future())).containsExactly(3);
    }

    @Test
    void manyPendingFuturesTakeFewThreads() {
        DeviceBuffer<int[]> buffer = context.buffer(new int[] {1});
        UserEvent gate = gate();
        int before = Thread.activeCount();
        List<CompletableFuture<int[]>> futures = Stream.generate(
                        () -> buffer.readAsync(gate).future())
                .limit(1000)
                .toList();

        assertThat(Thread.activeCount() - before)
                .isLessThan(10 + Runtime.getRuntime().availableProcessors());
        gate.complete();
        assertThat(futures.stream().mapToInt(future -> valueOf(future)[0]).sum())
                .isEqualTo(1000);
    }

    @Test
    void profilingQueuesTimeTheirCommands() {
        Launch set = context.build(SET).kernel("set").over(1 << 12);
        DeviceBuffer<int[]> out = context.buffer(INT, 1 << 12);

        assertThat(set.on(context.newQueue(CommandQueue.Option.PROFILING))
                        .submit(out, 1)
                        .duration())
                .isPositive();
    }

    @Test
    void outOfOrderQueueFollowsDependencies() {
        CommandQueue queue = context.newQueue(CommandQueue.Option.OUT_OF_ORDER);
        DeviceBuffer<int[]> buffer = context.buffer(INT, 1);
        UserEvent gate = gate();

        Event written = queue.writeAsync(buffer, new int[] {4}, gate);
        PendingRead<int[]> read = queue.readAsync(buffer, queue.marker(written));
        gate.complete();

        assertThat(read.get()).containsExactly(4);
    }
}
