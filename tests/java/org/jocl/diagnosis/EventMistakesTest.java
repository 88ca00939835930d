package org.jocl.diagnosis;

import static org.jocl.CL.*;

import java.util.List;
import java.util.function.Consumer;
import org.jocl.*;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class EventMistakesTest extends Mistakes {
    @TestFactory
    List<DynamicTest> waits() {
        cl_event done = marker(device.queue());
        cl_event failed = device.userEvent();
        clSetUserEventStatus(failed, CL_OUT_OF_RESOURCES);
        cl_event foreign = device.own(clCreateUserEvent(device.newContext(), null));
        clSetUserEventStatus(foreign, CL_COMPLETE);
        return List.of(
                refused(
                        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                        "event_list[1] failed with status -5 (CL_OUT_OF_RESOURCES)",
                        () -> clWaitForEvents(2, new cl_event[] {done, failed})),
                rejected(
                        "event_wait_list[1] failed with status -5 (CL_OUT_OF_RESOURCES)",
                        () -> marker(device.queue(), done, failed)),
                refused(
                        CL_INVALID_CONTEXT,
                        "event_wait_list[0] and command_queue belong to different contexts",
                        () -> marker(device.queue(), foreign)),
                refused(
                        CL_INVALID_EVENT_WAIT_LIST,
                        "event_wait_list[1] is null or a blank cl_event",
                        () -> marker(device.queue(), done, new cl_event())),
                refused(
                        CL_INVALID_VALUE,
                        "the count of event_list is 0",
                        () -> clWaitForEvents(0, new cl_event[] {done})));
    }

    @TestFactory
    List<DynamicTest> userEvents() {
        cl_event complete = device.userEvent();
        clSetUserEventStatus(complete, CL_COMPLETE);
        return List.of(
                rejected(
                        "the event's status was already set to CL_COMPLETE, and can be set only once",
                        () -> clSetUserEventStatus(complete, CL_COMPLETE)),
                refused(
                        CL_INVALID_VALUE,
                        "execution_status is 1, not CL_COMPLETE or negative",
                        () -> clSetUserEventStatus(device.userEvent(), CL_RUNNING)),
                refused(
                        CL_INVALID_EVENT,
                        "event belongs to a command; it is not a user event",
                        () -> clSetUserEventStatus(marker(device.queue()), CL_COMPLETE)),
                refused(
                        CL_INVALID_VALUE,
                        "command_exec_callback_type is 3, not CL_SUBMITTED, CL_RUNNING or CL_COMPLETE",
                        () -> clSetEventCallback(complete, CL_QUEUED, (event, status, data) -> {}, null)),
                refused(
                        CL_INVALID_VALUE,
                        "pfn_notify is null",
                        () -> clSetEventCallback(complete, CL_COMPLETE, null, null)));
    }

    @TestFactory
    List<DynamicTest> profiling() {
        cl_event untimed = marker(device.queue());
        clFinish(device.queue());
        cl_command_queue timed = device.newQueue(CL_QUEUE_PROFILING_ENABLE);
        return List.of(
                rejected("the event's queue was created without CL_QUEUE_PROFILING_ENABLE", () -> askForEnd(untimed)),
                rejected("event is a user event, which has no timings", () -> askForEnd(device.userEvent())),
                rejected(
                        "the event's command had not completed; wait for it first",
                        () -> askForEnd(marker(timed, device.userEvent()))),
                rejected("the event's command failed with status …", () -> {
                    cl_event gate = device.userEvent();
                    cl_event doomed = marker(device.newQueue(CL_QUEUE_PROFILING_ENABLE), gate);
                    clSetUserEventStatus(gate, -5);
                    askForEnd(doomed);
                }));
    }

    @TestFactory
    List<DynamicTest> commandBuffers() {
        device.assumeExtension("cl_khr_command_buffer");
        return List.of(
                rejected(
                        "the command buffer is still recording; call clFinalizeCommandBufferKHR first",
                        () -> withCommandBuffer(buffer -> clEnqueueCommandBufferKHR(0, null, buffer, 0, null, null))),
                rejected(
                        "sync_point_wait_list is [99], and not all of those are this command buffer's",
                        () -> withCommandBuffer(buffer ->
                                clCommandBarrierWithWaitListKHR(buffer, null, null, 1, new int[] {99}, null, null))),
                rejected(
                        "the queue has the properties CL_QUEUE_PROFILING_ENABLE, but the command buffer was recorded"
                                + " with 0",
                        () -> withCommandBuffer(buffer -> {
                            clFinalizeCommandBufferKHR(buffer);
                            cl_command_queue[] other = {device.newQueue(CL_QUEUE_PROFILING_ENABLE)};
                            clEnqueueCommandBufferKHR(1, other, buffer, 0, null, null);
                            clFinish(other[0]);
                        })),
                rejected(
                        "properties has the key 0x7777, which is not a known cl_command_buffer_properties_khr",
                        () -> clReleaseCommandBufferKHR(commandBuffer(UNKNOWN_KEY, 1))),
                refused(
                        CL_INVALID_OPERATION,
                        "the command buffer has been finalized already",
                        () -> withCommandBuffer(buffer -> {
                            clFinalizeCommandBufferKHR(buffer);
                            clCommandBarrierWithWaitListKHR(buffer, null, null, 0, null, null, null);
                        })),
                refused(
                        CL_INVALID_COMMAND_QUEUE,
                        "command_queue is not one that the command buffer was created with",
                        () -> withCommandBuffer(buffer -> clCommandBarrierWithWaitListKHR(
                                buffer, device.newQueue(0), null, 0, null, null, null))));
    }

    private cl_event marker(cl_command_queue queue, cl_event... waits) {
        cl_event event = new cl_event();
        clEnqueueMarkerWithWaitList(queue, waits.length, waits.length == 0 ? null : waits, event);
        return device.own(event);
    }

    private static void askForEnd(cl_event event) {
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 8, Pointer.to(new long[1]), null);
    }

    private cl_command_buffer_khr commandBuffer(long... words) {
        cl_command_buffer_properties_khr properties = words.length == 0
                ? null
                : with(new cl_command_buffer_properties_khr(), cl_command_buffer_properties_khr::addProperty, words);
        return clCreateCommandBufferKHR(1, new cl_command_queue[] {device.queue()}, properties, null);
    }

    private void withCommandBuffer(Consumer<cl_command_buffer_khr> use) {
        cl_command_buffer_khr buffer = commandBuffer();
        try {
            use.accept(buffer);
        } finally {
            clReleaseCommandBufferKHR(buffer);
        }
    }
}
