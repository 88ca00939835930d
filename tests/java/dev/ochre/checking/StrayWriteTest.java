package dev.ochre.checking;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.BufferPool;
import dev.ochre.CommandQueue;
import dev.ochre.Context;
import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;
import dev.ochre.Kernel;
import dev.ochre.UserEvent;
import dev.ochre.error.Finding;
import dev.ochre.error.StrayWriteException;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.jocl.Pointer;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every write here lands within a guard zone, so these run on any device. */
class StrayWriteTest extends WithChecks {
    private static final int ZONE_BYTES = 32 << 10;

    @Test
    void findingNamesTheKernelTheArgumentTheIndexAndBothStacks() {
        Context context = context();
        Kernel blur = context.build(
                        "kernel void blur(global const float* in, global float* out) { out[get_global_id(0)] = in[0];"
                                + " }")
                .kernel("blur");
        DeviceBuffer<float[]> in = context.buffer(new float[] {3});
        DeviceBuffer<float[]> out = makeOutput(context);

        StrayWriteException thrown =
                found(StrayWriteException.class, () -> blur.over(1002).run(in, out));

        assertThat(thrown)
                .hasMessage("kernel \"blur\" wrote element 1001 of argument 1 (global float* out), which has 1001"
                        + " elements");
        assertThat(thrown.getStatus()).isEqualTo(CL_STRAY_WRITE_OCHRE);
        Finding finding = thrown.getFinding();
        assertThat(finding)
                .extracting(Finding::kernel, Finding::argument, Finding::index)
                .containsExactly("blur", 1, 1001L);
        assertThat(methods(finding.createdAt())).startsWith("buffer", "makeOutput");
        assertThat(methods(finding.enqueuedAt())).contains("run").doesNotContain("makeOutput");
        assertThat(out.read()).containsOnly(3);
        blur.over(1001).run(in, out);
        found(StrayWriteException.class, () -> blur.over(1002).run(in, out));
    }

