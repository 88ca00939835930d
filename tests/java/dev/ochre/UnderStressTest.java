package dev.ochre;

import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.testing.FakeDriver;
import dev.ochre.testing.Fork;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import org.jocl.CL;
import org.jocl.LiveObjects;
import org.jocl.cl_context;
import org.jocl.cl_mem;
import org.junit.jupiter.api.Test;

/** Races and a full heap, each in a JVM of its own, so that all live objects are its own. */
class UnderStressTest extends WithContext {
    private void skipWhereThreadsCrash() {
        device.skipOnDefect("Oclgrind", "it is not thread-safe");
    }

    @Test
    void threadsMapOneBufferForReading() {
        skipWhereThreadsCrash();

        Fork.Result result = Fork.of(MapTogether.class).run().succeeded();

        assertThat(result.stdout()).contains("0 left");
        assertThat(result.stderr()).doesNotContain("failed");
    }

    static final class MapTogether {
        public static void main(String[] args) throws Exception {
            ExecutorService threads = Executors.newCachedThreadPool();
            try (Context context = Context.create()) {
                DeviceBuffer<int[]> buffer = context.buffer(range(0, 1024));
                List<Future<?>> readers = new ArrayList<>();
                for (int i = 0; i < 4; i++) {
                    readers.add(threads.submit(() -> {
                        for (int round = 0; round < 1000; round++) {
                            try (HostBuffer<int[]> mapped = buffer.map(HostBuffer.Access.READ)) {
                                assertThat(mapped.ints().get(round)).isEqualTo(round);
                            }
                        }
                    }));
                }
                for (Future<?> reader : readers) {
                    reader.get();
                }
                context.queue().finish();
            } finally {
                threads.shutdown();
            }
            System.out.println(LiveObjects.snapshot().count() + " left");
        }
    }

    @Test
    void mapThatRacesCloseLeavesNothing() {
        skipWhereThreadsCrash();

        assertThat(Fork.of(MapWhileClosing.class).run().succeeded().stdout().strip())
                .isEqualTo("0 left");
    }

    static final class MapWhileClosing {
        public static void main(String[] args) throws Exception {
            try (Context keepsDriverLoaded = Context.create()) {
                // A GPU is slow to make contexts.
                int rounds = keepsDriverLoaded.device().types().contains(Device.Type.CPU) ? 100 : 10;
                for (int round = 0; round < rounds; round++) {
                    race(keepsDriverLoaded.device(), round % 2 == 0);
                }
            }
            System.out.println(LiveObjects.snapshot().count() + " left");
        }

        private static void race(Device device, boolean closesContext) throws Exception {
            try (Context context = Context.create(device)) {
                DeviceBuffer<int[]> buffer = context.buffer(INT, 16);
                CompletableFuture<Boolean> hasMapped = new CompletableFuture<>();
                CompletableFuture<Void> mapper = CompletableFuture.runAsync(() -> {
                    try {
                        while (true) {
                            buffer.map().close();
                            hasMapped.complete(true);
                        }
                    } catch (IllegalStateException closed) {
                        assertThat(closed).hasMessageContaining("closed");
                    }
                });
                CompletableFuture.anyOf(hasMapped, mapper).get();
                (closesContext ? context : buffer).close();
                mapper.get();
            }
        }
    }

    @Test
    void heapRunningOutLeavesNothing() {
        Fork fork = FakeDriver.fork(RunOutOfHeap.class)
                .option("-Xmx6m")
                .option("-XX:+UseSerialGC")
                .option("-XX:-UseTLAB");
        device.skipWhereGatesHang();

        assertThat(fork.run().succeeded().stdout().strip()).isEqualTo("ran out: true, left: 0");
    }

    @Test
    void heapRunningOutInACreateLeavesNothing() {
        Fork fork = FakeDriver.fork(CreateInAFullHeap.class)
                .option("-Xmx6m")
                .option("-XX:+UseSerialGC")
                .option("-XX:-UseTLAB");

        assertThat(fork.run().succeeded().stdout().strip()).isEqualTo("left: 0");
    }

