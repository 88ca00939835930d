package dev.ochre;

import static dev.ochre.CommandQueue.Option.OUT_OF_ORDER;
import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.CL_COMPLETE;
import static org.jocl.CL.clSetUserEventStatus;

import dev.ochre.testing.Await;
import dev.ochre.testing.FakeDriver;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DeliveryOrderTest extends WithContext {
    private static final int ROUNDS = 200;
    /** Long enough that a copy takes a while. */
    private static final int LENGTH = 50_000;

    /** The ways to learn that a read on the default queue has ended. */
    @SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
    enum Way {
        ITS_EVENT((context, read) -> read.await()),
        FINISH((context, read) -> context.queue().finish()),
        MARKER((context, read) -> context.queue().marker().await()),
        POLLED_MARKER((context, read) ->
                Await.until("the marker has ended", context.queue().marker()::isDone)),
        MARKER_FUTURE(
                (context, read) -> WithContext.valueOf(context.queue().marker().future())),
        LATER_READ((context, read) -> context.buffer(INT, 1).read()),
        LATER_ASYNC_READ((context, read) -> context.buffer(INT, 1).readAsync().get()),
        LATER_WRITE((context, read) -> context.buffer(INT, 1).write(new int[1])),
        LATER_MAP((context, read) -> context.buffer(INT, 1).map().close()),
        OTHER_QUEUE((context, read) -> {
            try (CommandQueue other = context.newQueue()) {
                other.marker(read).await();
            }
        }),
        OTHER_QUEUE_FINISHED((context, read) -> {
            try (CommandQueue other = context.newQueue()) {
                other.marker(context.queue().marker());
                other.finish();
            }
        }),
        WRAPPED_QUEUE((context, read) -> {
            try (CommandQueue same = CommandQueue.wrap(context, context.queue().handle())) {
                same.finish();
            }
        }),
        HANDLE_FINISHED((context, read) -> CL.clFinish(context.queue().handle())),
        HANDLE_AWAITED((context, read) -> CL.clWaitForEvents(1, new cl_event[] {read.handle()})),
        HANDLE_POLLED((context, read) -> Await.until("the read has ended", () -> {
            int[] status = new int[1];
            CL.clGetEventInfo(read.handle(), CL.CL_EVENT_COMMAND_EXECUTION_STATUS, 4, Pointer.to(status), null);
            return status[0] == CL_COMPLETE;
        })),
        HANDLE_READ((context, read) -> CL.clEnqueueReadBuffer(
                context.queue().handle(),
                context.buffer(INT, 1).handle(),
                true,
                0,
                4,
                Pointer.to(new int[1]),
                0,
                null,
                null)),
        WRAPPED_EVENT((context, read) -> Event.wrap(context, read.handle()).await());

        private final BiConsumer<Context, Event> learn;

        Way(BiConsumer<Context, Event> learn) {
            this.learn = learn;
        }
    }

    private DeviceBuffer<int[]> filled(int value) {
        DeviceBuffer<int[]> buffer = context.buffer(INT, LENGTH);
        buffer.fill(new int[] {value});
        context.queue().finish();
        return buffer;
    }

    private static void assertHolds(int[] array, int value) {
        assertThat(new int[] {array[array.length - 1], array[0]}).containsOnly(value);
    }

    @ParameterizedTest
    @EnumSource
    void arrayHoldsTheLastReadHoweverItsEndIsLearnt(Way way) {
        DeviceBuffer<int[]> first = filled(1);
        DeviceBuffer<int[]> second = filled(2);
        for (int round = 0; round < ROUNDS / 4; round++) {
            int[] array = new int[LENGTH];
            context.queue().readIntoAsync(first, array);

            way.learn.accept(context, context.queue().readIntoAsync(second, array));

            assertHolds(array, 2);
        }
    }

    @Test
    void blockingReadIsNotOverwrittenByAnEarlierOne() {
        DeviceBuffer<int[]> first = filled(1);
        DeviceBuffer<int[]> second = filled(2);
        int[] array = new int[LENGTH];
        for (int round = 0; round < ROUNDS; round++) {
            context.queue().readIntoAsync(first, array);
            second.readInto(array);
            context.queue().finish();

            assertHolds(array, 2);
        }
    }

    @Test
    void blockingWriteSendsWhatAnEarlierReadFetched() {
        DeviceBuffer<int[]> source = filled(1);
        DeviceBuffer<int[]> target = filled(2);
        for (int round = 0; round < ROUNDS; round++) {
            int[] array = new int[LENGTH];
            context.queue().readIntoAsync(source, array);
            target.write(array);

            assertHolds(target.read(), 1);
        }
    }

    @Test
    void transfersThroughHandlesKeepTheirPlace() {
        DeviceBuffer<int[]> first = filled(1);
        DeviceBuffer<int[]> second = filled(2);
        DeviceBuffer<int[]> copy = filled(3);
        cl_command_queue queue = context.queue().handle();
        for (int round = 0; round < ROUNDS; round++) {
            int[] array = new int[LENGTH];
            context.queue().readIntoAsync(first, array);
            CL.clEnqueueWriteBuffer(queue, copy.handle(), true, 0, 4L * LENGTH, Pointer.to(array), 0, null, null);
            context.queue().readIntoAsync(first, array);
            CL.clEnqueueReadBuffer(queue, second.handle(), true, 0, 4L * LENGTH, Pointer.to(array), 0, null, null);

            assertHolds(copy.read(), 1);
            assertHolds(array, 2);
        }
    }

    @Test
    void asyncWriteSendsWhatAnEarlierReadWillFetchAndDoesNotWaitForIt() {
        DeviceBuffer<int[]> source = filled(1);
        DeviceBuffer<int[]> sameQueue = filled(2);
        DeviceBuffer<int[]> otherQueue = filled(3);
        DeviceBuffer<int[]> unordered = filled(4);
        int[] array = new int[LENGTH];
        Arrays.fill(array, 5);
        UserEvent gate = gate();

        Event read = context.queue().readIntoAsync(source, array, gate);
        sameQueue.writeAsync(array);
        Event afterRead = context.newQueue().writeAsync(otherQueue, array, read);
        context.newQueue().writeAsync(unordered, array).await();
        gate.complete();
        afterRead.await();

        assertHolds(sameQueue.read(), 1);
        assertHolds(otherQueue.read(), 1);
        assertHolds(unordered.read(), 5);
    }

    @Test
    void writeOfWhatAFailedReadWouldHaveFetchedFails() {
        DeviceBuffer<int[]> source = filled(1);
        DeviceBuffer<int[]> target = filled(2);
        CommandQueue queue = context.newQueue();
        int[] array = new int[LENGTH];
        UserEvent gate = gate();
        queue.readIntoAsync(source, array, gate);
        Event written = queue.writeAsync(target, array);

        gate.close();

        assertThatThrownBy(written::await).isInstanceOf(CLException.class);
    }

    @Test
    void eventsOrderTheReadsOfAnOutOfOrderQueue() {
        DeviceBuffer<int[]> first = filled(1);
        DeviceBuffer<int[]> second = filled(2);
        CommandQueue queue = context.newQueue(OUT_OF_ORDER);
        for (int round = 0; round < ROUNDS; round++) {
            int[] array = new int[LENGTH];
            Event earlier = queue.readIntoAsync(first, array);

            queue.readIntoAsync(second, array, queue.marker(earlier)).await();

            assertHolds(array, 2);
            earlier.await();
            assertHolds(array, 2);
        }
    }

    @Test
    void readThatIsHeldBackDoesNotHoldBackOthers() {
        CommandQueue queue = context.newQueue(OUT_OF_ORDER);
        DeviceBuffer<int[]> first = filled(1);
        DeviceBuffer<int[]> second = filled(2);
        int[] array = new int[LENGTH];
        UserEvent gate = gate();
        Event held = queue.readIntoAsync(first, array, gate);

        context.queue().readIntoAsync(second, array).await();
        assertHolds(array, 2);

        clSetUserEventStatus(gate.handle(), CL_COMPLETE);
        queue.marker(held).await();
        assertHolds(array, 1);
    }

    @Test
    void waitAsksLittleAboutReadsThatWaitForEvents() {
        device.skipWhereGatesHang();

        assertThat(FakeDriver.fork(HeldReads.class).run().succeeded().stdout()).contains("all arrived");
    }

    /** Reads of an out-of-order queue: some wait for the same two events, and some each for the one before. */
    static final class HeldReads {
        private static final int READS = 500;
        private static final int WAITS = 20;
        /** The core itself asks about some dozens of commands, however many there are. */
        private static final int QUESTIONS_PER_WAIT = 200;

        public static void main(String[] args) {
            FakeDriver.connect();
            try (Context context = Context.create()) {
                DeviceBuffer<int[]> numbers = context.buffer(range(0, READS));
                DeviceBuffer<int[]> unrelated = context.buffer(INT, 1);
                CommandQueue queue = context.newQueue(OUT_OF_ORDER);
                UserEvent early = context.userEvent();
                UserEvent late = context.userEvent();
                int[][] own = new int[READS][1];
                int[] shared = new int[1];
                try (Event first = behind(context, early);
                        Event second = behind(context, late)) {
                    Event previous = second;
                    for (int i = 0; i < READS; i++) {
                        queue.readIntoAsync(numbers.slice(i, 1), own[i], first, second);
                        previous = queue.readIntoAsync(numbers.slice(i, 1), shared, previous);
                    }
                    early.complete();
                    first.await();
                }

                FakeDriver.fail("clGetEventInfo", QUESTIONS_PER_WAIT * WAITS, CL.CL_OUT_OF_RESOURCES);
                for (int i = 0; i < WAITS; i++) {
                    unrelated.read();
                }
                assertThat(FakeDriver.heal()).isNull();

                late.complete();
                queue.finish();
                assertThat(shared).containsExactly(READS - 1);
                assertThat(IntStream.range(0, READS)).allMatch(i -> own[i][0] == i);
            }
            System.out.println("all arrived");
        }

        /** An event that only its queue's order ties to the gate, so that it is like that of a long kernel. */
        private static Event behind(Context context, UserEvent gate) {
            CommandQueue queue = context.newQueue();
            queue.marker(gate);
            return queue.marker();
        }
    }

    @Test
    void thousandsOfPendingReadsArriveInOrder() {
        int count = 5000;
        DeviceBuffer<int[]> numbers = context.buffer(range(0, 100));
        List<DeviceBuffer<int[]>> slices =
                IntStream.range(0, 100).mapToObj(i -> numbers.slice(i, 1)).toList();
        List<int[]> own = new ArrayList<>();
        int[] shared = new int[1];
        UserEvent gate = gate();
        context.queue().marker(gate);
        for (int i = 0; i < count; i++) {
            own.add(new int[1]);
            context.queue().readIntoAsync(slices.get(i % 100), own.get(i));
            context.queue().readIntoAsync(slices.get(i % 100), shared);
        }

        gate.complete();
        context.queue().marker().await();

        assertThat(shared).containsExactly(99);
        assertThat(IntStream.range(0, count)).allMatch(i -> own.get(i)[0] == i % 100);
    }
}
