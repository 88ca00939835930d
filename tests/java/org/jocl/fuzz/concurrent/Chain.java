package org.jocl.fuzz.concurrent;

import static org.jocl.CL.*;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jocl.*;
import org.jocl.fuzz.Journal;

/**
 * Commands that run one after the other, so that the model can apply each as it is enqueued. They wander between
 * queues, and are ordered by any means that OpenCL has. One thread at a time uses a chain.
 */
final class Chain {
    private static final int MOST_OPEN_CHECKS = 6;

    /** An enqueue function, given everything but the arguments that all of them share. */
    interface Command {
        void enqueue(cl_command_queue queue, int waitCount, cl_event[] waitList, cl_event event);
    }

    private final List<cl_event> waits = new ArrayList<>();
    private final List<Runnable> checks = new ArrayList<>();
    private Actor actor;
    private List<Queue> queues;

    /** Where the latest command went; null at first, and after {@link #leaveQueue}. */
    private Queue queue;

    /** An event that ends no earlier than the latest command, or null. */
    private cl_event end;

    private boolean pending;

    Chain(Actor actor, List<Queue> queues) {
        handTo(actor, queues);
    }

    void handTo(Actor next, List<Queue> itsQueues) {
        actor = next;
        queues = itsQueues;
    }

    /** Enqueues a command of the given {@code CL_COMMAND} type. The description is for the journal. */
    void enqueue(int type, boolean blocking, Command command, Object... description) {
        Dice dice = actor.dice();
        Queue next = queue != null && queues.contains(queue) && !dice.oneIn(5) ? queue : dice.pick(queues);
        if (pending && next.equals(queue)) {
            orderWithinQueue();
        } else if (pending) {
            orderBefore(next);
        }
        queue = next;
        dropEnd();
        end = dice.follows(Habit.ASKS_FOR_EVENTS) ? new cl_event() : null;
        if (blocking) {
            actor.beforeWaiting();
        }
        Journal.note(description, queue, "waits", waits.size(), end == null ? "no event" : "event");
        command.enqueue(queue.handle(), waits.size(), waits.isEmpty() ? null : waits.toArray(cl_event[]::new), end);
        pending = !blocking;
        dropWaits();
        if (dice.oneIn(4) && end != null && Shape.QUERIES.isOn()) {
            Journal.note("clGetEventInfo", "CL_EVENT_COMMAND_TYPE");
            Crew.requireEqual(Driver.info(end, CL_EVENT_COMMAND_TYPE), type, "the event's command type");
        }
    }

    /** Makes the next command wait for a gate that this thread holds. */
    void holdBack() {
        waits.add(actor.holdGate());
    }

    /** Says that the latest command may not have ended, although it blocked. */
    void stillPending() {
        pending = true;
    }

    /** Runs the check once the commands so far are known to have ended. */
    void afterwards(Runnable check) {
        checks.add(check);
        if (!pending) {
            runChecks();
        } else if (checks.size() > MOST_OPEN_CHECKS) {
            await();
        }
    }

    /** Waits for the commands so far. */
    void await() {
        if (pending) {
            if (queue != null && actor.dice().oneIn(2)) {
                actor.beforeWaiting();
                queue.finish();
            } else {
                cl_event[] events = {flushedEnd()};
                actor.beforeWaiting();
                Journal.note("clWaitForEvents");
                clWaitForEvents(1, events);
            }
            pending = false;
        }
        runChecks();
    }

    /** Learns of the end without a wait of OpenCL's. That makes host memory usable, but orders no later command. */
    void observe() {
        if (pending) {
            cl_event event = flushedEnd();
            actor.beforeWaiting();
            if (actor.dice().oneIn(2) && Shape.CALLBACKS.isOn()) {
                CompletableFuture<Void> called = new CompletableFuture<>();
                whenEnded(() -> called.complete(null));
                called.join();
            } else {
                Journal.note("clGetEventInfo", "until it has ended");
                Crew.await(() -> Driver.info(event, CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE);
            }
        }
        runChecks();
    }

    /** Lets the latest command's queue be released. */
    void leaveQueue() {
        if (pending) {
            flushedEnd();
        }
        queue = null;
    }

    void close() {
        await();
        dropWaits();
        dropEnd();
    }

    private void orderWithinQueue() {
        if (end != null && actor.dice().oneIn(queue.inOrder() ? 4 : 2)) {
            waitForEnd();
        } else if (!queue.inOrder()) {
            Journal.note("clEnqueueBarrierWithWaitList", queue);
            clEnqueueBarrierWithWaitList(queue.handle(), 0, null, null);
        }
    }

    private void orderBefore(Queue next) {
        Dice dice = actor.dice();
        if (dice.oneIn(5)) {
            await();
        } else if (dice.oneIn(4)) {
            cl_event[] events = {flushedEnd()};
            Journal.note("clEnqueueBarrierWithWaitList", next, "waits", 1);
            clEnqueueBarrierWithWaitList(next.handle(), 1, events, null);
        } else {
            flushedEnd();
            if (dice.oneIn(4) && Shape.CALLBACKS.isOn()) {
                cl_event gate = actor.driver.newUserEvent();
                waits.add(Driver.retain(gate));
                whenEnded(() -> Driver.completeAndRelease(gate));
            }
            waitForEnd();
        }
    }

    private void whenEnded(Runnable action) {
        cl_event event = Driver.retain(end);
        Runnable errand = Crew.errand("an event callback", () -> {
            Journal.note("clGetEventInfo", "in its callback");
            Crew.requireEqual(
                    Driver.info(event, CL_EVENT_COMMAND_EXECUTION_STATUS), CL_COMPLETE, "the status in a callback");
            action.run();
            Driver.release(event);
        });
        Journal.note("clSetEventCallback");
        clSetEventCallback(event, CL_COMPLETE, (same, status, data) -> errand.run(), null);
    }

    /** An event that other queues and threads may wait for. */
    private cl_event flushedEnd() {
        if (end == null) {
            end = new cl_event();
            Journal.note("clEnqueueMarkerWithWaitList", queue);
            clEnqueueMarkerWithWaitList(queue.handle(), 0, null, end);
        }
        if (queue != null) {
            queue.flush();
        }
        return end;
    }

    private void waitForEnd() {
        waits.add(end);
        end = null;
    }

    private void dropEnd() {
        if (end != null) {
            Driver.release(end);
            end = null;
        }
    }

    private void dropWaits() {
        waits.forEach(Driver::release);
        waits.clear();
    }

    private void runChecks() {
        checks.forEach(Runnable::run);
        checks.clear();
    }
}
