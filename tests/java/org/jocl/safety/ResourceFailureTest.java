package org.jocl.safety;

import static dev.ochre.testing.Checks.ramp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.FakeDriver;
import dev.ochre.testing.TestDevice;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jocl.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.opentest4j.TestAbortedException;

/** Fails each driver call that a function makes, one at a time, and checks that nothing is left behind. */
class ResourceFailureTest {
    private static final int[] STATUSES = {CL_OUT_OF_HOST_MEMORY, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_RESOURCES
    };
    private static final int LARGE = 9 << 20;
    private static final int EVERY_STEP = Integer.MAX_VALUE;
    private static final int FIRST_STEPS = 6;

    @ParameterizedTest
    @ValueSource(strings = {"functions", "transfers", "staged transfers", "lost device"})
    void failuresLeakNothingAndLeaveTheRestUsable(String subject) {
        String output = FakeDriver.fork(ResourceFailureTest.class)
                .property("ochre.staging.force", subject.startsWith("staged"))
                .timeout(Duration.ofMinutes(20))
                .run(subject)
                .succeeded()
                .stdout();

        assertThat(output).contains("failing cl");
    }

    public static void main(String[] arguments) {
        FakeDriver.connect();
        try (TestDevice shared = TestDevice.open()) {
            shared.program(Scene.SOURCE);
            switch (arguments[0]) {
                case "functions" -> Call.functions().forEach(function -> failFunction(function, shared));
                case "lost device" -> loseDevice();
                default -> transfers().forEach(ResourceFailureTest::failTransfer);
            }
        }
    }

    private static void failFunction(Method function, TestDevice shared) {
        // What these make or hold is the caller's to give back, which the next test's transfers do.
        if (function.getName().matches("clRetain.*|.*Alloc.*|clEnqueueMap.*|clEnqueueUnmap.*")) {
            return;
        }
        long references = FakeDriver.references();
        if (function.getName().equals("clCreateSubBuffer")) {
            // On some drivers it makes a queue, which the context keeps.
            try (TestDevice own = TestDevice.open()) {
                failEachStepOf(function, own);
            }
        } else {
            failEachStepOf(function, shared);
        }
        awaitReferences(references);
    }

    private static void failEachStepOf(Method function, TestDevice shared) {
        failEachStep(function.getName(), EVERY_STEP, shared::inSameContext, scene -> {
            Call call = SampleCalls.of(function, scene);
            return () -> {
                if (call.make(true).result() instanceof NativePointerObject made) {
                    scene.device.own(made);
                    if (function.getName().equals("clCreateUserEvent")) {
                        // On some drivers, one without a status is kept until its context ends.
                        scene.device.afterwards(() -> clSetUserEventStatus((cl_event) made, CL_COMPLETE));
                    }
                }
            };
        });
    }

    /**
     * A context keeps its staging memory. Large transfers also get a new one at each step, so that making that fails too;
     * on a GPU, which is slow to make contexts, only for the first steps.
     */
    private static void failTransfer(String name, Function<Scene, Runnable> prepare) {
        long references = FakeDriver.references();
        try (TestDevice shared = TestDevice.open()) {
            if (name.contains(" " + LARGE)) {
                failEachStep(name, shared.isCpu() ? EVERY_STEP : FIRST_STEPS, TestDevice::open, prepare);
            }
            failEachStep(name, EVERY_STEP, shared::inSameContext, prepare);
        }
        awaitReferences(references);
    }

    /** Each prepares its objects, and gives an action that checks its own result unless it throws. */
    private static Map<String, Function<Scene, Runnable>> transfers() {
        Map<String, Function<Scene, Runnable>> all = new LinkedHashMap<>();
        for (int size : new int[] {64, LARGE}) {
            byte[] data = ramp(size);
            all.put("round trip of " + size, scene -> {
                TestDevice device = scene.device;
                cl_mem buffer = device.buffer(size);
                return () -> {
                    clEnqueueWriteBuffer(
                            device.queue(),
                            buffer,
                            true,
                            0,
                            size,
                            Pointer.to(data),
                            0,
                            null,
                            device.own(new cl_event()));
                    assertThat(Arrays.mismatch(device.readBytes(buffer, size), data))
                            .isEqualTo(-1);
                };
            });
            for (long flags : new long[] {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR}) {
                all.put("create " + size + " with " + flags + " and map", scene -> () -> {
                    TestDevice device = scene.device;
                    cl_mem buffer = device.own(clCreateBuffer(device.context(), flags, size, Pointer.to(data), null));
                    ByteBuffer view =
                            clEnqueueMapBuffer(device.queue(), buffer, true, CL_MAP_READ, 0, size, 0, null, null, null);
                    int mismatch = view.mismatch(ByteBuffer.wrap(data));
                    FakeDriver.fail(FakeDriver.ANY_FUNCTION, 0, 0);
                    clEnqueueUnmapMemObject(device.queue(), buffer, view, 0, null, null);
                    assertThat(mismatch).isEqualTo(-1);
                });
            }
        }
        all.put("pending write with a callback", scene -> () -> {
            cl_event event = scene.device.own(new cl_event());
            clEnqueueWriteBuffer(scene.device.queue(), scene.buffer(), false, 0, 4, scene.host(), 0, null, event);
            clSetEventCallback(event, CL_COMPLETE, (handle, status, data) -> {}, null);
        });
        all.put("SVM", scene -> {
            scene.device.assumeSvm();
            return () -> clEnqueueSVMMemFill(scene.device.queue(), scene.svm(), scene.host(), 4, 4, 0, null, null);
        });
        return all;
    }

    private static void failEachStep(
            String name, int steps, Supplier<TestDevice> devices, Function<Scene, Runnable> prepare) {
        String failed = "";
        for (int step = 1; failed != null && step <= steps; step++) {
            try (Scene scene = new Scene(devices.get())) {
                Runnable action = prepare.apply(scene);
                FakeDriver.fail(FakeDriver.ANY_FUNCTION, step, STATUSES[step % STATUSES.length]);
                Throwable thrown = catchThrowable(action::run);
                failed = FakeDriver.heal();
                System.out.println(name + ": step " + step + ", failing " + failed);
                if (thrown != null && (failed == null || !(thrown instanceof CLException))) {
                    throw new AssertionError(thrown);
                }
                scene.verify();
            } catch (TestAbortedException missing) {
                failed = null;
            }
        }
    }

    private static void loseDevice() {
        long references = FakeDriver.references();
        try (Scene scene = new Scene()) {
            List<Call> calls = new ArrayList<>();
            for (Method function : Call.functions()) {
                if (function.getName().matches("clEnqueue(Read|Write|Copy|Fill|Map|ND).*|clFinish|clCreateBuffer")) {
                    calls.add(SampleCalls.of(function, scene));
                }
            }
            clEnqueueWriteBuffer(scene.device.queue(), scene.buffer(), false, 0, 4, scene.host(), 0, null, null);
            FakeDriver.loseDevice(CL_DEVICE_NOT_AVAILABLE);
            for (Call call : calls) {
                System.out.println("failing " + call.function().getName());
                assertThat(call.make(true).status()).isEqualTo(CL_DEVICE_NOT_AVAILABLE);
            }
        }
        awaitReferences(references);
        FakeDriver.heal();
    }

    private static void awaitReferences(long expected) {
        Await.until("the driver's references are back to " + expected, () -> {
            if (FakeDriver.references() != expected) {
                System.gc();
            }
            return FakeDriver.references() == expected;
        });
    }
}
