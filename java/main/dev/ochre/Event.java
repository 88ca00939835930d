package dev.ochre;

import static dev.ochre.internal.handle.Calls.check;
import static org.jocl.CL.CL_COMPLETE;
import static org.jocl.CL.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
import static org.jocl.CL.CL_PROFILING_COMMAND_END;
import static org.jocl.CL.CL_PROFILING_COMMAND_START;
import static org.jocl.CL.CL_PROFILING_INFO_NOT_AVAILABLE;
import static org.jocl.CL.clGetEventProfilingInfo;
import static org.jocl.CL.clWaitForEvents;

import dev.ochre.internal.event.Completion;
import dev.ochre.internal.event.Gate;
import dev.ochre.internal.event.Relay;
import dev.ochre.internal.event.Transfer;
import dev.ochre.internal.event.Transfers;
import dev.ochre.internal.handle.Calls;
import dev.ochre.internal.handle.Checks;
import dev.ochre.internal.handle.Events;
import dev.ochre.internal.handle.Info;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.lease.Lease;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jocl.CLException;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jspecify.annotations.Nullable;

/** The end of a command: something to wait for, on the host or in a command of any context. It need not be closed. */
public sealed class Event extends Resource<cl_event> permits PendingRead, UserEvent {
    /**
     * What an event is made of. {@code gate} is a user event that the command waits for, or that it is; {@code transfer}
     * is the command, if it is a staged one.
     */
    record Origin(
            Context context,
            cl_event handle,
            @Nullable Gate gate,
            @Nullable Transfer transfer) {}

    private final long contextIdentity;
    private final @Nullable Gate gate;
    private final @Nullable Transfer transfer;
    private volatile @Nullable Completion completion;
    /** What {@link Transfers} knows this event as, once a transfer waits for it. */
    private @Nullable Transfer followed;

    Event(Origin origin) {
        this(origin, end -> {});
    }

    Event(Origin origin, Lease.Release beforeRelease) {
        super(Kind.EVENT, origin.handle, beforeRelease, origin.context.lease);
        this.contextIdentity = origin.context.identity;
        this.gate = origin.gate;
        this.transfer = origin.transfer;
        this.followed = origin.transfer;
    }

    /**
     * {@return an event for a handle} It takes a reference of its own. Flush the event's queue before you wait for it
     * in another queue or through a future.
     *
     * @param context the context that the handle belongs to
     * @param handle an event from {@code org.jocl}
     */
    public static Event wrap(Context context, cl_event handle) {
        return Kind.EVENT.adopt(context.handle(), handle, own -> new Event(new Origin(context, own, null, null)));
    }

    /**
     * Waits for the command to end. An interrupt does not end the wait, and stays set.
     *
     * @throws CLException of the command's status, if it failed
     */
    public final void await() {
        CLException failure =
                Completion.isNeededToWait() && !isDone() ? outcomeOf(flushedCompletion()) : waitInDriver();
        if (failure != null) {
            throw failure;
        }
    }

    /**
     * Waits for the command to end, for a limited time. The command goes on if the wait ends first.
     *
     * @param timeout the longest wait; with zero or less, there is none
     * @return whether the command has ended
     * @throws CLException of the command's status, if it failed
     * @throws InterruptedException if the thread is interrupted, or was already
     */
    public final boolean await(Duration timeout) throws InterruptedException {
        Objects.requireNonNull(timeout, "timeout");
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        Completion watched = flushedCompletion();
        watched.poll();
        if (!watched.await(timeout)) {
            return false;
        }
        CLException failure = outcomeOf(watched);
        if (failure != null) {
            throw failure;
        }
        return true;
    }

    private @Nullable CLException waitInDriver() {
        try {
            check(with(event -> clWaitForEvents(1, new cl_event[] {event})));
        } catch (CLException failure) {
            // That status only says that the event failed; the event's own says how.
            if (failure.getStatus() != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST || settle() >= CL_COMPLETE) {
                return failure;
            }
        }
        int status = settle();
        if (status < CL_COMPLETE) {
            return Events.failure(status);
        }
        return transfer == null ? null : transfer.failure;
    }

    /** {@return whether the command has ended, well or badly} */
    public final boolean isDone() {
        return settle() <= CL_COMPLETE;
    }

    /**
     * {@return a future that completes when the command ends, or fails with the exception of its status} Dependent
     * stages never run on a driver's thread. It outlives this event and its context. Cancelling it does not stop the
     * command.
     */
    public CompletableFuture<?> future() {
        return futureOf(() -> this);
    }