    static final class CreateInAFullHeap {
        public static void main(String[] args) {
            FakeDriver.connect();
            RunOutOfHeap.initialiseJdkClasses();
            cl_mem[] made = new cl_mem[100_000];
            try (Context context = Context.create()) {
                cl_context handle = context.handle();
                int count = 0;
                try {
                    made[count++] = CL.clCreateBuffer(handle, 0, 1, null, null);
                    RunOutOfHeap.fillHeap();
                    while (true) {
                        made[count] = CL.clCreateBuffer(handle, 0, 1, null, null);
                        count++;
                    }
                } catch (OutOfMemoryError expected) {
                    RunOutOfHeap.ballast = null;
                }
                for (int i = 0; i < count; i++) {
                    CL.clReleaseMemObject(made[i]);
                }
            }
            System.out.println("left: " + LiveObjects.snapshot().count());
        }
    }

    /** Fills the heap, and frees ever more of it, so that each allocation of a piece of work fails in turn. */
    static final class RunOutOfHeap {
        private static final int STEP_BYTES = 256;
        private static final int MAX_ROUNDS = 5;
        private static final int MIN_FAILURES = 3;
        private static Object[] ballast;

        public static void main(String[] args) throws InterruptedException {
            FakeDriver.connect();
            initialiseJdkClasses();
            int failures = 0;
            try (Context context = Context.create()) {
                Program program = context.build(SET);
                for (int i = 0; i < 3; i++) {
                    work(context, program);
                }
                startEventThreads(context);
                // The work needs only a few KiB, and other threads may free as much just after the heap was filled.
                for (int round = 0; round < MAX_ROUNDS && failures < MIN_FAILURES; round++) {
                    failures = failuresInAFullHeap(context, program);
                }
                ballast = null;
            } finally {
                ballast = null;
            }
            System.out.println("ran out: " + (failures > 0) + ", left: "
                    + LiveObjects.snapshot().count());
        }

        private static int failuresInAFullHeap(Context context, Program program) {
            int failures = 0;
            fillHeap();
            for (int successes = 0; successes < 3 && ballast != null; ballast = (Object[]) ballast[0]) {
                try {
                    work(context, program);
                    successes++;
                } catch (OutOfMemoryError expected) {
                    failures++;
                } catch (IllegalArgumentException failure) {
                    // The JVM reuses one error, so try-with-resources may be made to suppress it with itself.
                    if (!(failure.getCause() instanceof OutOfMemoryError)) {
                        throw failure;
                    }
                }
            }
            return failures;
        }

        /** A class that fails to initialise stays unusable, so none may be met first in a full heap. */
        private static void startEventThreads(Context context) throws InterruptedException {
            try (UserEvent gate = context.userEvent()) {
                PendingRead<int[]> read = context.buffer(INT, 1).readAsync(gate);
                assertThat(read.await(Duration.ofMillis(300))).isFalse();
                gate.complete();
                valueOf(read.future());
            }
        }

        /** Any thread may meet these: a contended map uses the generator, and a thread that runs out prints that. */
        private static void initialiseJdkClasses() {
            System.err.println(ThreadLocalRandom.current().getClass());
            new Throwable("a rehearsal").printStackTrace();
        }

        private static void fillHeap() {
            try {
                while (true) {
                    ballast = new Object[] {ballast, new byte[STEP_BYTES]};
                }
            } catch (OutOfMemoryError full) {
                // That is the aim.
            }
        }

        private static void work(Context context, Program program) {
            try (CommandQueue queue = context.newQueue();
                    DeviceBuffer<int[]> buffer = context.buffer(INT, 64);
                    Kernel kernel = program.kernel("set");
                    UserEvent event = context.userEvent()) {
                event.complete();
                kernel.over(1).on(queue).submit(buffer.slice(0, 1), 1);
                queue.readAsync(buffer).get();
                buffer.viewAs(INT).map();
            }
        }
    }
}
