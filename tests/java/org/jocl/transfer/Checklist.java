package org.jocl.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.testing.Await;
import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs named methods of a class in a JVM of their own, since a failure there may be a crash or a hang. */
public final class Checklist {
    static final String SHARES_CONTEXT = "checks.shareContext";

    private static final long QUIET_NANOS = 50_000_000;
    private static final int QUIET_LOOKS = 5;
    private static final long SPIN_NANOS = 300_000_000;

    private Checklist() {}

    /** The class takes a {@link TestDevice} in its constructor. */
    static Fork fork(Class<?> checks) {
        return Fork.of(Checklist.class).property("checks", checks.getName()).timeout(Duration.ofMinutes(3));
    }

    static void assertPass(Fork fork, String... names) {
        assertThat(fork.run(names).succeeded().stdout().lines())
                .containsAll(Arrays.stream(names).map(name -> "passed " + name).toList());
    }

    /** Each check gets a context of its own, unless the JVM has the property {@link #SHARES_CONTEXT}. */
    public static void main(String[] names) throws ReflectiveOperationException {
        Class<?> checks = Class.forName(System.getProperty("checks"));
        try (TestDevice first = TestDevice.open()) {
            first.buffer(1);
            for (String name : names) {
                System.out.println("running " + name);
                try (TestDevice device =
                        Boolean.getBoolean(SHARES_CONTEXT) ? first.inSameContext() : TestDevice.open()) {
                    Object instance =
                            checks.getDeclaredConstructor(TestDevice.class).newInstance(device);
                    checks.getDeclaredMethod(name).invoke(instance);
                }
                System.out.println("passed " + name);
            }
        }
    }

    static <T> CompletableFuture<T> onNewThread(Supplier<T> work) {
        return CompletableFuture.supplyAsync(work, task -> daemon(task).start());
    }

    static void onThreads(int count, Runnable work) {
        List<CompletableFuture<Object>> threads = Stream.generate(() -> onNewThread(() -> {
                    work.run();
                    return null;
                }))
                .limit(count)
                .toList();
        threads.forEach(CompletableFuture::join);
    }

    /** Starts a call that will block in the driver, and returns once its thread has gone to sleep there. */
    public static <T> CompletableFuture<T> blockedCall(Supplier<T> call) {
        Thread[] thread = new Thread[1];
        CompletableFuture<T> result = CompletableFuture.supplyAsync(call, task -> {
            thread[0] = daemon(task);
            thread[0].start();
        });
        // Nothing in OpenCL tells that another thread's call has enqueued its command. A driver that spins
        // instead of sleeping has done so once it has used more time than any copy takes.
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long[] used = {-1, 0};
        Await.until("the call blocks", () -> {
            LockSupport.parkNanos(QUIET_NANOS);
            long now = threads.getThreadCpuTime(thread[0].getId());
            used[1] = now == used[0] && isNative(thread[0]) ? used[1] + 1 : 0;
            used[0] = now;
            return result.isDone() || used[1] >= QUIET_LOOKS || (now > SPIN_NANOS && isNative(thread[0]));
        });
        return result;
    }

    private static boolean isNative(Thread thread) {
        return Arrays.stream(thread.getStackTrace()).limit(1).anyMatch(StackTraceElement::isNativeMethod);
    }

    private static Thread daemon(Runnable task) {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        return thread;
    }
}
