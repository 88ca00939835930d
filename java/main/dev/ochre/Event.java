package dev.ochre;

import static dev.ochre.Calls.check;
import static org.jocl.CL.CL_COMPLETE;
import static org.jocl.CL.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
import static org.jocl.CL.CL_PROFILING_COMMAND_END;
import static org.jocl.CL.CL_PROFILING_COMMAND_START;
import static org.jocl.CL.clGetEventProfilingInfo;
import static org.jocl.CL.clWaitForEvents;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jocl.CLException;
import org.jocl.cl_event;
import org.jspecify.annotations.Nullable;

/** The end of a command: something to wait for, on the host or in another command. It need not be closed. */
public sealed class Event extends Resource<cl_event> permits PendingRead, UserEvent {
    private volatile @Nullable Completion completion;

    Event(Context context, cl_event handle) {
        super(Kind.EVENT, handle, context);
    }

    Event(Context context, cl_event handle, BiConsumer<cl_event, Lease.End> beforeRelease) {
        super(Kind.EVENT, handle, context, beforeRelease);
    }

    /**
     * {@return an event for a handle} It takes a reference of its own. Flush the event's queue before you wait for it
     * in another queue or through a future.
     *
     * @param context the context that the handle belongs to
     * @param handle an event from {@code org.jocl}
     */
    public static Event wrap(Context context, cl_event handle) {
        return new Event(context, Kind.EVENT.adopt(context, handle));
    }

    /**
     * Waits for the command to end.
     *
     * @throws CLException of the command's status, if it failed
     */
    public final void await() {
        try {
            check(with(event -> clWaitForEvents(1, new cl_event[] {event})));
        } catch (CLException failure) {
            // That status only says that the event failed; the event's own says how.
            if (failure.getStatus() != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST || settle() >= CL_COMPLETE) {
                throw failure;
            }
        }
        int status = settle();
        if (status < CL_COMPLETE) {
            throw Completion.failure(status);
        }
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
        return completion().future(() -> this);
    }

    /**
     * {@return how long the command ran on the device, after waiting for it to end} Its queue needs {@link
     * CommandQueue.Option#PROFILING}.
     */
    public final Duration duration() {
        await();
        Info times = (name, size, value, out) -> with(event -> clGetEventProfilingInfo(event, name, size, value, out));
        return Duration.ofNanos(times.int64(CL_PROFILING_COMMAND_END) - times.int64(CL_PROFILING_COMMAND_START));
    }

    final synchronized Completion completion() {
        Completion known = completion;
        return known != null ? known : deliverWith(() -> {});
    }

    final Completion deliverWith(Runnable delivery) {
        Completion started = with(event -> Completion.watch(event, delivery));
        completion = started;
        return started;
    }

    /** The command's status. If that says it has ended, its data has been delivered. */
    private int settle() {
        int status = with(Completion::status);
        Completion known = completion;
        if (status <= CL_COMPLETE && known != null) {
            known.poll();
        }
        return status;
    }
}
