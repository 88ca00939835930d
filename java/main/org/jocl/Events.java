package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.QueryTopic;
import dev.ochre.internal.result.Failures;
import org.jspecify.annotations.Nullable;

/** Events. */
@Topic
final class Events {
    private Events() {}

    /**
     * Blocks until the commands behind the given events have ended.
     *
     * @param num_events how many leading elements of {@code event_list} to wait for
     * @param event_list events of one context
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clWaitForEvents.html">Specification</a>
     */
    public static int clWaitForEvents(int num_events, cl_event[] event_list) {
        return Deliveries.afterWait(
                true, Failures.noted(Native.waitForEvents(num_events, Handles.events(num_events, event_list))));
    }

    /**
     * Creates an event whose status the program sets.
     *
     * @param context the context
     * @param errcode_ret receives the status, or null
     * @return the event; after a failure, a blank handle
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateUserEvent.html">Specification</a>
     */
    public static cl_event clCreateUserEvent(cl_context context, int @Nullable [] errcode_ret) {
        cl_event event = Handles.created(new cl_event(), Native.createUserEvent(Handles.of(context), errcode_ret));
        return event != null ? event : new cl_event();
    }

    /**
     * Completes or fails a user event, once.
     *
     * @param event the user event
     * @param execution_status {@link CL#CL_COMPLETE}, or a negative number to fail the commands that wait for it
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clSetUserEventStatus.html">Specification</a>
     */
    public static int clSetUserEventStatus(cl_event event, int execution_status) {
        return Failures.noted(Native.setUserEventStatus(Handles.of(event), execution_status));
    }

    /**
     * Registers a callback for when a command reaches a status, or fails.
     *
     * @param event the command's event
     * @param command_exec_callback_type {@link CL#CL_SUBMITTED}, {@link CL#CL_RUNNING} or {@link CL#CL_COMPLETE}
     * @param pfn_notify the callback
     * @param user_data handed to the callback; may be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clSetEventCallback.html">Specification</a>
     */
    public static int clSetEventCallback(
            cl_event event,
            int command_exec_callback_type,
            EventCallbackFunction pfn_notify,
            @Nullable Object user_data) {
        return Failures.noted(Native.setEventCallback(
                Handles.of(event), command_exec_callback_type, Upcalls.of(pfn_notify, user_data), true));
    }

    /**
     * Adds a reference to an event.
     *
     * @param event the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clRetainEvent.html">Specification</a>
     */
    public static int clRetainEvent(cl_event event) {
        return Handles.retain(Kind.EVENT, event);
    }

    /**
     * Gives up a reference to an event. After the last one, calls refuse the handle.
     *
     * @param event the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clReleaseEvent.html">Specification</a>
     */
    public static int clReleaseEvent(cl_event event) {
        return Handles.release(Kind.EVENT, event);
    }

    /**
     * Asks about an event.
     *
     * @param event the event
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetEventInfo.html">Specification</a>
     */
    public static int clGetEventInfo(
            cl_event event,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        int status = Query.askOften(
                QueryTopic.EVENT, event, param_name, param_value_size, param_value, param_value_size_ret);
        return Deliveries.afterQuery(event, status);
    }

    /**
     * Asks for a time in the life of a completed command, whose queue has {@link CL#CL_QUEUE_PROFILING_ENABLE}.
     *
     * @param event the command's event
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetEventProfilingInfo.html">Specification</a>
     */
    public static int clGetEventProfilingInfo(
            cl_event event,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        int status = Query.askOften(
                QueryTopic.PROFILING, event, param_name, param_value_size, param_value, param_value_size_ret);
        return Deliveries.afterQuery(event, status);
    }
}
