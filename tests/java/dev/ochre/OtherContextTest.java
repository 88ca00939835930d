package dev.ochre;

import static dev.ochre.ElementType.FLOAT;
import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.CL_OUT_OF_RESOURCES;

import dev.ochre.testing.Fork;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.cl_event;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Events and buffers of one context, in the commands of another. */
class OtherContextTest extends WithContext {
    private Context other;

    @BeforeEach
    void openOther() {
        other = Context.wrap(device.newContext());
    }

    @AfterEach
    void closeOther() {
        other.close();
    }

    /** Each way to give a command an event, on a queue of its own. */
    private List<Function<Event, Event>> commandsOfOther() {
        Kernel set = other.build(SET).kernel("set");
        return List.of(
                after -> other.newQueue().marker(after),
                after -> other.newQueue().writeAsync(other.buffer(INT, 2), new int[2], after),
                after -> other.newQueue().readAsync(other.buffer(INT, 2), after),
                after -> other.newQueue().writeAsync(other.buffer(INT, 2), other.hostBuffer(INT, 2), after),
                after -> other.newQueue().readIntoAsync(other.buffer(INT, 2), other.hostBuffer(INT, 2), after),
                after -> other.newQueue().copyAsync(other.buffer(INT, 2), other.buffer(INT, 2), after),
                after -> set.over(2).on(other.newQueue()).after(after).submit(other.buffer(INT, 2), 1),
                after -> set.over(0).on(other.newQueue()).after(after).submit(other.buffer(INT, 2), 1));
    }

    @Test
    void everyCommandWaitsForAnotherContextsEvent() throws Exception {
        UserEvent gate = gate();
        Event marker = context.queue().marker(gate);
        List<Event> waiting =
                commandsOfOther().stream().map(it -> it.apply(marker)).toList();
        assertThat(waiting.get(0).await(Duration.ofMillis(50))).isFalse();
        assertThat(waiting).noneMatch(Event::isDone);

        gate.complete();

        waiting.forEach(Event::await);
    }

    @Test
    void everyCommandFailsWithAnotherContextsEvent() {
        UserEvent gate = gate();
        List<Event> waiting =
                commandsOfOther().stream().map(it -> it.apply(gate)).toList();

        gate.fail(CL_OUT_OF_RESOURCES);

        for (Event event : waiting) {
            assertThatThrownBy(event::await).isInstanceOf(CLException.class);
        }
    }

    @Test
    void eventThatHasEndedHoldsNothingBack() {
        Event written = context.buffer(INT, 2).writeAsync(new int[] {1, 2});
        written.await();

        List<Event> started =
                commandsOfOther().stream().map(it -> it.apply(written)).toList();

        started.forEach(Event::await);
        assertThat(started).allMatch(Event::isDone);
    }

    @Test
    void eventThatHasFailedAlreadyFailsTheCommand() {
        UserEvent failed = gate();
        failed.fail(CL_OUT_OF_RESOURCES);
        DeviceBuffer<int[]> buffer = other.buffer(new int[] {1});
        int[] target = {0};

        assertThatThrownBy(() ->
                        other.newQueue().readIntoAsync(buffer, target, failed).await())
                .isInstanceOf(CLException.class);
        assertThat(target).containsExactly(0);
    }

    @Test
    void wrappedEventIsFlushedAndAwaited() {
        int[] values = {7};
        cl_event filled = new cl_event();
        DeviceBuffer<int[]> buffer = context.buffer(INT, 1);
        CL.clEnqueueFillBuffer(context.queue().handle(), buffer.handle(), Pointer.to(values), 4, 0, 4, 0, null, filled);
        Event wrapped = Event.wrap(context, device.own(filled));

        other.queue().marker(wrapped).await();

        assertThat(wrapped.isDone()).isTrue();
    }

    @Test
    void closedEventIsRefused() {
        Event marker = context.queue().marker();
        marker.close();

        assertThatIllegalStateException().isThrownBy(() -> other.queue().marker(marker));
    }

    @Test
    void writeSendsWhatAnotherContextsReadFetches() {
        UserEvent gate = gate();
        int[] array = new int[3];
        DeviceBuffer<int[]> target = other.buffer(INT, 3);
        Event read = context.queue().readIntoAsync(context.buffer(range(1, 4)), array, gate);
        target.writeAsync(array, read);

        gate.complete();

        assertThat(target.read()).containsExactly(1, 2, 3);
        assertThat(array).containsExactly(1, 2, 3);
    }

    @Test
    void hostBufferCarriesDataAndMayBeClosedMeanwhile() {
        UserEvent gate = gate();
        DeviceBuffer<int[]> target = other.buffer(INT, 3);
        DeviceBuffer<int[]> source = context.buffer(range(1, 4));
        try (HostBuffer<int[]> carrier = context.hostBuffer(INT, 3)) {
            other.queue().writeAsync(target, carrier, context.queue().readIntoAsync(source, carrier, gate));
        }

        gate.complete();

        assertThat(target.read()).containsExactly(1, 2, 3);
    }

