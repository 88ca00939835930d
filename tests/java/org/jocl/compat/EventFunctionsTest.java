package org.jocl.compat;

import static dev.ochre.testing.Checks.ramp;
import static dev.ochre.testing.TestDevice.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@SuppressWarnings("deprecation")
class EventFunctionsTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    private static long info(cl_event event, int name) {
        return number((s, p, r) -> clGetEventInfo(event, name, s, p, r));
    }

    @Test
    void userEventHoldsBackMarkersAndBarriers() {
        cl_event gate = device.userEvent();
        cl_event[] events = {device.own(new cl_event()), device.own(new cl_event()), device.own(new cl_event())};
        clEnqueueBarrierWithWaitList(device.queue(), 1, new cl_event[] {gate}, events[0]);
        clEnqueueMarkerWithWaitList(device.queue(), 0, null, events[1]);
        clEnqueueBarrier(device.queue());
        clEnqueueMarker(device.queue(), events[2]);
        assertThat(events).allMatch(event -> info(event, CL_EVENT_COMMAND_EXECUTION_STATUS) > CL_COMPLETE);

        clSetUserEventStatus(gate, CL_COMPLETE);
        clWaitForEvents(3, events);

        assertThat(events).allMatch(event -> info(event, CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE);
        device.skipOnDefect("NVIDIA", "it gives a barrier a command type of its own");
        assertThat(info(events[0], CL_EVENT_COMMAND_TYPE)).isEqualTo(CL_COMMAND_BARRIER);
        assertThat(info(events[1], CL_EVENT_COMMAND_TYPE)).isEqualTo(CL_COMMAND_MARKER);
    }

    @Test
    void oldWaitForEventsHoldsBackLaterCommands() {
        device.skipOnDefect("Oclgrind", "it runs commands only inside a call that waits");
        cl_event gate = device.userEvent();
        cl_event after = device.own(new cl_event());
        clEnqueueWaitForEvents(device.queue(), 1, new cl_event[] {gate});
        clEnqueueMarkerWithWaitList(device.queue(), 0, null, after);
        clFlush(device.queue());
        assertThat(info(after, CL_EVENT_COMMAND_EXECUTION_STATUS)).isGreaterThan(CL_COMPLETE);

        clSetUserEventStatus(gate, CL_COMPLETE);
        clFinish(device.queue());

        assertThat(info(after, CL_EVENT_COMMAND_EXECUTION_STATUS)).isEqualTo(CL_COMPLETE);
    }

    @Test
    void retainedEventSurvivesARelease() {
        cl_event event = device.userEvent();
        clRetainEvent(event);
        clReleaseEvent(event);

        assertThat(info(event, CL_EVENT_COMMAND_TYPE)).isEqualTo(CL_COMMAND_USER);
    }

    @Test
    void profiledCommandHasTimes() {
        cl_command_queue queue = device.newQueue(CL_QUEUE_PROFILING_ENABLE);
        cl_event event = device.own(new cl_event());
        clEnqueueWriteBuffer(queue, device.buffer(64), true, 0, 64, Pointer.to(ramp(64)), 0, null, event);
        clFinish(queue);

        long start = number((s, p, r) -> clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, s, p, r));
        long end = number((s, p, r) -> clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, s, p, r));
        assertThat(start).isPositive().isLessThanOrEqualTo(end);
    }
}
