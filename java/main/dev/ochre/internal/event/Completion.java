package dev.ochre.internal.event;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.jocl.CL.CL_COMPLETE;

import dev.ochre.internal.Native;
import dev.ochre.internal.Upcall;
import dev.ochre.internal.handle.Events;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jocl.CLException;
import org.jocl.cl_event;
import org.jspecify.annotations.Nullable;

/**
 * Watches one event to its end, with a reference of its own, so that closing the event or its context loses nothing.
 * The driver's callback only hands over to {@link EventThreads}. A slow sweep backs it up, since a driver may make no
 * callback for a command that failed.
 */
public final class Completion {
    private static final Set<Completion> WATCHED = ConcurrentHashMap.newKeySet();
    private static final Sweep SWEEP = new Sweep(WATCHED::size, () -> WATCHED.forEach(Completion::poll));

    private final cl_event event;
    /** Gives the failure, if any. Only this class's code depends on it directly, so any thread may complete it. */
    private final CompletableFuture<@Nullable CLException> ended = new CompletableFuture<>();
    /** Null once the event has ended. */
    private @Nullable Transfer transfer;

    private boolean isReleased;

    private Completion(cl_event event, @Nullable Transfer transfer) {
        this.event = event;
        this.transfer = transfer;
    }

    /** Starts watching a command. {@code transfer} is that command, if it is a staged one. */
    public static Completion watch(cl_event handle, @Nullable Transfer transfer) {
        return watch(handle, transfer, true);
    }

    /** Starts watching a command whose end the program will not learn of, so that {@code -Dochre.check} sees no wait. */
    static Completion watchUnseen(cl_event handle) {
        return watch(handle, null, false);
    }

    private static Completion watch(cl_event handle, @Nullable Transfer transfer, boolean tellsProgram) {
        Completion completion = Kind.EVENT.share(handle, event -> {
            Completion made = new Completion(event, transfer);
            WATCHED.add(made);
            return made;
        });
        // A driver that is not thread-safe runs commands when it is flushed, and so is spared a second thread.
        completion.poll();
        if (completion.ended.isDone()) {
            return completion;
        }
        SWEEP.schedule();
        try {
            Upcall handOver = (token, address, status, text) -> EventThreads.execute(completion::poll);
            Failures.noted(Native.setEventCallback(Tokens.of(handle), CL_COMPLETE, handOver, tellsProgram));
        } catch (CLException noCallback) {
            // The sweep will find it.
        }
        return completion;
    }

    /**
     * Whether this thread must wait here instead of in the driver, where it would keep a scarce thread from the task that
     * ends the wait. That is a virtual thread's carrier, or a fork-join pool's worker while a user event is unfinished.
     */
    public static boolean isNeededToWait() {
        return Failures.isOnVirtualThread()
                || (Thread.currentThread() instanceof ForkJoinWorkerThread && Gate.isAnyShut());
    }

    /** Runs a call that blocks in the driver on one of {@link EventThreads}, and waits for it through any interrupt. */
    public static void awaitOnAnotherThread(Runnable call) {
        try {
            CompletableFuture.runAsync(call, EventThreads::execute).join();
        } catch (CompletionException wrapped) {
            if (wrapped.getCause() instanceof Error error) {
                throw error;
            }
            throw wrapped.getCause() instanceof RuntimeException failure ? failure : wrapped;
        }
    }

    /** Waits for the end, through any interrupt, and gives the failure, if any. */
    @Nullable
    public CLException await() {
        return ended.join();
    }

    /** Waits for the end, and tells whether it came in time. */
    public boolean await(Duration timeout) throws InterruptedException {
        try {
            ended.get(NANOSECONDS.convert(timeout), NANOSECONDS);
            return true;
        } catch (TimeoutException late) {
            return false;
        } catch (ExecutionException impossible) {
            throw new AssertionError("a failure is this future's value", impossible);
        }
    }

    /** Ends the watch if the event has ended. Arrays get their data before anyone is told. */
    public synchronized void poll() {
        if (isReleased || !Events.hasEnded(event)) {
            return;
        }
        Transfers.catchUp(transfer);
        CLException failure = transfer != null ? transfer.failure : Events.failureOf(event);
        isReleased = true;
        transfer = null;
        WATCHED.remove(this);
        Kind.EVENT.release(event);
        ended.complete(failure);
    }

    /** Hands the failure, if any, to {@code action}: at once if the event has ended, else on one of {@link EventThreads}. */
    @SuppressWarnings("FutureReturnValueIgnored") // The action reports its own failures.
    void whenEnded(Consumer<@Nullable CLException> action) {
        poll();
        if (ended.isDone()) {
            action.accept(ended.join());
        } else {
            ended.thenAcceptAsync(action, EventThreads::execute);
        }
    }

    /** A future of the caller's own, completed on one of {@link EventThreads}. With {@code checked}, a reference to the event that this takes over, it fails with the command's findings too. */
    @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to the returned future.
    public <T> CompletableFuture<T> future(Supplier<T> value, @Nullable cl_event checked) {
        CompletableFuture<T> future = new CompletableFuture<>();
        ended.thenAcceptAsync(
                ofCommand -> {
                    CLException failure = ofCommand;
                    if (checked != null) {
                        CLException finding = Events.findingOf(checked);
                        failure = finding != null ? finding : ofCommand;
                        Kind.EVENT.release(checked);
                    }
                    if (failure == null) {
                        future.complete(value.get());
                    } else {
                        future.completeExceptionally(failure);
                    }
                },
                EventThreads::execute);
        return future;
    }
}
