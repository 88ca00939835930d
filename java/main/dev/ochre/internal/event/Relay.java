package dev.ochre.internal.event;

import static dev.ochre.internal.handle.Calls.check;
import static org.jocl.CL.CL_COMPLETE;
import static org.jocl.CL.CL_QUEUE_CONTEXT;
import static org.jocl.CL.clSetUserEventStatus;

import dev.ochre.internal.handle.Events;
import dev.ochre.internal.handle.Kind;
import java.util.List;
import java.util.function.Function;
import org.jocl.CLException;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_event;
import org.jspecify.annotations.Nullable;

/**
 * Carries the end of events to a command that cannot wait for them, as one of another context, in a user event. It has
 * references of its own, so either context may be closed meanwhile. One is to the queue that waits, since some drivers do
 * not return from a queue's last release before its commands have ended.
 */
public final class Relay {
    private final cl_event event;
    private final cl_command_queue queue;

    private int pending;
    private @Nullable CLException firstFailure;

    private Relay(cl_event event, cl_command_queue queue, int pending) {
        this.event = event;
        this.queue = queue;
        this.pending = pending;
    }

    /**
     * Makes a user event of the queue's context that ends when all of one or more sources have, as the first to fail did, and
     * gives {@code owner} a reference to it.
     */
    public static <R> R start(List<Completion> sources, cl_command_queue waiting, Function<cl_event, R> owner) {
        return start(sources, true, waiting, owner);
    }

    /** A user event, which the caller releases, that completes when one or more flushed commands have ended, well or badly. */
    public static cl_event afterAll(List<cl_event> commands, cl_command_queue waiting) {
        return start(commands.stream().map(Completion::watchUnseen).toList(), false, waiting, Function.identity());
    }

    private static <R> R start(
            List<Completion> sources, boolean passesFailure, cl_command_queue waiting, Function<cl_event, R> owner) {
        cl_context context = Kind.QUEUE.info(waiting).handle(CL_QUEUE_CONTEXT, new cl_context());
        Relay relay = Kind.EVENT.own(
                () -> Events.newUserEvent(context),
                event -> Kind.QUEUE.share(waiting, queue -> new Relay(event, queue, sources.size())));
        try {
            return Kind.EVENT.share(relay.event, owner);
        } finally {
            sources.forEach(source -> source.whenEnded(failure -> relay.count(passesFailure ? failure : null)));
        }
    }

    private void count(@Nullable CLException failure) {
        CLException outcome;
        synchronized (this) {
            outcome = firstFailure != null ? firstFailure : failure;
            firstFailure = outcome;
            if (--pending > 0) {
                return;
            }
        }
        end(outcome);
    }

    private void end(@Nullable CLException failure) {
        try {
            check(clSetUserEventStatus(event, failure == null ? CL_COMPLETE : failure.getStatus()));
        } catch (CLException lost) {
            System.getLogger("dev.ochre")
                    .log(System.Logger.Level.WARNING, "Passing on the end of an event failed", lost);
        } finally {
            Kind.EVENT.release(event);
            Kind.QUEUE.release(queue);
        }
    }
}
