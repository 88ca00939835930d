package org.jocl.fuzz.concurrent;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jocl.fuzz.Watchdog;

/** The threads of a program. The watchdog reports a wait that does not end. */
final class Crew {
    private static final int LONGEST_DELAY_MICROSECONDS = 1024;
    private static final long POLL_NANOSECONDS = 20_000;
    private static final ScheduledExecutorService PORTER =
            Executors.newSingleThreadScheduledExecutor(errands -> daemon(errands, "porter"));
    private static final Map<Object, String> OPEN_ERRANDS = new ConcurrentHashMap<>();

    private Crew() {}

    /** Runs each on a new thread, all starting at once, and waits for them. */
    static void runTogether(List<Runnable> parts) {
        CompletableFuture<Void> start = new CompletableFuture<>();
        List<CompletableFuture<Void>> ends = new ArrayList<>();
        for (Runnable part : parts) {
            CompletableFuture<Void> end = new CompletableFuture<>();
            Runnable body = () -> {
                start.join();
                part.run();
                end.complete(null);
            };
            daemon(body, "t" + ends.size()).start();
            ends.add(end);
        }
        start.complete(null);
        ends.forEach(CompletableFuture::join);
    }

    /** Wraps what a callback or another thread must run, exactly once, before the episode ends. */
    static Runnable errand(String name, Runnable action) {
        AtomicBoolean ran = new AtomicBoolean();
        OPEN_ERRANDS.put(ran, name);
        return () -> {
            try {
                require(!ran.getAndSet(true), name + " ran twice");
                action.run();
                OPEN_ERRANDS.remove(ran);
            } catch (RuntimeException | AssertionError finding) {
                Watchdog.report(finding);
            }
        };
    }

    /** Has the porter do something shortly. It ends the waits of other threads, so it must never wait itself. */
    @SuppressWarnings("FutureReturnValueIgnored") // An errand reports its own failure.
    static void soon(Dice dice, Runnable action) {
        PORTER.schedule(
                errand("the porter's errand", action),
                LONGEST_DELAY_MICROSECONDS >> dice.below(8),
                TimeUnit.MICROSECONDS);
    }

    static void awaitErrands() {
        requireSoon(OPEN_ERRANDS::isEmpty, () -> "these never ran: " + OPEN_ERRANDS.values());
    }

    /** Gives up before the watchdog does, to say what was missing. */
    static void requireSoon(BooleanSupplier condition, Supplier<String> otherwise) {
        Instant deadline = Instant.now().plusSeconds(Watchdog.patienceSeconds() / 2);
        await(() -> condition.getAsBoolean() || Instant.now().isAfter(deadline));
        if (!condition.getAsBoolean()) {
            throw new AssertionError(otherwise.get());
        }
    }

    static void await(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            LockSupport.parkNanos(POLL_NANOSECONDS);
        }
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }

    static void requireEqual(long actual, long expected, Object subject) {
        if (actual != expected) {
            throw new AssertionError(subject + " is " + actual + ", not " + expected);
        }
    }

    private static Thread daemon(Runnable body, String name) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        return thread;
    }
}
