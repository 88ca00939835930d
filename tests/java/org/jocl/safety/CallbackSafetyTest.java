package org.jocl.safety;

import static dev.ochre.testing.Checks.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.FakeDriver;
import dev.ochre.testing.TestDevice;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CallbackSafetyTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    /** Ochre hands them to NVIDIA's driver when they are due. The stand-in has one thread, so it shows their order. */
    @Test
    void callbacksOfOneQueueAreNotReorderedByTheirAges() throws InterruptedException {
        device.skipWhereGatesHang();
        List<Integer> called = new CopyOnWriteArrayList<>();
        cl_event gate = device.userEvent();
        for (int index = 0; index < 5; index++) {
            int own = index;
            Thread.sleep(20);
            onFill(device.queue(), gate, (event, status, data) -> called.add(own));
        }
        assertThat(called).isEmpty();

        clSetUserEventStatus(gate, CL_COMPLETE);

        Await.until("all have run", () -> called.size() == 5);
        assertThat(called).containsExactlyInAnyOrder(0, 1, 2, 3, 4);
        if (device.isStandIn()) {
            assertThat(called).isSorted();
        }
    }

    @Test
    void callbackOfAnEndedCommandDoesNotOvertakeAnEarlierOne() throws InterruptedException {
        device.skipWhereGatesHang();
        List<Integer> called = new CopyOnWriteArrayList<>();
        cl_event gate = device.userEvent();
        onFill(device.queue(), gate, (event, status, data) -> called.add(0));
        cl_event later = device.own(new cl_event());
        clEnqueueMarkerWithWaitList(device.queue(), 0, null, later);
        EventCallbackFunction second = (event, status, data) -> called.add(1);
        Thread.sleep(200);
        clSetUserEventStatus(gate, CL_COMPLETE);
        clFinish(device.queue());

        clSetEventCallback(later, CL_COMPLETE, second, null);

        Await.until("both have run", () -> called.size() == 2);
        assertThat(called).containsExactlyInAnyOrder(0, 1);
        if (device.isStandIn()) {
            assertThat(called).isSorted();
        }
    }

    @Test
    void throwingCallbackIsReportedAndLaterOnesArrive() {
        List<Throwable> uncaught = new CopyOnWriteArrayList<>();
        Thread.UncaughtExceptionHandler before = Thread.getDefaultUncaughtExceptionHandler();
        Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> uncaught.add(thrown));
        try {
            Error error = new StackOverflowError("from the callback");
            AtomicBoolean later = new AtomicBoolean();
            cl_event gate = device.userEvent();
            onFill(device.queue(), gate, (event, status, data) -> {
                throw error;
            });
            onFill(device.queue(), gate, (event, status, data) -> later.set(true));

            // A driver without threads runs the callbacks in these calls.
            Throwable onCaller = catchThrowable(() -> {
                clSetUserEventStatus(gate, CL_COMPLETE);
                clFinish(device.queue());
            });

            Await.until("both callbacks have run", () -> later.get() && (onCaller != null || !uncaught.isEmpty()));
            if (onCaller == null) {
                assertThat(uncaught).containsExactly(error);
            } else {
                assertThat(onCaller).hasMessage("From CL callback");
            }
        } finally {
            Thread.setDefaultUncaughtExceptionHandler(before);
        }
    }

    private void onFill(cl_command_queue queue, cl_event gate, EventCallbackFunction callback) {
        cl_event event = new cl_event();
        clEnqueueFillBuffer(queue, device.buffer(4), Pointer.to(new int[1]), 4, 0, 4, 1, new cl_event[] {gate}, event);
        clSetEventCallback(event, CL_COMPLETE, callback, null);
        clReleaseEvent(event);
    }

    @Test
    void callbackOfACommandWhoseUserEventFailedArrivesOnce() {
        List<Integer> statuses = new CopyOnWriteArrayList<>();
        cl_event gate = device.userEvent();
        cl_command_queue queue = device.newQueue(0);
        onFill(queue, gate, (event, status, data) -> statuses.add(status));

        clSetUserEventStatus(gate, -1);
        setExceptionsEnabled(false);
        clFinish(queue);

        Await.until("the callback runs", () -> !statuses.isEmpty());
        assertThat(statuses).singleElement().matches(status -> status < 0);
    }

    @Test
    void callbackMayReleaseItsOwnEventInsideTheCallThatRegistersIt() {
        cl_event done = clCreateUserEvent(device.context(), null);
        clSetUserEventStatus(done, CL_COMPLETE);
        CompletableFuture<Integer> released = new CompletableFuture<>();

        clSetEventCallback(done, CL_COMPLETE, (event, status, data) -> released.complete(clReleaseEvent(event)), null);

        Await.until("the callback runs", released::isDone);
        assertThat(released.join()).isZero();
        assertFails(CL_INVALID_EVENT, () -> clReleaseEvent(done));
    }

    @Test
    void destructorCallbackCannotReviveItsObject() {
        cl_mem buffer = clCreateBuffer(device.context(), 0, 4, null, null);
        CompletableFuture<Integer> retained = new CompletableFuture<>();
        clSetMemObjectDestructorCallback(buffer, (memory, data) -> retained.complete(clRetainMemObject(memory)), null);
        setExceptionsEnabled(false);

        clReleaseMemObject(buffer);

        Await.until("the callback runs", retained::isDone);
        assertThat(retained.join()).isEqualTo(CL_INVALID_MEM_OBJECT);
    }

    @Test
    void callbackAndItsDataAreDroppedOnceTheyHaveRun() {
        cl_event event = device.userEvent();
        Object data = new Object();
        WeakReference<Object> reference = new WeakReference<>(data);
        clSetEventCallback(event, CL_COMPLETE, (handle, status, user) -> {}, data);
        data = null;

        clSetUserEventStatus(event, CL_COMPLETE);

        Await.collected(reference);
    }

    @Test
    void contextCallbackLivesAsLongAsItsContext() {
        assertThat(FakeDriver.fork(Notified.class).run().succeeded().stdout()).isEqualTo("trouble null true");
    }

    public static final class Notified {
        public static void main(String[] arguments) {
            FakeDriver.connect();
            try (TestDevice device = TestDevice.open()) {
                WeakReference<Object> reference;
                Object data = new Object();
                reference = new WeakReference<>(data);
                CreateContextFunction callback = (text, info, size, user) ->
                        System.out.print(text + " " + info + " " + reference.refersTo(user));
                cl_context context = clCreateContext(null, 1, device.ids(), callback, data, null);
                data = null;
                clRetainContext(context);
                clReleaseContext(context);

                FakeDriver.notifyContext("trouble");

                clReleaseContext(context);
                Await.collected(reference);
            }
        }
    }
}
