package dev.ochre.internal.handle;

import static dev.ochre.internal.handle.Calls.check;
import static org.jocl.CL.CL_COMPLETE;
import static org.jocl.CL.CL_EVENT_COMMAND_EXECUTION_STATUS;
import static org.jocl.CL.CL_EVENT_COMMAND_QUEUE;
import static org.jocl.CL.CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
import static org.jocl.CL.clCreateUserEvent;
import static org.jocl.CL.clFlush;
import static org.jocl.CL.clWaitForEvents;

import dev.ochre.error.FindingException;
import dev.ochre.internal.Native;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import java.util.List;
import org.jocl.CLException;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_event;
import org.jspecify.annotations.Nullable;

/** Calls about events that never wait. */
public final class Events {
    /** What some drivers give a command whose wait list failed. It would read as CL_DEVICE_NOT_FOUND. */
    private static final int UNSPECIFIC_FAILURE = -1;

    private Events() {}

    public static cl_event newUserEvent(cl_context context) {
        // A failure gives a blank event, not null.
        int[] status = {0};
        cl_event event = clCreateUserEvent(context, status);
        check(status[0]);
        return event;
    }

    /** Tells {@code -Dochre.check} that a queue's next command waits for an event which its wait list does not name. */
    public static void tellChecksOfWait(cl_command_queue queue, cl_event event) {
        if (Native.IS_CHECKING) {
            Native.noteHiddenWait(Tokens.of(queue), Tokens.of(event));
        }
    }

    public static int status(cl_event event) {
        return Kind.EVENT.info(event).int32(CL_EVENT_COMMAND_EXECUTION_STATUS);
    }

    /** The status for Ochre's own use, which {@code -Dochre.check} must not take for a wait by the program. */
    private static int peek(cl_event event) {
        if (!Native.IS_CHECKING) {
            return status(event);
        }
        long answer = Native.peekAtEvent(Tokens.of(event));
        check(Tokens.isMarked(answer) ? 0 : Failures.noted((int) answer));
        return (int) Tokens.unmarked(answer);
    }

    /** What {@code -Dochre.check} found in a command that has ended, for a program that is waiting for it. */
    public static @Nullable CLException findingOf(cl_event ended) {
        try {
            check(Failures.noted(Native.ownFindings(Tokens.of(ended))));
            return null;
        } catch (CLException failure) {
            return failure instanceof FindingException ? failure : null;
        }
    }

    /** Releases the event of a failed enqueue, which has one if the failure is a finding. */
    public static void discard(@Nullable cl_event event) {
        if (event != null && Tokens.of(event) != 0) {
            Kind.EVENT.release(event);
        }
    }

    /** Whether the command has ended, well or badly. One that the driver no longer answers for has. */
    public static boolean hasEnded(cl_event event) {
        try {
            return peek(event) <= CL_COMPLETE;
        } catch (CLException lost) {
            return true;
        }
    }

    /** Why a command that has ended failed, or null if it succeeded. */
    public static @Nullable CLException failureOf(cl_event ended) {
        try {
            int status = peek(ended);
            if (status < CL_COMPLETE) {
                return failure(status);
            }
            // A driver may call a failed command complete, and tell the truth only to a wait. Peeking includes one.
            if (!Native.IS_CHECKING) {
                check(clWaitForEvents(1, new cl_event[] {ended}));
            }
            return null;
        } catch (CLException failure) {
            return failure;
        }
    }

    /** The exception for an event that ended with a negative status. */
    public static CLException failure(int status) {
        int reported = status == UNSPECIFIC_FAILURE ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
        return Calls.failure(
                reported, "Event.await", "the command, or one that it waited for, ended with status " + status);
    }

    /** Releases and removes the events that have ended. */
    public static void dropEnded(List<cl_event> events) {
        events.removeIf(event -> {
            boolean ended = hasEnded(event);
            if (ended) {
                Kind.EVENT.release(event);
            }
            return ended;
        });
    }

    /** Hands the event's command to the device, as a wait in the driver would. */
    public static void flushQueueOf(cl_event event) {
        try {
            cl_command_queue queue = Kind.EVENT.info(event).handle(CL_EVENT_COMMAND_QUEUE, new cl_command_queue());
            if (queue.getNativePointer() != 0) {
                check(clFlush(queue));
            }
        } catch (CLException released) {
            // Releasing a queue flushes it.
        }
    }
}
