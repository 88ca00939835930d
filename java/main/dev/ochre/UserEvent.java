package dev.ochre;

import static dev.ochre.internal.handle.Calls.check;
import static org.jocl.CL.CL_COMPLETE;
import static org.jocl.CL.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
import static org.jocl.CL.clSetUserEventStatus;

import dev.ochre.internal.event.Gate;
import dev.ochre.internal.handle.Events;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.result.Tokens;
import org.jocl.CLException;
import org.jocl.cl_event;

/** An event that the host ends. Closed before that, it fails, so that no command waits for it for ever. */
public final class UserEvent extends Event {
    private final Gate own;

    private UserEvent(Context context, cl_event handle, cl_event copy, Gate gate) {
        super(new Origin(context, handle, gate, null), end -> abandon(copy, gate));
        this.own = gate;
        lease.closeFirst();
        gate.shut();
    }

    static UserEvent create(Context context) {
        return Kind.EVENT.own(
                () -> context.with(Events::newUserEvent),
                handle -> new UserEvent(context, handle, Tokens.copy(handle), new Gate()));
    }

    @Override
    public cl_event handle() {
        own.distrust();
        return super.handle();
    }

    /** Lets the commands that wait for this event run. */
    public void complete() {
        own.open();
        check(with(event -> clSetUserEventStatus(event, CL_COMPLETE)));
    }

    /**
     * Fails this event and the commands that wait for it.
     *
     * @param status a negative OpenCL status
     */
    public void fail(int status) {
        if (status >= 0) {
            throw new IllegalArgumentException("a failure needs a negative status, not " + status);
        }
        own.open();
        check(with(event -> clSetUserEventStatus(event, status)));
    }

    private static void abandon(cl_event event, Gate gate) {
        gate.open();
        try {
            if (Events.status(event) > CL_COMPLETE) {
                clSetUserEventStatus(event, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
            }
        } catch (CLException endedMeanwhile) {
            // Then nothing waits for it.
        }
    }
}
