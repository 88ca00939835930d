package dev.ochre.internal.event;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The threads that complete futures, and so run their stages. A stage may block on anything, also in ways that no pool
 * can see. So there is a thread for each core, and more are added for as long as tasks wait and none ends.
 */
final class EventThreads {
    private static final int USUAL_THREADS = Math.max(2, Runtime.getRuntime().availableProcessors());
    private static final long PATIENCE_MILLISECONDS = 10;
    private static final long IDLE_SECONDS = 10;

    private static final ThreadPoolExecutor WORKERS = new ThreadPoolExecutor(
            USUAL_THREADS,
            Integer.MAX_VALUE,
            IDLE_SECONDS,
            SECONDS,
            new LinkedBlockingQueue<>(),
            task -> newThread(task, "ochre-events"));
    /** Runs no code of the user's, so nothing holds it up. */
    private static final ScheduledThreadPoolExecutor TIMER =
            new ScheduledThreadPoolExecutor(1, task -> newThread(task, "ochre-timer"));

    private static final AtomicBoolean IS_SUPERVISED = new AtomicBoolean();

    static {
        WORKERS.allowCoreThreadTimeOut(true);
        TIMER.setKeepAliveTime(IDLE_SECONDS, SECONDS);
        TIMER.allowCoreThreadTimeOut(true);
    }

    private EventThreads() {}

    static void execute(Runnable task) {
        WORKERS.execute(task);
        supervise();
    }

    static void executeAfter(long delay, TimeUnit unit, Runnable task) {
        onTimer(delay, unit, () -> execute(task));
    }

    private static void supervise() {
        if (IS_SUPERVISED.compareAndSet(false, true)) {
            try {
                long endedBefore = WORKERS.getCompletedTaskCount();
                onTimer(PATIENCE_MILLISECONDS, MILLISECONDS, () -> relieve(endedBefore));
            } catch (OutOfMemoryError notScheduled) {
                IS_SUPERVISED.set(false);
                throw notScheduled;
            }
        }
    }

    private static void relieve(long endedBefore) {
        IS_SUPERVISED.set(false);
        if (WORKERS.getQueue().isEmpty()) {
            WORKERS.setCorePoolSize(USUAL_THREADS);
            return;
        }
        supervise();
        if (WORKERS.getCompletedTaskCount() == endedBefore && WORKERS.getActiveCount() >= WORKERS.getPoolSize()) {
            // By a share of their number, so that thousands of blocked stages take only dozens of rounds.
            int threads = WORKERS.getPoolSize();
            WORKERS.setCorePoolSize(Math.max(USUAL_THREADS, threads + 1 + threads / 4));
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The tasks have no result.
    private static void onTimer(long delay, TimeUnit unit, Runnable task) {
        TIMER.schedule(task, delay, unit);
    }

    private static Thread newThread(Runnable task, String name) {
        Thread thread = new Thread(null, task, name, 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
        return thread;
    }
}