    private static DeviceBuffer<float[]> makeOutput(Context context) {
        return context.buffer(ElementType.FLOAT, 1001);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void plantedWritesAreReportedExactly(long seed) {
        Random random = new Random(seed);
        Planter planter = new Planter(device);
        for (int round = 0; round < 150; round++) {
            Planter.Type type = Planter.TYPES.get(random.nextInt(Planter.TYPES.size()));
            int length = Planter.length(random, type);
            planter.plant(true, type, length, Planter.index(random, length, ZONE_BYTES / type.bytes()));
        }
    }

    @ParameterizedTest
    @ValueSource(
            longs = {
                CL_MEM_WRITE_ONLY,
                CL_MEM_ALLOC_HOST_PTR,
                CL_MEM_HOST_NO_ACCESS,
                CL_MEM_HOST_READ_ONLY,
                CL_MEM_USE_HOST_PTR
            })
    void buffersWithAnyFlagsAreGuarded(long flags) {
        Pointer array = flags == CL_MEM_USE_HOST_PTR ? Pointer.to(new int[10]) : null;
        cl_mem buffer = device.own(clCreateBuffer(device.context(), flags, 40, array, null));
        cl_kernel poke = kernel("poke");

        for (int index : new int[] {10, -1, 10}) {
            assertThat(found(StrayWriteException.class, () -> device.launch(with(poke, buffer, index), 1))
                            .getFinding()
                            .index())
                    .isEqualTo(index);
            device.launch(with(poke, buffer, 9), 1);
        }
    }

    @Test
    void elementThatOnlyStartsInsideIsOutside() {
        cl_kernel poke = kernel("poke", device.buffer(11), 2);

        assertThat(found(StrayWriteException.class, () -> device.launch(poke, 1)))
                .hasMessageEndingWith("element 2 of argument 0 (global int* out), which has 2 elements");
    }

    @Test
    void writeIsNotPutDownToAConstPointer() {
        cl_mem both = device.buffer(40);
        cl_kernel copy = with(
                device.kernel("kernel void copy(global const int* in, global int* out) { out[10] = in[0]; }", "copy"),
                both,
                both);

        assertThat(found(StrayWriteException.class, () -> device.launch(copy, 1))
                        .getFinding()
                        .argument())
                .isEqualTo(1);
    }

    @Test
    void untypedPointerCountsInBytes() {
        cl_kernel raw = with(
                device.kernel("kernel void raw(global void* p) { ((global char*) p)[13] = 1; }", "raw"),
                device.buffer(13));

        assertThat(found(StrayWriteException.class, () -> device.launch(raw, 1)))
                .hasMessageEndingWith("byte 13 of argument 0 (global void* p), which has 13 bytes");
    }

    @Test
    void neighboursOfASliceAreItsGuardZones() {
        Context context = context();
        int step = context.sliceAlignmentBytes() / 4;
        DeviceBuffer<int[]> slice = context.buffer(new int[4 * step]).slice(step, 5);
        Kernel poke = context.build(KERNELS).kernel("poke");

        poke.over(1).run(slice, 4);
        for (int index : new int[] {5, -1, 2 * step, 3 * step, -step - 1}) {
            assertThat(found(StrayWriteException.class, () -> poke.over(1).run(slice, index)))
                    .hasMessageEndingWith("element %d of argument 0 (global int* out), which has 5 elements", index);
        }
    }

    @Test
    void neighbourThatIsAnArgumentMayChange() {
        Context context = context();
        int step = context.sliceAlignmentBytes() / 4;
        DeviceBuffer<int[]> whole = context.buffer(new int[3 * step]);
        Kernel increment = context.build(KERNELS).kernel("increment");

        increment.over(step).run(whole.slice(0, step), whole.slice(step, step));

        assertThat(whole.slice(step, step).read()).containsOnly(1);
        assertThat(found(
                        StrayWriteException.class,
                        () -> increment.over(step + 1).run(whole.slice(0, step), whole.slice(step, step))))
                .hasMessageContaining("element %d of argument 1", step);
    }

    @Test
    void pooledBufferEndsAtItsLength() {
        Context context = context();
        BufferPool pool = context.newPool(1 << 20);
        Kernel poke = context.build(KERNELS).kernel("poke");

        for (int use = 0; use < 2; use++) {
            try (DeviceBuffer<int[]> buffer = pool.buffer(ElementType.INT, 10)) {
                assertThat(pool.idleBytes()).isZero();
                assertThat(found(StrayWriteException.class, () -> poke.over(1).run(buffer, 10)))
                        .hasMessageEndingWith("element 10 of argument 0 (global int* out), which has 10 elements");
            }
            context.queue().finish();
            assertThat(pool.idleBytes()).isPositive();
        }
    }

    @Test
    void aHeldLaunchIsExaminedBeforeItsBufferIsRecycled() {
        Context context = context();
        BufferPool pool = context.newPool(1 << 20);
        UserEvent gate = gate(context);
        try (DeviceBuffer<int[]> buffer = pool.buffer(ElementType.INT, 10)) {
            context.build(KERNELS).kernel("poke").over(1).after(gate).run(buffer, 10);
        }

        gate.complete();
        awaitRecycling(pool, 10);

        assertThat(found(StrayWriteException.class, context.queue()::finish))
                .hasMessageEndingWith("element 10 of argument 0 (global int* out), which has 10 elements");
    }

    @Test
    void aCallbackThatRecyclesABufferHidesNothing() {
        Context context = context();
        BufferPool pool = context.newPool(1 << 20);
        Kernel poke = context.build(KERNELS).kernel("poke");
        CommandQueue other = context.newQueue();

        for (int round = 0; round < 100; round++) {
            UserEvent gate = gate(context);
            try (DeviceBuffer<int[]> buffer = pool.buffer(ElementType.INT, 10)) {
                poke.over(1).after(gate).run(buffer, 10);
            }
            var next = new CompletableFuture<DeviceBuffer<int[]>>();
            clSetEventCallback(
                    context.queue().marker().handle(),
                    CL_COMPLETE,
                    (event, status, data) -> next.completeAsync(() -> pool.buffer(ElementType.INT, 10), Runnable::run),
                    null);
            // Its waits examine held commands, which a callback then cannot.
            var rival = CompletableFuture.runAsync(() -> {
                while (!next.isDone()) {
                    other.finish();
                }
            });

            gate.complete();

            found(StrayWriteException.class, context.queue()::finish);
            rival.join();
            next.join().close();
        }
    }

    @Test
    void sharedBlockCountsFromThePointerThatWasGiven() {
        Pointer block = device.svm(400);
        cl_kernel poke = kernel("poke");

        device.launch(with(poke, block.withByteOffset(40), -10), 1);
        for (int index : new int[] {90, -11}) {
            assertThat(found(
                            StrayWriteException.class,
                            () -> device.launch(with(poke, block.withByteOffset(40), index), 1)))
                    .hasMessageEndingWith("element %d of argument 0 (global int* out), which has 90 elements", index);
        }
    }
}
