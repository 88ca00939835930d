package dev.ochre;

import static dev.ochre.ElementType.BYTE;
import static dev.ochre.ElementType.FLOAT;
import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.CL_MEM_OBJECT_ALLOCATION_FAILURE;
import static org.jocl.CL.clRetainMemObject;
import static org.jocl.CL.clSetMemObjectDestructorCallback;

import dev.ochre.error.InvalidMemObjectException;
import dev.ochre.internal.lease.Reclaimer;
import dev.ochre.testing.FakeDriver;
import dev.ochre.testing.Fork;
import java.lang.ref.Reference;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jocl.CL;
import org.jocl.LiveObjects;
import org.jocl.cl_mem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LifetimeTest extends WithContext {
    @Test
    void closingTheContextClosesWhatItOwnsAndClosingTwiceIsHarmless() {
        CL.setExceptionsEnabled(true);
        Program program = context.build(SET);
        DeviceBuffer<int[]> buffer = context.buffer(INT, 4);
        List<Resource<?>> owned = List.of(
                program,
                program.kernel("set"),
                buffer,
                buffer.slice(0, 2),
                buffer.map(),
                context.queue(),
                context.newQueue(),
                context.hostBuffer(INT, 1),
                context.userEvent(),
                context.newPool(999).buffer(INT, 1));
        cl_mem handle = buffer.handle();

        context.close();

        assertThat(owned).allMatch(Resource::isClosed);
        assertThatThrownBy(() -> clRetainMemObject(handle)).isInstanceOf(InvalidMemObjectException.class);
        owned.forEach(Resource::close);
        context.close();
        assertThatIllegalStateException().isThrownBy(buffer::read).withMessage("this DeviceBuffer is closed");
        assertThatIllegalStateException()
                .isThrownBy(() -> context.buffer(INT, 1))
                .withMessage("this Context is closed");
    }

    @Test
    void closingTwiceGivesUpOneReferenceOnly() {
        DeviceBuffer<int[]> buffer = context.buffer(new int[] {3});
        DeviceBuffer<int[]> second = DeviceBuffer.wrap(context, buffer.handle(), INT);

        buffer.close();
        buffer.close();

        assertThat(second.read()).containsExactly(3);
    }

    @Test
    void viewsCloseWithTheirBufferButKernelsOutliveTheirProgram() {
        Program program = context.build(SET);
        Launch set = program.kernel("set").over(1);
        DeviceBuffer<int[]> buffer = context.buffer(INT, 4);
        DeviceBuffer<int[]> slice = buffer.slice(0, 1);
        program.close();
        set.run(slice, 8);
        HostBuffer<int[]> mapping = slice.map();
        assertThat(mapping.read()).containsExactly(8);

        buffer.close();

        assertThatIllegalStateException().isThrownBy(mapping::read);
        assertThatIllegalStateException()
                .isThrownBy(() -> set.run(slice, 1))
                .withMessage("set: argument 0 (global int* out) was given a closed DeviceBuffer");
    }

    @Test
    void handlesViewsAndKernelsKeepTheirObjectsAlive() {
        cl_mem handle = context.buffer(new int[] {1}).handle();
        DeviceBuffer<int[]> slice = context.buffer(range(2, 6)).slice(1, 1);
        IntBuffer view = context.hostBuffer(INT, 1).ints().put(0, 4);
        Launch launch = context.build(SAXPY).kernel("saxpy").over(1);
        DeviceBuffer<float[]> y = context.buffer(FLOAT, 1);
        launch.run(1f, context.buffer(new float[] {5}), y);

        for (int round = 0; round < 3; round++) {
            releaseUntil(isCleanerKeptAway(), droppedBuffer());
        }

        launch.run();
        assertThat(y.read()).containsExactly(10);
        assertThat(DeviceBuffer.wrap(context, handle, INT).read()).containsExactly(1);
        assertThat(slice.read()).containsExactly(3);
        assertThat(view.get(0)).isEqualTo(4);
    }

    @Test
    void droppedObjectsAreReleasedBesideTheProgramsOwnCalls() {
        DeviceBuffer<int[]> buffer = context.buffer(range(0, 500));

        for (int i = 0; i < 100_000; i++) {
            DeviceBuffer<int[]> unused = buffer.slice(i % 500, 1);
            if (i % 5000 == 0) {
                System.gc();
            }
        }

        assertThat(buffer.read()).isEqualTo(range(0, 500));
    }

    private boolean isCleanerKeptAway() {
        return device.driver().contains("Oclgrind");
    }

    /** With {@code reclaims}, as if memory had run short. */
    private static void releaseUntil(boolean reclaims, BooleanSupplier condition) {
        collectUntil(() -> {
            if (reclaims) {
                Reclaimer.reclaim();
            }
            return condition.getAsBoolean();
        });
    }

    /** Drops a buffer unclosed; the result tells whether the driver has freed it. */
    private BooleanSupplier droppedBuffer() {
        CompletableFuture<Boolean> freed = new CompletableFuture<>();
        clSetMemObjectDestructorCallback(context.buffer(INT, 1).handle(), (memory, data) -> freed.complete(true), null);
        return freed::isDone;
    }

    @ParameterizedTest
    @ValueSource(strings = {"close", "drop"})
    void nothingIsLeftInTheDriver(String how) {
        assertThat(FakeDriver.fork(UseEverything.class)
                        .property("reclaim", isCleanerKeptAway())
                        .run(how)
                        .succeeded()
                        .stdout())
                .contains("0 left");
    }

    static final class UseEverything {
        public static void main(String[] args) {
            FakeDriver.connect();
            Context kept = use(args[0].equals("close"));
            try {
                releaseUntil(Boolean.getBoolean("reclaim"), () -> FakeDriver.references() == 0);
                System.out.println(FakeDriver.references() + " left");
            } finally {
                Reference.reachabilityFence(kept);
            }
        }

        private static Context use(boolean close) {
            Context context = Context.create();
            BufferPool pool = context.newPool(1 << 20);
            pool.buffer(INT, 500).close();
            DeviceBuffer<int[]> buffer = pool.buffer(INT, 4);
            Event done = context.build(SET)
                    .kernel("set")
                    .over(2)
                    .on(context.newQueue())
                    .submit(buffer.slice(0, 2), 1);
            valueOf(buffer.readAsync(done).future());
            HostBuffer<int[]> host = context.hostBuffer(INT, 4);
            context.queue().readIntoAsync(buffer, host).await();
            host.ints().put(buffer.map().ints());
            context.userEvent();
            if (close) {
                context.close();
            }
            return close ? context : null;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"clCreateBuffer", "clEnqueueNDRangeKernel", "clEnqueueFillBuffer"})
    void allocationFailureReclaimsAndRetries(String function) {
        Fork.Result result = FakeDriver.fork(RunShort.class).run(function);

        assertThat(result.succeeded().stdout().lines())
                .containsExactly("failed in " + function, "result 7", "idle 0", "dropped buffers released: true");
    }

    static final class RunShort {
        public static void main(String[] args) {
            FakeDriver.connect();
            try (Context context = Context.create()) {
                Launch set = context.build(SET).kernel("set").over(1);
                BufferPool pool = context.newPool(1 << 20);
                pool.buffer(INT, 1).close();
                List<DeviceBuffer<int[]>> dropped = new ArrayList<>();
                for (int i = 0; i < 100; i++) {
                    dropped.add(context.buffer(INT, 1));
                }
                long withoutDropped = FakeDriver.references() - dropped.size();
                dropped.clear();

                FakeDriver.fail(args[0], 1, CL_MEM_OBJECT_ALLOCATION_FAILURE);
                DeviceBuffer<int[]> out = context.buffer(INT, 1);
                set.run(out, 7);

                System.out.println("failed in " + FakeDriver.heal());
                System.out.println("result " + out.read()[0]);
                System.out.println("idle " + pool.idleBytes());
                System.out.println("dropped buffers released: " + (FakeDriver.references() < withoutDropped + 10));
            }
        }
    }

    @Test
    void droppedBuffersDoNotPileUpWhereTheDriverOvercommits() {
        // The heap is so roomy that nothing else prompts a collection.
        String output = Fork.of(DropLargeBuffers.class)
                .option("-Xmn512m")
                .run()
                .succeeded()
                .stdout();

        assertThat(Integer.parseInt(output.strip()))
                .as("most buffers at a time, of a sixteenth of the device each")
                .isBetween(1, 20);
    }

    static final class DropLargeBuffers {
        public static void main(String[] args) {
            try (Context context = Context.create()) {
                BufferPool untouched = context.newPool(0);
                long most = 0;
                for (int i = 0; i < 64; i++) {
                    untouched.buffer(BYTE, context.device().globalMemoryBytes() / 16);
                    // Each is a block and a sub-buffer.
                    most = Math.max(most, LiveObjects.snapshot().count(cl_mem.class) / 2);
                }
                System.out.println(most);
            }
        }
    }

    @Test
    void failureThatPersistsIsThrown() {
        assertThat(FakeDriver.fork(StayShort.class).run().stderr()).contains("MemObjectAllocationFailureException");
    }

    static final class StayShort {
        public static void main(String[] args) {
            FakeDriver.connect();
            try (Context context = Context.create()) {
                FakeDriver.loseDevice(CL_MEM_OBJECT_ALLOCATION_FAILURE);
                context.buffer(INT, 1);
            }
        }
    }
}
