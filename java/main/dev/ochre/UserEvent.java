package dev.ochre;

import static dev.ochre.Calls.check;
import static org.jocl.CL.CL_COMPLETE;
import static org.jocl.CL.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
import static org.jocl.CL.clCreateUserEvent;
import static org.jocl.CL.clSetUserEventStatus;

import org.jocl.CLException;
import org.jocl.cl_event;

/** An event that the host ends. Closed before that, it fails, so that no command waits for it for ever. */
public final class UserEvent extends Event {
    private UserEvent(Context context, cl_event handle) {
        super(context, handle, (event, end) -> abandon(event));
        lease.closeFirst();
    }

    static UserEvent create(Context context) {
        int[] status = new int[1];
        cl_event handle = context.with(open -> clCreateUserEvent(open, status));
        check(status[0]);
        return new UserEvent(context, handle);
    }

    /** Lets the commands that wait for this event run. */
    public void complete() {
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
        check(with(event -> clSetUserEventStatus(event, status)));
    }

    private static void abandon(cl_event event) {
        try {
            if (Completion.status(event) > CL_COMPLETE) {
                clSetUserEventStatus(event, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
            }
        } catch (CLException endedMeanwhile) {
            // Then nothing waits for it.
        }
    }
}
