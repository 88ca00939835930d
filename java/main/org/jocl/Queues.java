package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.QueryTopic;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import org.jspecify.annotations.Nullable;

/** Command queues, markers and barriers. */
@Topic
final class Queues {
    private Queues() {}

    /**
     * Creates a command queue.
     *
     * @param context the context
     * @param device the device
     * @param properties a set of {@code CL_QUEUE_*} flags
     * @param errcode_ret receives the status, or null
     * @return the queue, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateCommandQueue.html">Specification</a>
     * @deprecated OpenCL 2.0 has {@link CL#clCreateCommandQueueWithProperties}.
     */
    @Deprecated
    public static cl_command_queue clCreateCommandQueue(
            cl_context context, cl_device_id device, long properties, int @Nullable [] errcode_ret) {
        cl_command_queue blank = new cl_command_queue();
        long token = Native.createCommandQueue(Handles.of(context), Handles.of(device), properties, errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates a command queue (OpenCL 2.0).
     *
     * @param context the context
     * @param device the device
     * @param properties the properties, or null
     * @param errcode_ret receives the status, or null
     * @return the queue, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateCommandQueueWithProperties.html">Specification</a>
     */
    public static cl_command_queue clCreateCommandQueueWithProperties(
            cl_context context,
            cl_device_id device,
            @Nullable cl_queue_properties properties,
            int @Nullable [] errcode_ret) {
        cl_command_queue blank = new cl_command_queue();
        long token = Native.createCommandQueueWithProperties(
                false, Handles.of(context), Handles.of(device), Flat.of(properties), errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates a command queue ({@code cl_khr_create_command_queue}).
     *
     * @param context the context
     * @param device the device
     * @param properties the properties, or null
     * @param errcode_ret receives the status, or null
     * @return the queue, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateCommandQueueWithPropertiesKHR.html">Specification</a>
     */
    public static cl_command_queue clCreateCommandQueueWithPropertiesKHR(
            cl_context context,
            cl_device_id device,
            @Nullable cl_queue_properties properties,
            int @Nullable [] errcode_ret) {
        cl_command_queue blank = new cl_command_queue();
        long token = Native.createCommandQueueWithProperties(
                true, Handles.of(context), Handles.of(device), Flat.of(properties), errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Adds a reference to a queue.
     *
     * @param command_queue the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clRetainCommandQueue.html">Specification</a>
     */
    public static int clRetainCommandQueue(cl_command_queue command_queue) {
        return Handles.retain(Kind.QUEUE, command_queue);
    }

    /**
     * Gives up a reference to a queue. After the last one, calls refuse the handle.
     *
     * @param command_queue the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clReleaseCommandQueue.html">Specification</a>
     */
    public static int clReleaseCommandQueue(cl_command_queue command_queue) {
        return Handles.release(Kind.QUEUE, command_queue);
    }

    /**
     * Asks about a queue.
     *
     * @param command_queue the queue
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetCommandQueueInfo.html">Specification</a>
     */
    public static int clGetCommandQueueInfo(
            cl_command_queue command_queue,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        return Query.ask(
                QueryTopic.QUEUE, command_queue, 0, param_name, param_value_size, param_value, param_value_size_ret);
    }

    /**
     * Always fails with {@link CL#CL_INVALID_OPERATION}.
     *
     * @param command_queue the queue
     * @param properties ignored
     * @param enable ignored
     * @param old_properties ignored
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clSetCommandQueueProperty.html">Specification</a>
     * @deprecated OpenCL 1.1 removed it. Give the properties when creating the queue.
     */
    @Deprecated
    public static int clSetCommandQueueProperty(
            cl_command_queue command_queue, long properties, boolean enable, long @Nullable [] old_properties) {
        return Failures.noted(Native.setCommandQueueProperty());
    }

    /**
     * Replaces a device's default device-side queue (OpenCL 2.1).
     *
     * @param context the context
     * @param device the device
     * @param command_queue the queue
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clSetDefaultDeviceCommandQueue.html">Specification</a>
     */
    public static int clSetDefaultDeviceCommandQueue(
            cl_context context, cl_device_id device, cl_command_queue command_queue) {
        return Failures.noted(Native.setDefaultDeviceCommandQueue(
                Handles.of(context), Handles.of(device), Handles.of(command_queue)));
    }

    /**
     * Sends a queue's commands to its device, without waiting for them.
     *
     * @param command_queue the queue
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clFlush.html">Specification</a>
     */
    public static int clFlush(cl_command_queue command_queue) {
        return Failures.noted(Native.flush(Handles.of(command_queue)));
    }

    /**
     * Blocks until all of a queue's commands have ended.
     *
     * @param command_queue the queue
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clFinish.html">Specification</a>
     */
    public static int clFinish(cl_command_queue command_queue) {
        return Deliveries.afterWait(true, Failures.noted(Native.finish(Handles.of(command_queue))));
    }

    /**
     * Enqueues a command that completes after the listed events or, with none, after all earlier commands.
     *
     * @param command_queue the queue
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueMarkerWithWaitList.html">Specification</a>
     */
    public static int clEnqueueMarkerWithWaitList(
            cl_command_queue command_queue,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueMarkerOrBarrier(
                false,
                Handles.of(command_queue),
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Makes later commands wait for the listed events or, with none, for all earlier commands.
     *
     * @param command_queue the queue
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueBarrierWithWaitList.html">Specification</a>
     */
    public static int clEnqueueBarrierWithWaitList(
            cl_command_queue command_queue,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueMarkerOrBarrier(
                true,
                Handles.of(command_queue),
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Enqueues a command that completes after all earlier ones.
     *
     * @param command_queue the queue
     * @param event receives the command's event
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueMarker.html">Specification</a>
     * @deprecated OpenCL 1.2 has {@link CL#clEnqueueMarkerWithWaitList}.
     */
    @Deprecated
    public static int clEnqueueMarker(cl_command_queue command_queue, cl_event event) {
        long result = Native.enqueueMarker(Handles.of(command_queue), Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Makes later commands wait for all earlier ones.
     *
     * @param command_queue the queue
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueBarrier.html">Specification</a>
     * @deprecated OpenCL 1.2 has {@link CL#clEnqueueBarrierWithWaitList}.
     */
    @Deprecated
    public static int clEnqueueBarrier(cl_command_queue command_queue) {
        return Failures.noted(Native.enqueueOldBarrier(false, Handles.of(command_queue), 0, null));
    }

    /**
     * Makes later commands wait for the listed events.
     *
     * @param command_queue the queue
     * @param num_events how many leading elements of {@code event_list} to wait for
     * @param event_list events of one context
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueWaitForEvents.html">Specification</a>
     * @deprecated OpenCL 1.2 has {@link CL#clEnqueueBarrierWithWaitList}.
     */
    @Deprecated
    public static int clEnqueueWaitForEvents(cl_command_queue command_queue, int num_events, cl_event[] event_list) {
        return Failures.noted(Native.enqueueOldBarrier(
                true, Handles.of(command_queue), num_events, Handles.events(num_events, event_list)));
    }
}
