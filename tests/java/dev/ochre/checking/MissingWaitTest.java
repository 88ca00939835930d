package dev.ochre.checking;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.CommandQueue;
import dev.ochre.Context;
import dev.ochre.DeviceBuffer;
import dev.ochre.Event;
import dev.ochre.Kernel;
import dev.ochre.error.MappedArgumentException;
import dev.ochre.error.MissingWaitException;
import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.transfer.Checklist;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MissingWaitTest extends WithChecks {
    private static final int LENGTH = 64;

    private cl_command_queue other;
    private cl_mem in;
    private cl_mem out;

    @BeforeEach
    void makeASecondQueue() {
        other = device.newQueue(0);
        in = device.buffer(new int[LENGTH]);
        out = device.buffer(new int[LENGTH]);
    }

    private cl_event fill(cl_command_queue queue, cl_mem buffer, int first, int count, cl_event... after) {
        cl_event event = new cl_event();
        clEnqueueFillBuffer(
                queue,
                buffer,
                Pointer.to(new int[] {5}),
                4,
                4L * first,
                4L * count,
                after.length,
                after.length == 0 ? null : after,
                event);
        return device.own(event);
    }

    @Test
    void readOfWhatALaunchWroteOnAnotherQueueNamesBoth() {
        launch(other, kernel("increment", in, out), LENGTH);

        MissingWaitException thrown = found(MissingWaitException.class, () -> device.readInts(out, 10));

        assertThat(thrown)
                .hasMessage("clEnqueueReadBuffer reads bytes 0 to 39 of a buffer, and kernel \"increment\" writes them"
                        + " through argument 1 (global int* out), but nothing orders the two commands");
        assertThat(methods(thrown.getFinding().enqueuedAt())).contains("readInts");
        assertThat(methods(thrown.getFinding().otherEnqueuedAt())).contains("launch");
    }

    @Test
    void pointerThatIsNotConstIsOnlyReadUnlessItChanges() {
        cl_kernel increment = kernel("increment", in, out);
        launch(other, increment, LENGTH);

        launch(device.queue(), with(increment, in, device.buffer(new int[LENGTH])), LENGTH);
        assertThat(device.readInts(in, LENGTH)).containsOnly(0);

        assertThat(found(MissingWaitException.class, () -> fill(device.queue(), in, 3, LENGTH - 3)))
                .hasMessageContaining("kernel \"increment\" may read them");
    }

    @Test
    void launchesThatChangeDifferentElementsNeedNoOrder() {
        cl_kernel poke = kernel("poke");

        launch(other, with(poke, out, 1), 1);
        launch(device.queue(), with(poke, out, 2), 1);

        assertThat(found(MissingWaitException.class, () -> fill(device.queue(), out, 0, 2)))
                .hasMessageContaining("bytes 4 to");
    }

    @Test
    void haloMayBeWrittenBesideALaunch() {
        launch(other, kernel("increment", in, out), LENGTH);
        long[] zero = {0, 0, 0};

        fill(device.queue(), in, 0, 8);
        assertThat(clEnqueueWriteBufferRect(
                        device.queue(),
                        in,
                        true,
                        zero,
                        zero,
                        new long[] {4, 8, 1},
                        32,
                        0,
                        0,
                        0,
                        Pointer.to(new int[8]),
                        0,
                        null,
                        null))
                .isZero();
    }

    @Test
    void launchThatStoresWhatIsThereIsNotTakenForARead() {
        fill(other, out, 0, LENGTH - 1);
        cl_kernel clear = with(
                device.kernel("kernel void clear(global int* out, int at) { out[at] = 0; }", "clear"), out, LENGTH - 1);

        assertThat(device.launch(clear, 1)).isZero();
    }

    @Test
    void launchesMayWriteDifferentBytesOfOneElement() {
        cl_kernel mark =
                device.kernel("kernel void mark(global int* out, int at) { ((global char*) out)[at] = 1; }", "mark");
        launch(other, with(mark, out, 0), 1);

        assertThat(device.launch(with(mark, out, 1), 1)).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"wait list", "marker", "old barrier", "finish", "wait", "blocking call", "query", "callback"})
    void anyWayOfOrderingCounts(String way) {
        cl_event written = fill(other, in, 0, LENGTH);
        cl_event[] after = {};
        switch (way) {
            case "wait list" -> after = new cl_event[] {written};
            case "marker" -> clEnqueueMarkerWithWaitList(device.queue(), 1, new cl_event[] {written}, null);
            case "old barrier" -> oldBarrier(written);
            case "finish" -> clFinish(other);
            case "wait" -> clWaitForEvents(1, new cl_event[] {written});
            case "blocking call" ->
                clEnqueueReadBuffer(other, device.buffer(4), true, 0, 4, Pointer.to(new int[1]), 0, null, null);
            case "query" ->
                assertThat(TestDevice.number((size, value, ret) ->
                                clGetEventInfo(written, CL_EVENT_COMMAND_EXECUTION_STATUS, size, value, ret)))
                        .isZero();
            default -> clSetEventCallback(written, CL_COMPLETE, (event, status, data) -> {}, null);
        }

        launch(device.queue(), kernel("increment", in, out), LENGTH, after);

        assertThat(device.readInts(out, LENGTH)).containsOnly(6);
    }

    @SuppressWarnings("deprecation")
    private void oldBarrier(cl_event awaited) {
        clEnqueueWaitForEvents(device.queue(), 1, new cl_event[] {awaited});
    }

    @Test
    void outOfOrderQueueNeedsABarrier() {
        cl_command_queue loose = device.newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        cl_kernel increment = kernel("increment", in, out);
        fill(loose, in, 0, LENGTH);
        clEnqueueMarkerWithWaitList(loose, 0, null, null);

        found(MissingWaitException.class, () -> launch(loose, increment, LENGTH));

        clEnqueueBarrierWithWaitList(loose, 0, null, null);
        launch(loose, increment, LENGTH);
    }

    @Test
    void commandBehindAUserEventComesAfterWhatTheHostSawBeforeSettingIt() {
        cl_event first = gate();
        fill(other, out, 0, 4, first);
        fill(device.queue(), out, 0, 4);
        clFinish(device.queue());
        clSetUserEventStatus(first, CL_COMPLETE);
        clFinish(other);

        cl_event second = gate();
        fill(other, out, 0, 4, second);
        fill(device.queue(), out, 0, 4);
        clSetUserEventStatus(second, CL_COMPLETE);
        found(MissingWaitException.class, () -> clFinish(other));
    }

    @ParameterizedTest
    @ValueSource(longs = {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE})
    void whatFollowsABarrierFollowsAnotherThreadsBlockedWrite(long properties) {
        cl_command_queue queue = device.newQueue(properties);
        cl_event[] gate = {gate()};
        Pointer source = Pointer.to(new int[LENGTH]);
        var write = Checklist.blockedCall(
                () -> clEnqueueWriteBuffer(queue, in, true, 0, 4L * LENGTH, source, 1, gate, null));
        cl_event barrier = new cl_event();
        clEnqueueBarrierWithWaitList(queue, 0, null, barrier);
        fill(queue, in, 0, 4);
        fill(other, in, 4, 4, device.own(barrier));

        clSetUserEventStatus(gate[0], CL_COMPLETE);

        assertThat(write.join()).isZero();
        clFinish(queue);
        clFinish(other);
        assertThat(device.readInts(in, 9)).containsExactly(5, 5, 5, 5, 5, 5, 5, 5, 0);
    }

    @Test
    void objectApiDoesNotTakeItsOwnPollingForAWait() {
        Context context = context();
        CommandQueue uploads = context.newQueue();
        DeviceBuffer<int[]> source = context.buffer(new int[LENGTH]);
        DeviceBuffer<int[]> target = context.buffer(new int[LENGTH]);
        Kernel increment = context.build(KERNELS).kernel("increment");
        Event written = uploads.writeAsync(source, new int[LENGTH]);

        found(MissingWaitException.class, () -> increment.over(LENGTH).run(source, target));

        increment.over(LENGTH).after(written).run(source, target);
    }

    /** The model knows every ancestor of every command. Runs are longer than the window that the checks keep. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void randomProgramsAreJudgedAsAModelJudgesThem(long seed) {
        record Fill(cl_event event, int element, BitSet past) {}
        Random random = new Random(seed);
        cl_command_queue[] queues = {device.queue(), other, device.newQueue(0)};
        BitSet[] queued = {new BitSet(), new BitSet(), new BitSet()};
        BitSet seen = new BitSet();
        List<Fill> fills = new ArrayList<>();
        int findings = 0;
        setExceptionsEnabled(false);

        for (int serial = 0; serial < 1500; serial++) {
            int queue = random.nextInt(queues.length);
            int element = random.nextInt(LENGTH);
            Fill awaited = serial > 0 && random.nextInt(8) == 0
                    ? fills.get(serial - 1 - random.nextInt(Math.min(serial, 200)))
                    : null;
            BitSet past = queued[queue];
            past.or(seen);
            past.or(awaited == null ? seen : awaited.past);
            boolean collides = false;
            for (int earlier = past.nextClearBit(0); earlier < serial; earlier = past.nextClearBit(earlier + 1)) {
                collides |= fills.get(earlier).element == element;
            }
            past.set(serial);
            cl_event event = new cl_event();
            int status = clEnqueueFillBuffer(
                    queues[queue],
                    out,
                    Pointer.to(new int[1]),
                    4,
                    4L * element,
                    4,
                    awaited == null ? 0 : 1,
                    awaited == null ? null : new cl_event[] {awaited.event},
                    event);
            fills.add(new Fill(device.own(event), element, (BitSet) past.clone()));

            assertThat(status).as("command %d", serial).isEqualTo(collides ? CL_MISSING_WAIT_OCHRE : CL_SUCCESS);
            findings += collides ? 1 : 0;
            if (random.nextInt(60) == 0) {
                clFinish(queues[queue]);
                seen.or(past);
            }
        }
        assertThat(findings).isBetween(100, 1400);
    }

    @Test
    void launchOnABufferThatIsMappedForWritingIsAFinding() {
        cl_kernel increment = kernel("increment", in, out);
        ByteBuffer mapped = map(CL_MAP_WRITE);

        MappedArgumentException thrown = found(MappedArgumentException.class, () -> device.launch(increment, LENGTH));

        assertThat(thrown)
                .hasMessage(
                        "kernel \"increment\" was launched while argument 0 (global int* in) is mapped for writing");
        assertThat(methods(thrown.getFinding().otherEnqueuedAt())).contains("map");
        clEnqueueUnmapMemObject(device.queue(), in, mapped, 0, null, null);
        ByteBuffer forReading = map(CL_MAP_READ);
        device.launch(increment, LENGTH);
        clEnqueueUnmapMemObject(device.queue(), in, forReading, 0, null, null);
    }

    private ByteBuffer map(long flags) {
        return clEnqueueMapBuffer(device.queue(), in, true, flags, 0, 4 * LENGTH, 0, null, null, null);
    }
}
