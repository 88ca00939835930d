package org.jocl.fuzz.concurrent;

import dev.ochre.*;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.jocl.fuzz.Journal;
import org.jocl.fuzz.concurrent.ObjectEpisode.Line;

/**
 * One thread's commands on the object API, which run one after the other as those of a {@link Chain} do. Like an
 * {@link Actor}, the thread never waits while it holds a gate.
 */
final class ObjectChain {
    private static final int MOST_OPEN_CHECKS = 6;

    private final ObjectEpisode episode;
    private final Dice source;
    private final List<Line> lines;
    private final List<Event> waits = new ArrayList<>();
    private final List<Runnable> checks = new ArrayList<>();
    private final List<Event> events = new ArrayList<>();
    private final List<CompletableFuture<?>> openings = new ArrayList<>();
    private Dice dice;
    private Line line;

    /** The latest command's event. Null if it has none, and is on the default queue. */
    private Event end;

    private boolean pending;
    private UserEvent gate;

    ObjectChain(ObjectEpisode episode, Dice source, List<Line> lines) {
        this.episode = episode;
        this.source = source;
        this.lines = lines;
        line = episode.defaultLine;
        nextMove();
    }

    void nextMove() {
        dice = source.split();
    }

    Dice dice() {
        return dice;
    }

    Line anyLine() {
        return dice.oneIn(3) ? dice.pick(lines) : line;
    }

    /** Enqueues a command that takes a queue and the events to wait for. The description is for the journal. */
    <E extends Event> E submit(Line next, BiFunction<CommandQueue, Event[], E> command, Object... description) {
        Event[] after = orderBefore(next);
        Journal.note(description, next, "waits", after.length);
        E event = command.apply(next.queue(), after);
        end = closedLater(event);
        return event;
    }

    /** Runs a method that uses the default queue and gives no event. */
    void run(Runnable command, Object... description) {
        Event[] after = orderBefore(episode.defaultLine);
        if (after.length > 0) {
            Journal.note("marker", line, "waits", after.length);
            closedLater(line.queue().marker(after));
        }
        Journal.note(description);
        command.run();
        end = null;
    }

    void runBlocking(Runnable command, Object... description) {
        Runnable waiting = () -> {
            beforeWaiting();
            command.run();
        };
        run(waiting, description);
    }

    /** Makes the next command wait for a gate that this thread holds. */
    void holdBack() {
        beforeWaiting();
        gate = newGate();
    }

    /** Makes the next command wait for a gate that a stage opens, once the commands so far have ended. */
    void holdBackUntilStage() {
        Event ended = end();
        UserEvent opened = newGate();
        Journal.note("future", "a stage opens a gate");
        openings.add(ended.future().thenRun(Crew.errand("a stage", () -> complete(opened))));
    }

    /** Opens the gate, or has another thread do so while this one waits. */
    void beforeWaiting() {
        UserEvent held = gate;
        if (held == null) {
            return;
        }
        gate = null;
        if (dice.oneIn(2)) {
            complete(held);
        } else {
            CompletableFuture<Void> opened = new CompletableFuture<>();
            openings.add(opened);
            Crew.soon(dice, () -> {
                complete(held);
                opened.complete(null);
            });
        }
    }

    /** Runs the check, which may wait, once the commands so far have ended. */
    void afterwards(Runnable check) {
        checks.add(check);
        if (checks.size() > MOST_OPEN_CHECKS) {
            await();
        }
    }

    void await() {
        if (pending && dice.oneIn(3)) {
            finish(line);
        } else if (pending) {
            await(end());
        }
        pending = false;
        beforeWaiting();
        checks.forEach(Runnable::run);
        checks.clear();
    }

    void await(Event event) {
        beforeWaiting();
        if (dice.oneIn(3)) {
            Journal.note("future", "join");
            event.future().join();
            return;
        }
        if (dice.oneIn(4)) {
            Journal.note("isDone", "until it is");
            Crew.await(event::isDone);
        }
        Journal.note("await");
        event.await();
    }

    void finish(Line finished) {
        beforeWaiting();
        Journal.note("finish", finished);
        finished.queue().finish();
    }

    void close() {
        await();
        // Closing a gate that is still shut would fail it.
        openings.forEach(CompletableFuture::join);
        events.forEach(Event::close);
    }

    private Event[] orderBefore(Line next) {
        if (pending && !(next.equals(line) && line.inOrder())) {
            waits.add(end());
        }
        Event[] after = waits.toArray(Event[]::new);
        waits.clear();
        line = next;
        pending = true;
        return after;
    }

    private Event end() {
        if (end == null) {
            Journal.note("marker", line);
            end = closedLater(line.queue().marker());
        }
        return end;
    }

    private UserEvent newGate() {
        Journal.note("userEvent");
        UserEvent event = closedLater(episode.context.userEvent());
        waits.add(event);
        return event;
    }

    private <E extends Event> E closedLater(E event) {
        events.add(event);
        return event;
    }

    private static void complete(UserEvent event) {
        Journal.note("complete");
        event.complete();
    }
}
