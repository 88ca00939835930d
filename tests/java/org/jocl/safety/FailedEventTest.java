package org.jocl.safety;

import static dev.ochre.testing.Checks.ramp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jocl.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A user event that fails takes its dependants with it, whatever else they wait for. */
class FailedEventTest {
    @ParameterizedTest
    @ValueSource(strings = {"second gate", "earlier command", "later commands", "both fail"})
    void processSurvivesAndAnotherQueueWorks(String situation) {
        assertThat(Fork.of(FailedEventTest.class).run(situation).succeeded().stdout())
                .endsWith("survived");
    }

    public static void main(String[] arguments) {
        try (TestDevice device = TestDevice.open()) {
            for (int round = 0; round < 200; round++) {
                fail(device, arguments[0]);
                assertThat(device.readBytes(device.buffer(ramp(4)), 4)).isEqualTo(ramp(4));
            }
        }
        System.out.print("survived");
    }

    private static void fail(TestDevice device, String situation) {
        cl_command_queue queue = device.newQueue(0);
        cl_mem buffer = clCreateBuffer(device.context(), 0, 64, null, null);
        cl_event doomed = clCreateUserEvent(device.context(), null);
        cl_event other = clCreateUserEvent(device.context(), null);
        Consumer<cl_event[]> fill = gates ->
                clEnqueueFillBuffer(queue, buffer, Pointer.to(new int[1]), 4, 0, 64, gates.length, gates, null);
        switch (situation) {
            case "earlier command" -> {
                fill.accept(new cl_event[] {other});
                fill.accept(new cl_event[] {doomed});
            }
            case "later commands" -> {
                fill.accept(new cl_event[] {doomed});
                fill.accept(new cl_event[] {other});
                fill.accept(new cl_event[0]);
            }
            default -> fill.accept(new cl_event[] {doomed, other});
        }
        clSetUserEventStatus(doomed, -1);
        setExceptionsEnabled(false);
        fill.accept(new cl_event[0]);
        clSetUserEventStatus(other, situation.equals("both fail") ? -1 : CL_COMPLETE);
        clFinish(queue);
        setExceptionsEnabled(true);
        Stream.of(doomed, other, buffer, queue).forEach(TestDevice::release);
    }
}
