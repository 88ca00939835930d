package org.jocl.compat;

import static dev.ochre.testing.TestDevice.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.TestDevice;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CallbackTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    private final CompletableFuture<List<Object>> call = new CompletableFuture<>();
    private final Object data = new Object();

    private void called(Object... arguments) {
        call.complete(Arrays.asList(arguments));
    }

    private List<Object> arguments() {
        Await.until("the callback runs", call::isDone);
        return call.join();
    }

    private static long statusOf(cl_event event) {
        return number((s, p, r) -> clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, s, p, r));
    }

    @Test
    void eventCallbackGetsANewHandleThatIsUsableAfterRelease() {
        cl_event gate = device.userEvent();
        cl_event marker = new cl_event();
        clEnqueueMarkerWithWaitList(device.queue(), 1, new cl_event[] {gate}, marker);
        clSetEventCallback(
                marker, CL_COMPLETE, (event, status, user) -> called(event, status, user, statusOf(event)), data);
        clReleaseEvent(marker);

        clSetUserEventStatus(gate, CL_COMPLETE);
        clFinish(device.queue());

        assertThat(arguments()).containsExactly(marker, CL_COMPLETE, data, (long) CL_COMPLETE);
        assertThat(arguments().get(0)).isNotSameAs(marker);
    }

    @Test
    void userDataMayBeNull() {
        cl_event event = device.userEvent();
        clSetEventCallback(event, CL_COMPLETE, (handle, status, user) -> called(status, user), null);
        clSetUserEventStatus(event, CL_COMPLETE);

        assertThat(arguments()).containsExactly(CL_COMPLETE, null);
    }

    @Test
    void userDataWithoutACallbackIsDropped() {
        assertThat(clBuildProgram(device.source("kernel void k() {}"), 0, null, null, null, data))
                .isZero();
        assertThat(device.own(clCreateContext(null, 1, device.ids(), null, data, null)))
                .isNotNull();
    }

    @Test
    void buildCallbackGetsTheProgram() {
        cl_program program = device.source("kernel void k() {}");
        clBuildProgram(program, 1, device.ids(), "", this::called, data);

        assertThat(arguments()).containsExactly(program, data);
    }

    @Test
    void compileCallbackGetsTheProgram() {
        cl_program program = device.source("kernel void k() {}");
        clCompileProgram(program, 1, device.ids(), "", 0, null, null, this::called, data);

        assertThat(arguments()).containsExactly(program, data);
    }

    @Test
    void linkCallbackGetsTheNewProgram() {
        cl_program[] parts = {device.source("kernel void k() {}")};
        clCompileProgram(parts[0], 0, null, null, 0, null, null, null, null);
        cl_program linked =
                device.own(clLinkProgram(device.context(), 0, null, null, 1, parts, this::called, data, null));

        assertThat(arguments()).containsExactly(linked, data);
    }

    @Test
    void destructorCallbacksRunInReverseOrderAfterTheLastRelease() {
        cl_mem buffer = clCreateBuffer(device.context(), 0, 4, null, null);
        List<Object> seen = new CopyOnWriteArrayList<>();
        clSetMemObjectDestructorCallback(buffer, (memory, user) -> seen.addAll(List.of(memory, user)), "first");
        clSetMemObjectDestructorCallback(buffer, (memory, user) -> seen.addAll(List.of(memory, user)), "second");
        clRetainMemObject(buffer);

        clReleaseMemObject(buffer);
        assertThat(seen).isEmpty();
        clReleaseMemObject(buffer);

        Await.until("both have run", () -> seen.size() == 4);
        assertThat(seen).containsExactly(buffer, "second", buffer, "first");
    }

    @Test
    void exceptionOnTheCallersThreadSurfacesWithoutItsCause() {
        cl_program program = device.source("kernel void k() {}");
        Thread caller = Thread.currentThread();

        Throwable thrown = catchThrowable(() -> clBuildProgram(
                program,
                0,
                null,
                null,
                (built, user) -> {
                    called(Thread.currentThread());
                    if (Thread.currentThread().equals(caller)) {
                        throw new IllegalStateException();
                    }
                },
                null));

        device.assume(arguments().contains(caller), "build callbacks on the caller's thread");
        assertThat(thrown).isExactlyInstanceOf(RuntimeException.class).hasMessage("From CL callback");
    }
}
