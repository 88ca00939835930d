package dev.ochre;

import static dev.ochre.ElementType.BOOLEAN;
import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.CL_OUT_OF_RESOURCES;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ochre.error.OutOfResourcesException;
import dev.ochre.testing.Await;
import dev.ochre.testing.Fork;
import java.nio.IntBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jocl.CLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WaitingTest extends WithContext {
    private static final Duration LONG = Duration.ofDays(1);

    @Test
    void waitWithATimeoutEndsAndLeavesTheCommandAlone() throws Exception {
        UserEvent gate = gate();
        PendingRead<int[]> read = context.buffer(new int[] {3}).readAsync(gate);

        assertThat(read.await(Duration.ofMillis(5))).isFalse();
        assertThat(read.await(Duration.ofSeconds(Long.MIN_VALUE))).isFalse();
        assertThatThrownBy(() -> read.get(Duration.ZERO)).isInstanceOf(TimeoutException.class);
        gate.complete();

        assertThat(read.get(Duration.ofSeconds(Long.MAX_VALUE))).containsExactly(3);
        assertThat(gate.await(Duration.ZERO)).isTrue();
    }

    @Test
    void waitWithATimeoutThrowsTheCommandsFailure() {
        UserEvent event = context.userEvent();

        event.fail(CL_OUT_OF_RESOURCES);

        assertThatThrownBy(() -> event.await(LONG)).isInstanceOf(OutOfResourcesException.class);
    }

    @Test
    void waitWithATimeoutCanBeInterrupted() {
        UserEvent event = gate();
        CompletableFuture<Object> outcome = new CompletableFuture<>();
        Thread waiter = new Thread(() -> {
            try {
                outcome.complete(event.await(LONG));
            } catch (InterruptedException interrupted) {
                outcome.complete(interrupted);
            }
        });
        waiter.start();
        Await.until("the thread waits", () -> waiter.getState() == Thread.State.TIMED_WAITING);

        waiter.interrupt();

        assertThat(valueOf(outcome)).isInstanceOf(InterruptedException.class);
    }

    @Test
    void plainWaitKeepsAnInterrupt() {
        DeviceBuffer<int[]> buffer = context.buffer(new int[] {3});
        Thread.currentThread().interrupt();

        int[] values = buffer.readAsync().get();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(values).containsExactly(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"stages", "forkJoin"})
    void blockedTasksDoNotKeepAnotherFromReleasingThem(String threads) {
        assertAllWaitsEnd(threads);
    }

    @Test
    @Tag("jdk21")
    void virtualThreadsFreeTheirCarriers() {
        assumeTrue(Runtime.version().feature() >= 21, "This JDK lacks virtual threads");
        assertAllWaitsEnd("virtual");
    }

    private void assertAllWaitsEnd(String threads) {
        device.skipWhereGatesHang();
        Fork fork = Fork.of(BlockEveryThread.class)
                .option("-XX:ActiveProcessorCount=2")
                .timeout(Duration.ofSeconds(60));

        assertThat(fork.run(threads).succeeded().stdout()).contains("all ended");
    }

    @Test
    void finishBehindAFailedCommandFreesItsThread() {
        device.skipWhereGatesHang();
        device.skipOnDefect("Intel", "clFinish of an out-of-order queue in which a command has failed crashes");
        device.skipOnDefect("rusticl", "a failed command fails the later ones of its queue");
        Fork fork = Fork.of(FinishBehindFailures.class)
                .option("-XX:ActiveProcessorCount=2")
                .timeout(Duration.ofSeconds(60));

        assertThat(fork.run().succeeded().stdout()).contains("all ended");
    }

    /** More tasks than there are cores finish queues in which one read fails, and another waits for a later task. */
    static final class FinishBehindFailures {
        private static final int TASKS = 4;

        public static void main(String[] args) throws Exception {
            try (Context context = Context.create()) {
                var runner =
                        BlockEveryThread.runner(context, Runtime.version().feature() >= 21 ? "virtual" : "forkJoin");
                UserEvent failing = context.userEvent();
                UserEvent gate = context.userEvent();
                List<Thread> threads = new CopyOnWriteArrayList<>();
                List<Future<Boolean>> waiters = new ArrayList<>();
                for (int i = 0; i < TASKS; i++) {
                    CommandQueue queue = context.newQueue(CommandQueue.Option.OUT_OF_ORDER);
                    queue.readAsync(context.buffer(INT, 1), failing);
                    int[] array = new int[1];
                    Event read = queue.readIntoAsync(context.buffer(new int[] {7}), array, gate);
                    waiters.add(runner.submit(() -> {
                        threads.add(Thread.currentThread());
                        try {
                            queue.finish();
                        } catch (OutOfResourcesException reportedByTheDriver) {
                            // The array must have been filled all the same.
                        }
                        return array[0] == 7 || hasFailed(read);
                    }));
                }
                Await.until("every task waits", () -> threads.size() == TASKS && allWait(threads));
                failing.fail(CL_OUT_OF_RESOURCES);
                Thread.sleep(300); // A wait that the failure wrongly ends gets time to go on in the driver.
                waiters.add(runner.submit(() -> {
                    gate.complete();
                    return true;
                }));
                for (Future<Boolean> waiter : waiters) {
                    assertThat(waiter.get()).isTrue();
                }
            }
            System.out.println("all ended");
        }

        /** OpenCL lets a driver fail the other commands of the queue too. */
        private static boolean hasFailed(Event read) {
            try {
                read.await();
                return false;
            } catch (CLException failure) {
                return true;
            }
        }

        private static boolean allWait(List<Thread> threads) {
            return threads.stream().allMatch(thread -> thread.getState() == Thread.State.WAITING);
        }
    }

    /** For each way of waiting, more tasks than there are cores wait for a gate that only a later task opens. */
    static final class BlockEveryThread {
        private static final int TASKS = 8;

        public static void main(String[] args) throws Exception {
            List<String> ways =
                    new ArrayList<>(List.of("await", "get", "finish", "read", "write", "booleans", "nio", "map"));
            if (!args[0].equals("forkJoin")) {
                ways.add("latch");
            }
            try (Context context = Context.create()) {
                for (String way : ways) {
                    block(context, args[0], way);
                    System.out.println(way + " ended");
                }
            }
            System.out.println("all ended");
        }

        private static void block(Context context, String threads, String way) throws Exception {
            DeviceBuffer<int[]> buffer = context.buffer(new int[] {7});
            DeviceBuffer<boolean[]> booleans = context.buffer(BOOLEAN, 1);
            DeviceBuffer<int[]> scratch = context.buffer(INT, 1);
            UserEvent gate = context.userEvent();
            CountDownLatch latch = new CountDownLatch(1);
            Event held = context.queue().marker(gate);
            Callable<Boolean> wait = () -> {
                switch (way) {
                    case "await" -> held.await();
                    case "get" -> assertThat(buffer.readAsync().get()).containsExactly(7);
                    case "finish" -> context.queue().finish();
                    case "read" -> assertThat(buffer.readInto(new int[3], 1)).containsExactly(0, 7, 0);
                    case "write" -> scratch.write(new int[] {0, 5}, 1);
                    case "booleans" -> assertThat(booleans.read()).containsExactly(false);
                    case "nio" -> buffer.readInto(IntBuffer.allocate(1));
                    case "map" -> {
                        try (HostBuffer<int[]> mapped =
                                context.buffer(new int[] {7}).map()) {
                            assertThat(mapped.read()).containsExactly(7);
                        }
                    }
                    default -> latch.await();
                }
                return way.equals("write") || gate.isDone(); // a blocking write may return once it has a copy
            };
            AtomicInteger begun = new AtomicInteger();
            Runner runner = runner(context, threads);
            List<Future<Boolean>> waiters = new ArrayList<>();
            for (int i = 0; i < TASKS; i++) {
                waiters.add(runner.submit(() -> begun.incrementAndGet() > 0 && wait.call()));
            }
            Await.until("every task has begun", () -> begun.get() == TASKS);
            waiters.add(runner.submit(() -> {
                gate.complete();
                latch.countDown();
                return true;
            }));
            for (Future<Boolean> waiter : waiters) {
                assertThat(waiter.get()).isTrue();
            }
            assertThat(scratch.read()).containsExactly(way.equals("write") ? 5 : 0);
        }

        private interface Runner {
            Future<Boolean> submit(Callable<Boolean> task);
        }

        private static Runner runner(Context context, String threads) throws Exception {
            if (threads.equals("forkJoin")) {
                return new ForkJoinPool(2)::submit;
            }
            if (threads.equals("virtual")) {
                Object executor = Executors.class
                        .getMethod("newVirtualThreadPerTaskExecutor")
                        .invoke(null);
                return ((ExecutorService) executor)::submit;
            }
            return task -> {
                CompletableFuture<Boolean> result = new CompletableFuture<>();
                UserEvent start = context.userEvent();
                CompletableFuture<Void> unused = start.future().thenRun(() -> {
                    try {
                        result.complete(task.call());
                    } catch (Exception | AssertionError failure) {
                        result.completeExceptionally(failure);
                    }
                });
                start.complete();
                return result;
            };
        }
    }
}
