package org.jocl.fuzz;

import static dev.ochre.testing.Checks.direct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.TestDevice;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jocl.*;

/** Events, user events and their callbacks. */
final class EventMoves {
    private final World world;
    private final AtomicInteger awaitedCallbacks = new AtomicInteger();
    private final AtomicReference<String> callbackFault = new AtomicReference<>();
    private final Set<cl_event> watched = Collections.newSetFromMap(new IdentityHashMap<>());

    EventMoves(World world) {
        this.world = world;
    }

    List<Runnable> all() {
        return List.of(
                this::closeGate, this::mark, this::watch, this::release, this::release, this::await, this::failGate);
    }

    private cl_event userEvent() {
        return world.judge.create(Verdict.VALID, code -> clCreateUserEvent(world.device.context(), code), "user event");
    }

    private void closeGate() {
        cl_event[] gate = {userEvent()};
        world.gates.add(gate[0]);
        world.judge.call(Verdict.VALID, () -> clEnqueueMarkerWithWaitList(world.queue(), 1, gate, null), "close gate");
    }

    private void mark() {
        World.Command c = world.command(false);
        boolean barrier = world.oneIn(2);
        c.enqueue(
                Verdict.VALID,
                () -> barrier
                        ? clEnqueueBarrierWithWaitList(c.queue, c.count, c.waits, c.event)
                        : clEnqueueMarkerWithWaitList(c.queue, c.count, c.waits, c.event),
                "mark");
    }

    private void watch() {
        if (!world.events.isEmpty()) {
            cl_event event = world.events.get(world.events.size() - 1);
            watched.add(event);
            watch(event, true);
        }
    }

    private void watch(cl_event event, boolean succeeds) {
        awaitedCallbacks.incrementAndGet();
        EventCallbackFunction callback = (handle, status, data) -> {
            int[] type = new int[1];
            Throwable thrown =
                    catchThrowable(() -> clGetEventInfo(handle, CL_EVENT_COMMAND_TYPE, 4, Pointer.to(type), null));
            if (type[0] == 0 || !handle.equals(data) || (succeeds && status != CL_COMPLETE)) {
                callbackFault.set(handle + " for " + data + ", status " + status + ", " + thrown);
            }
            awaitedCallbacks.decrementAndGet();
        };
        world.judge.call(Verdict.VALID, () -> clSetEventCallback(event, CL_COMPLETE, callback, event), "callback");
    }

    private void release() {
        while (world.events.size() > 3) {
            cl_event event = world.events.remove(world.below(world.events.size()));
            world.judge.call(Verdict.VALID, () -> clReleaseEvent(event), "release event");
            if (world.oneIn(5)) {
                // A pending callback keeps its event retainable.
                boolean retain = !watched.contains(event) && world.oneIn(2);
                world.judge.call(
                        Verdict.INVALID,
                        () -> retain ? clRetainEvent(event) : clReleaseEvent(event),
                        "use released event",
                        retain);
            }
            watched.remove(event);
        }
    }

    private void await() {
        if (world.events.isEmpty() || world.oneIn(2)) {
            world.finish();
        } else {
            world.openGates();
            world.judge.call(
                    Verdict.VALID, () -> clWaitForEvents(1, new cl_event[] {world.pick(world.events)}), "wait");
        }
    }

    /** On a queue and a buffer of their own, whose state is undefined afterwards. */
    @SuppressWarnings("deprecation")
    private void failGate() {
        if (!world.oneIn(20)) {
            return;
        }
        cl_command_queue queue = clCreateCommandQueue(world.device.context(), world.device.id(), 0, null);
        cl_mem buffer = clCreateBuffer(world.device.context(), 0, 64, null, null);
        cl_event[] gate = {userEvent()};
        cl_event write = new cl_event();
        world.judge.call(
                Verdict.VALID,
                () -> clEnqueueWriteBuffer(queue, buffer, false, 0, 64, Pointer.to(direct(64)), 1, gate, write),
                "doomed write");
        watch(write, false);
        world.judge.call(Verdict.VALID, () -> clSetUserEventStatus(gate[0], -1), "fail gate");
        world.judge.call(Verdict.INVALID, () -> clSetUserEventStatus(gate[0], CL_COMPLETE), "set status again");
        world.judge.call(Verdict.EITHER, () -> clFinish(queue), "finish failed queue");
        Stream.of(write, gate[0], buffer, queue).forEach(TestDevice::release);
    }

    void end() {
        Await.until("every callback has run once", () -> awaitedCallbacks.get() == 0);
        assertThat(callbackFault.get()).isNull();
        world.events.forEach(CL::clReleaseEvent);
    }
}