    @Test
    void copyTakesItsPlaceInBothDefaultQueues() {
        DeviceBuffer<int[]> here = context.buffer(INT, 6);
        DeviceBuffer<int[]> there = other.buffer(INT, 6);
        for (int round = 1; round <= 50; round++) {
            here.fill(new int[] {round});
            there.fill(new int[] {-1});
            here.slice(1, 3).copyTo(there.slice(2, 3));
            here.fill(new int[] {0});
            there.copyTo(here);

            assertThat(here.read()).containsExactly(-1, -1, round, round, round, -1);
        }
    }

    @Test
    void queueOfEitherContextCopies() {
        DeviceBuffer<int[]> source = context.buffer(range(0, 1000));
        for (CommandQueue queue : List.of(context.newQueue(), other.newQueue())) {
            DeviceBuffer<int[]> target = other.buffer(INT, 1000);

            queue.copyAsync(source, target);
            queue.finish();

            assertThat(other.newQueue().readAsync(target).get()).isEqualTo(range(0, 1000));
        }
        assertThat(other.queue()
                        .copyAsync(source.slice(0, 0), other.buffer(INT, 0))
                        .future())
                .succeedsWithin(Duration.ofMinutes(2));
    }

    @Test
    void checksSeeTheOrderThatAnotherContextGives() {
        assertThat(Fork.of(CopyAndRead.class)
                        .property("ochre.check", "true")
                        .run()
                        .succeeded()
                        .stdout())
                .contains("copied 7");
    }

    static final class CopyAndRead {
        public static void main(String[] args) {
            try (Context here = Context.create();
                    Context there = Context.create()) {
                DeviceBuffer<int[]> source = here.buffer(new int[] {7});
                DeviceBuffer<int[]> target = there.buffer(INT, 1);

                here.newQueue().copyAsync(source, target).await();

                source.write(new int[] {8});
                System.out.println(
                        "copied " + there.newQueue().readAsync(target).get()[0]);
            }
        }
    }

    @Test
    void copyInSeveralPartsIsWhole() {
        int length = (int) (CrossCopy.PART_BYTES / Integer.BYTES) + 5;
        int[] values = range(0, length + 1);
        DeviceBuffer<int[]> target = other.buffer(INT, length + 2);

        context.buffer(values).slice(1, length).copyTo(target.slice(2, length));

        assertThat(Arrays.mismatch(target.read(), 1, length + 2, values, 0, length + 1))
                .isEqualTo(-1);
    }

    @Test
    void copyFailsWithWhatItWaitsFor() {
        UserEvent gate = gate();
        List<Event> copies = new ArrayList<>();
        long severalParts = CrossCopy.PART_BYTES / Integer.BYTES + 1;
        for (long length : new long[] {2, severalParts}) {
            for (Context owner : List.of(context, other)) {
                copies.add(owner.newQueue().copyAsync(context.buffer(INT, length), other.buffer(INT, length), gate));
            }
        }

        gate.fail(CL_OUT_OF_RESOURCES);

        for (Event copy : copies) {
            assertThatThrownBy(copy::await).as("copy %d", copies.indexOf(copy)).isInstanceOf(CLException.class);
        }
    }

    @Test
    void closedHostBufferOutlastsTransfersThatAllFail() {
        for (Context owner : List.of(context, other)) {
            UserEvent gate = gate();
            List<Event> writes = new ArrayList<>();
            try (HostBuffer<int[]> host = owner.hostBuffer(INT, 2)) {
                for (int i = 0; i < 3; i++) {
                    writes.add(context.newQueue().writeAsync(context.buffer(INT, 2), host, gate));
                }
            }

            gate.fail(CL_OUT_OF_RESOURCES);

            for (Event write : writes) {
                assertThatThrownBy(write::await).isInstanceOf(CLException.class);
            }
            assertThat(owner.buffer(range(1, 4)).read()).isEqualTo(range(1, 4));
        }
    }

    @Test
    void closingTheWaitingContextNeitherWaitsNorFailsItsCommands() {
        UserEvent gate = gate();
        CompletableFuture<int[]> values =
                other.buffer(range(1, 4)).readAsync(gate).future();

        other.close();
        gate.complete();

        assertThat(valueOf(values)).containsExactly(1, 2, 3);
    }

    @Test
    void closingTheSourceLosesNoCopy() {
        DeviceBuffer<int[]> target = context.buffer(INT, 100_000);

        other.buffer(range(0, 100_000)).copyTo(target);
        other.close();

        assertThat(target.read()).isEqualTo(range(0, 100_000));
    }

    @Test
    @SuppressWarnings({"unchecked", "rawtypes"}) // As a language without generics could.
    void unsuitableCopiesAreRefused() {
        DeviceBuffer<int[]> source = context.buffer(INT, 2);

        assertThatIllegalArgumentException().isThrownBy(() -> source.copyTo(other.buffer(INT, 3)));
        assertThatIllegalArgumentException().isThrownBy(() -> source.copyTo((DeviceBuffer) other.buffer(FLOAT, 2)));
        try (Context third = Context.create(context.device())) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> third.queue().copyAsync(source, other.buffer(INT, 2)))
                    .withMessageEndingWith("belongs to this queue's context");
        }
    }
}
