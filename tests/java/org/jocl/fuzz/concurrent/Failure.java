package org.jocl.fuzz.concurrent;

import static org.jocl.CL.*;

import java.util.concurrent.CompletableFuture;
import org.jocl.*;
import org.jocl.fuzz.Journal;

/**
 * A transfer behind a user event that another thread fails. OpenCL says nothing of a queue or a buffer after that, so
 * it has its own.
 */
final class Failure {
    private static final int STATUS = -1000;

    private final Queue queue;
    private final Region region;
    private final boolean reads;
    private final Host host;
    private final cl_event gate;
    private final CompletableFuture<Void> failed = new CompletableFuture<>();

    private Failure(Actor actor, int size) {
        queue = Queue.create(actor.driver, "doomed queue", !actor.driver.pickOutOfOrder(actor.dice()));
        region = new Buffer(actor.driver, actor.dice(), "doomed", size).whole();
        reads = actor.dice().oneIn(2);
        boolean blocks = actor.dice().oneIn(2)
                && !actor.driver.has(Defect.FAILURE_DURING_ENQUEUE_CRASHES)
                && (reads || !actor.driver.has(Defect.BLOCKING_WRITE_RETURNS_EARLY));
        host = new Host(actor.dice(), size, blocks);
        gate = actor.driver.newUserEvent();
    }

    static void play(Actor actor, int size) {
        if (!actor.driver.has(Defect.FAILED_COMMAND_CRASHES_OR_SUCCEEDS)) {
            actor.beforeWaiting();
            new Failure(actor, size).play(actor.dice());
        }
    }

    private void play(Dice dice) {
        boolean intrudes = dice.oneIn(2);
        if (host.blocking) {
            Crew.soon(dice, () -> fail(intrudes));
            requireFailure(() -> transfer(null));
        } else {
            cl_event event = new cl_event();
            transfer(event);
            queue.flush();
            Crew.soon(dice, () -> fail(intrudes));
            Journal.note("clWaitForEvents", "behind a failure");
            requireFailure(() -> clWaitForEvents(1, new cl_event[] {event}));
            Driver.release(event);
        }
        failed.join();
        Driver.release(gate);
        queue.release();
        region.buffer().releaseHandles();
        host.giveBack();
    }

    private void transfer(cl_event event) {
        cl_event[] waits = {gate};
        Journal.note(reads ? "clEnqueueReadBuffer" : "clEnqueueWriteBuffer", region, host, queue);
        if (reads) {
            clEnqueueReadBuffer(
                    queue.handle(), region.handle(), host.blocking, 0, region.size(), host.pointer(), 1, waits, event);
        } else {
            clEnqueueWriteBuffer(
                    queue.handle(), region.handle(), host.blocking, 0, region.size(), host.pointer(), 1, waits, event);
        }
    }

    private void fail(boolean intrudes) {
        if (intrudes) {
            Journal.note("clEnqueueMarkerWithWaitList", queue);
            clEnqueueMarkerWithWaitList(queue.handle(), 0, null, null);
        }
        Journal.note("clSetUserEventStatus", STATUS);
        clSetUserEventStatus(gate, STATUS);
        failed.complete(null);
    }

    private static void requireFailure(Runnable wait) {
        try {
            wait.run();
        } catch (CLException failure) {
            if (failure.getStatus() == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) {
                return;
            }
            throw failure;
        }
        throw new AssertionError("a transfer behind a failed user event succeeded");
    }
}
