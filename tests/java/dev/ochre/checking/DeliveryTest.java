package dev.ochre.checking;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.*;

import dev.ochre.Context;
import dev.ochre.ElementType;
import dev.ochre.Event;
import dev.ochre.UserEvent;
import dev.ochre.error.StrayWriteException;
import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jocl.cl_buffer_region;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a finding reaches the program, and that nothing else changes for it. */
class DeliveryTest extends WithChecks {
    @Test
    void withExceptionsOffTheLaunchGivesItsStatusAndItsEvent() {
        cl_kernel poke = kernel("poke", device.buffer(40), 10);
        cl_event event = new cl_event();
        setExceptionsEnabled(false);

        int status = clEnqueueNDRangeKernel(device.queue(), poke, 1, null, new long[] {1}, null, 0, null, event);

        assertThat(status).isEqualTo(CL_STRAY_WRITE_OCHRE);
        assertThat(getLastFailure()).isInstanceOf(StrayWriteException.class).hasMessageContaining("element 10");
        assertThat(clWaitForEvents(1, new cl_event[] {event})).isZero();
        assertThat(clReleaseEvent(event)).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"finish", "wait", "read"})
    void launchBehindAUserEventReportsAtTheNextWait(String wait) {
        cl_mem buffer = device.buffer(40);
        cl_event gate = gate();
        cl_event launched = launch(device.queue(), kernel("poke", buffer, 10), 1, gate);
        cl_event behind = launch(device.queue(), kernel("poke", device.buffer(4), 0), 1);
        clFinish(device.newQueue(0));
        clSetUserEventStatus(gate, CL_COMPLETE);

        StrayWriteException thrown = found(StrayWriteException.class, () -> {
            switch (wait) {
                case "finish" -> clFinish(device.queue());
                case "wait" -> clWaitForEvents(1, new cl_event[] {behind});
                default -> device.readInts(buffer, 1);
            }
        });

        assertThat(thrown)
                .hasMessage("kernel \"poke\" wrote element 10 of argument 0 (global int* out), which has 10 elements");
        assertThat(methods(thrown.getFinding().enqueuedAt())).contains("launch");
        assertThat(clWaitForEvents(1, new cl_event[] {launched})).isZero();
    }

    @Test
    void futureOfAHeldLaunchFailsWithTheFinding() {
        gate();
        Context context = context();
        UserEvent gate = context.userEvent();
        Event launched =
                context.build(KERNELS).kernel("poke").over(1).after(gate).submit(context.buffer(new int[3]), 3);
        var future = launched.future();

        gate.complete();

        assertThatThrownBy(() -> future.get(2, TimeUnit.MINUTES)).hasCauseInstanceOf(StrayWriteException.class);
    }

    @Test
    void onlyAWaitThatCoversTheLaunchGetsItsFinding() throws Exception {
        gate();
        Context context = context();
        UserEvent gate = context.userEvent();
        var poke = context.build(KERNELS).kernel("poke").over(1).after(gate);
        Event faulty = poke.submit(context.buffer(new int[3]), 3);
        var sound = poke.submit(context.buffer(new int[3]), 2).future();
        gate.complete();

        sound.get(2, TimeUnit.MINUTES);
        assertThat(faulty.isDone()).isTrue();
        context.newQueue().readAsync(context.buffer(ElementType.INT, 5)).await();

        found(StrayWriteException.class, faulty::await);
    }

    @Test
    void findingStopsNoCommandOfAnotherContext() {
        gate();
        Context context = context();
        UserEvent gate = context.userEvent();
        Event faulty = context.build(KERNELS).kernel("poke").over(1).after(gate).submit(context.buffer(new int[3]), 3);
        try (Context another = Context.create(context.device())) {
            var target = another.buffer(new int[2]);
            Event written = another.queue().writeAsync(target, new int[] {1, 2}, faulty);
            gate.complete();

            written.await();

            assertThat(target.read()).containsExactly(1, 2);
        }
        found(StrayWriteException.class, faulty::await);
    }

    @Test
    void bufferThatIsReleasedBeforeItsLaunchRunsIsStillExamined() {
        cl_event gate = gate();
        cl_mem buffer = clCreateBuffer(device.context(), CL_MEM_READ_WRITE, 40, null, null);
        launch(device.queue(), kernel("poke", buffer, 10), 1, gate);
        clReleaseMemObject(buffer);
        clSetUserEventStatus(gate, CL_COMPLETE);

        found(StrayWriteException.class, () -> clFinish(device.queue()));
    }

    @Test
    void furtherFindingsAreSuppressedAndAllOfItSerialises() throws Exception {
        String source = "kernel void both(global int* a, global int* b) { a[1] = 1; b[2] = 1; }";
        cl_kernel both = with(device.kernel(source, "both"), device.buffer(4), device.buffer(8));
        StrayWriteException thrown = found(StrayWriteException.class, () -> device.launch(both, 1));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(thrown);
        }

        var copy =
                (StrayWriteException) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();

        assertThat(copy.getFinding()).isEqualTo(thrown.getFinding());
        assertThat(copy.getSuppressed())
                .filteredOn(StrayWriteException.class::isInstance)
                .singleElement()
                .extracting(Throwable::getMessage)
                .asString()
                .contains("element 2 of argument 1");
    }

    @Test
    void threadsThatShareABufferEachGetTheirOwnFindings() {
        device.skipOnDefect("Oclgrind", "it is not thread-safe");
        var program = device.program(KERNELS);
        cl_mem buffer = device.buffer(40);

        IntStream.range(0, 4).parallel().forEach(thread -> {
            cl_kernel poke = device.own(clCreateKernel(program, "poke", null));
            for (int round = 0; round < 50; round++) {
                device.launch(with(poke, buffer, 9), 1);
                assertThat(found(StrayWriteException.class, () -> device.launch(with(poke, buffer, 10 + thread), 1))
                                .getFinding()
                                .index())
                        .isEqualTo(10 + thread);
            }
        });
    }

    @Test
    void queriesShowNoGuardZone() {
        int step = (int) device.number(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
        cl_mem buffer = blank(CL_MEM_READ_ONLY, 2L * step);
        cl_mem part = device.own(
                clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, new cl_buffer_region(step, 4), null));

        assertThat(answers(buffer)).containsExactly(2L * step, 0, CL_MEM_READ_ONLY, 0, 0);
        assertThat(answers(part)).containsExactly(4, step, CL_MEM_READ_ONLY, buffer.getNativePointer(), 0);
    }

    private static long[] answers(cl_mem buffer) {
        return IntStream.of(CL_MEM_SIZE, CL_MEM_OFFSET, CL_MEM_FLAGS, CL_MEM_ASSOCIATED_MEMOBJECT, CL_MEM_HOST_PTR)
                .mapToLong(name ->
                        TestDevice.number((size, value, ret) -> clGetMemObjectInfo(buffer, name, size, value, ret)))
                .toArray();
    }

    @Test
    void programThatIgnoresStatusesIsToldOnceOnStandardError() {
        Fork.Result run =
                Fork.of(Careless.class).property("ochre.check", true).run().succeeded();

        assertThat(run.stderr())
                .containsOnlyOnce("ochre: kernel \"poke\" wrote element 10 of argument 0")
                .contains("the memory was created", "Careless.main");
    }

    @Test
    void unknownValueOfThePropertyIsNamed() {
        assertThat(Fork.of(Careless.class).property("ochre.check", "yes").run().stderr())
                .contains("ochre.check must be true, false or oclgrind, not \"yes\"");
    }

    static final class Careless {
        private Careless() {}

        public static void main(String[] arguments) {
            try (TestDevice device = TestDevice.open()) {
                setExceptionsEnabled(false);
                cl_kernel poke = with(device.kernel(KERNELS, "poke"), device.buffer(40), 10);
                for (int time = 0; time < 3; time++) {
                    device.launch(poke, 1);
                }
            }
        }
    }
}