    final <T> CompletableFuture<T> futureOf(Supplier<T> value) {
        Completion watched = completion();
        return watched.future(
                value, Checks.areOn() && !isClosed() ? with(event -> Kind.EVENT.share(event, own -> own)) : null);
    }

    /** Waits through a {@link Completion}. The findings of {@code -Dochre.check} come from the driver's wait alone. */
    private @Nullable CLException outcomeOf(Completion watched) {
        CLException failure = watched.await();
        return failure == null && Checks.areOn() && !isClosed() ? waitInDriver() : failure;
    }

    /**
     * {@return how long the command ran on the device, after waiting for it to end} Its queue needs {@link
     * CommandQueue.Option#PROFILING}; the default queue gets that from {@link Context#create(Device, CommandQueue.Option...)}.
     */
    public final Duration duration() {
        await();
        Info times = (name, size, value, out) -> with(event -> clGetEventProfilingInfo(event, name, size, value, out));
        try {
            return Duration.ofNanos(times.int64(CL_PROFILING_COMMAND_END) - times.int64(CL_PROFILING_COMMAND_START));
        } catch (CLException failure) {
            if (failure.getStatus() != CL_PROFILING_INFO_NOT_AVAILABLE || this instanceof UserEvent) {
                throw failure;
            }
            throw Calls.failure(
                    CL_PROFILING_INFO_NOT_AVAILABLE,
                    "Event.duration",
                    "the command's queue needs CommandQueue.Option.PROFILING; give it to context.newQueue(option), or"
                            + " to Context.create(device, option) for the default queue");
        }
    }

    /** This event, or else one of the queue's context that ends when and as this one does. */
    final Event seenFrom(CommandQueue queue) {
        return queue.context.identity == contextIdentity ? this : endOfAll(List.of(this), queue);
    }

    /** A user event of the queue's context that ends when all of one or more events have, and fails if one does. */
    static Event endOfAll(List<Event> events, CommandQueue queue) {
        return Relay.start(
                events.stream().map(Event::relayedCompletion).toList(),
                queue.openHandle(),
                handle -> new Event(new Origin(queue.context, handle, null, null)));
    }

    /** As {@link #seenFrom}, for a queue that is known by its handle and its context's identity; {@code owner} gets a reference of its own. */
    final void shareWith(cl_command_queue queue, long queueContext, Consumer<cl_event> owner) {
        Function<cl_event, cl_event> handOver = own -> {
            owner.accept(own);
            return own;
        };
        if (queueContext == contextIdentity) {
            Kind.EVENT.share(openHandle(), handOver);
        } else {
            Relay.start(List.of(relayedCompletion()), queue, handOver);
        }
    }

    final synchronized Completion completion() {
        Completion known = completion;
        if (known == null) {
            known = with(event -> Completion.watch(event, transfer));
            completion = known;
        }
        return known;
    }

    private Completion flushedCompletion() {
        return with(event -> {
            Events.flushQueueOf(event);
            return completion();
        });
    }

    /** {@code -Dochre.check} cannot follow a relay. It learns of the order from a callback, or else from this query. */
    private Completion relayedCompletion() {
        Completion watched = flushedCompletion();
        if (Checks.areOn()) {
            settle();
        }
        return watched;
    }

    /** Tells {@link Transfers} that a transfer of an out-of-order queue waits for this event. */
    final synchronized void holdBack(Transfer waiter) {
        try {
            if (followed == null) {
                followed = with(event -> Transfers.follow(event, gate));
            }
        } catch (CLException | IllegalStateException closedMeanwhile) {
            // Then the driver is asked about the transfer itself.
        }
        if (followed != null) {
            Transfers.holdBack(waiter, followed);
        }
    }

    /** A shut gate that holds back one of {@code events}, if one is known. */
    static @Nullable Gate gateOf(Event[] events) {
        for (Event event : events) {
            if (event.gate != null && event.gate.holds()) {
                return event.gate;
            }
        }
        return null;
    }

    static boolean anyIs(Event[] events, Transfer transfer) {
        return Arrays.stream(events).anyMatch(event -> event.transfer == transfer);
    }

    /** The command's status. If that says it has ended, its data and that of all it waited for has been delivered. */
    private int settle() {
        int status = with(Events::status);
        if (status <= CL_COMPLETE) {
            Transfers.catchUp(transfer);
            Completion known = completion;
            if (known != null) {
                known.poll();
            }
        }
        return status;
    }
}
