package dev.ochre;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.jocl.CL.CL_COMPLETE;
import static org.jocl.CL.CL_EVENT_COMMAND_EXECUTION_STATUS;
import static org.jocl.CL.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
import static org.jocl.CL.clSetEventCallback;
import static org.jocl.CL.clWaitForEvents;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jocl.CLException;
import org.jocl.cl_event;
import org.jspecify.annotations.Nullable;

/**
 * Watches one event to its end, with a reference of its own, so that closing the event or its context loses nothing.
 * The driver's callback only hands over to a pool; since PoCL makes no callback for a command whose wait list failed, a
 * slow sweep backs it up.
 */
final class Completion {
    private static final long SWEEP_MILLISECONDS = 100;
    private static final int POCL_FAILED = -1;

    /** A fork-join pool, because it adds a thread when a user's stage blocks on another future. */
    private static final ForkJoinPool POOL = new ForkJoinPool(
            Math.max(2, Runtime.getRuntime().availableProcessors()), Completion::newThread, null, true);

    private static final Set<Completion> WATCHED = ConcurrentHashMap.newKeySet();
    private static final AtomicBoolean SWEEP_SCHEDULED = new AtomicBoolean();

    private final cl_event event;
    /** Only this class's code depends on it directly, so any thread may complete it. */
    private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
    /** Null once the event has ended. */
    private @Nullable Runnable delivery;

    private Completion(cl_event event, Runnable delivery) {
        this.event = event;
        this.delivery = delivery;
    }

    /** Starts watching. If the command succeeds, {@code delivery} runs before anyone is told. */
    static Completion watch(cl_event handle, Runnable delivery) {
        Completion completion = new Completion(Kind.EVENT.retain(handle), delivery);
        // Oclgrind, which is not thread-safe, has always finished by now, and so is spared a second thread.
        completion.poll();
        if (completion.ended.isDone()) {
            return completion;
        }
        WATCHED.add(completion);
        scheduleSweep();
        try {
            clSetEventCallback(handle, CL_COMPLETE, (event, status, data) -> POOL.execute(completion::poll), null);
        } catch (CLException noCallback) {
            // The sweep will find it.
        }
        return completion;
    }

    static int status(cl_event event) {
        return Kind.EVENT.info(event).int32(CL_EVENT_COMMAND_EXECUTION_STATUS);
    }

    /** The status, except that Intel's runtime calls a failed command complete, and tells the truth only to a wait. */
    private static int outcome(cl_event event) {
        int status = status(event);
        try {
            return status == CL_COMPLETE ? clWaitForEvents(1, new cl_event[] {event}) : status;
        } catch (CLException failure) {
            return failure.getStatus();
        }
    }

    /** Releases and removes the events that have ended, well or badly. */
    static void dropFinished(List<cl_event> events) {
        events.removeIf(event -> {
            boolean finished = status(event) <= CL_COMPLETE;
            if (finished) {
                Kind.EVENT.release(event);
            }
            return finished;
        });
    }

    /** The exception for an event that ended with a negative status. */
    static CLException failure(int status) {
        // PoCL gives -1, which would read as CL_DEVICE_NOT_FOUND, to a command whose wait list failed.
        int reported = status == POCL_FAILED ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
        return Calls.failure(
                reported, "Event.await", "the command, or one that it waited for, ended with status " + status);
    }

    /** Ends the watch if the event has ended. On return from a call that finds it so, the data has been delivered. */
    synchronized void poll() {
        if (delivery == null) {
            return;
        }
        try {
            int status = outcome(event);
            if (status > CL_COMPLETE) {
                return;
            }
            if (status < CL_COMPLETE) {
                throw failure(status);
            }
            delivery.run();
            ended.complete(null);
        } catch (RuntimeException failure) {
            ended.completeExceptionally(failure);
        }
        delivery = null;
        WATCHED.remove(this);
        Kind.EVENT.release(event);
    }

    /** Keeps this in {@code pending} until the event has ended. */
    @SuppressWarnings("FutureReturnValueIgnored") // The action cannot fail.
    void listIn(Set<Completion> pending) {
        pending.add(this);
        ended.whenComplete((unused, failure) -> pending.remove(this));
    }

    /** A future of the caller's own, completed on the pool. */
    @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to the returned future.
    <T> CompletableFuture<T> future(Supplier<T> value) {
        CompletableFuture<T> future = new CompletableFuture<>();
        ended.whenCompleteAsync(
                (unused, failure) -> {
                    if (failure == null) {
                        future.complete(value.get());
                    } else {
                        future.completeExceptionally(failure);
                    }
                },
                POOL);
        return future;
    }

    private static void scheduleSweep() {
        if (SWEEP_SCHEDULED.compareAndSet(false, true)) {
            // Longer with very many events, so that sweeping stays a small share of one core.
            long delay = SWEEP_MILLISECONDS + WATCHED.size() / 100;
            CompletableFuture.delayedExecutor(delay, MILLISECONDS, POOL).execute(Completion::sweep);
        }
    }

    private static void sweep() {
        WATCHED.forEach(Completion::poll);
        SWEEP_SCHEDULED.set(false);
        if (!WATCHED.isEmpty()) {
            scheduleSweep();
        }
    }

    private static ForkJoinWorkerThread newThread(ForkJoinPool pool) {
        ForkJoinWorkerThread thread = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
        thread.setName("ochre-events");
        return thread;
    }
}
