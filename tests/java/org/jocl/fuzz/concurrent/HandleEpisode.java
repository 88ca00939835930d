package org.jocl.fuzz.concurrent;

import static org.jocl.CL.*;

import java.util.ArrayList;
import java.util.List;
import org.jocl.fuzz.Journal;

/** A program on {@code org.jocl}. It uses only what JOCL 2.0.6 has, so that it runs on JOCL's jar too. */
final class HandleEpisode {
    private final Driver driver;
    private final Dice dice;
    private final Scale scale;
    private final int threads;
    private final List<Queue> queues = new ArrayList<>();
    private final List<Buffer> shared = new ArrayList<>();
    private final List<HandleThread.Seat> seats = new ArrayList<>();

    HandleEpisode(Driver driver, Dice dice) {
        this.driver = driver;
        this.dice = dice;
        scale = Scale.pick(dice);
        threads = dice.between(2, 8);
    }

    void play() {
        Queue raceQueue = Queue.create(driver, "shared0", true);
        List<Queue> sharedQueues = List.of(raceQueue, Queue.create(driver, "shared1", !driver.pickOutOfOrder(dice)));
        queues.addAll(sharedQueues);
        for (int i = 0; i < Round.BUFFERS; i++) {
            shared.add(newBuffer("b" + i));
        }
        for (int thread = 0; thread < threads; thread++) {
            seats.add(newSeat(thread, sharedQueues));
        }
        for (int left = dice.between(1, 3); left > 0; left--) {
            playRound(raceQueue);
        }
        checkAndRelease(raceQueue);
    }

    private HandleThread.Seat newSeat(int thread, List<Queue> sharedQueues) {
        Queue own = Queue.any(driver, dice, "q" + thread);
        queues.add(own);
        List<Queue> usable = new ArrayList<>(List.of(own));
        sharedQueues.stream().filter(queue -> dice.oneIn(2)).forEach(usable::add);
        Journal.note("clCreateKernel");
        return new HandleThread.Seat(
                thread, newBuffer("own" + thread), usable, clCreateKernel(driver.program, Driver.KERNEL, null));
    }

    private Buffer newBuffer(String name) {
        Buffer buffer = new Buffer(driver, dice, name, scale.bufferSize(dice));
        if (dice.oneIn(2) && Shape.SUB_BUFFERS.isOn()) {
            buffer.divide(driver, threads);
        }
        return buffer;
    }

    private void playRound(Queue raceQueue) {
        Actor planner = new Actor(driver, dice.split());
        Round round = new Round(planner, shared, raceQueue, threads);
        // As in most real programs, the threads may all run the same code.
        boolean inStep = dice.oneIn(2);
        Dice sameCode = dice.split();
        List<HandleThread> parts = new ArrayList<>();
        for (HandleThread.Seat seat : seats) {
            Actor actor = new Actor(driver, inStep ? sameCode.again() : dice.split());
            parts.add(new HandleThread(actor, seat, round, scale));
        }
        Crew.runTogether(List.copyOf(parts));
        round.relay.handTo(planner, List.of(raceQueue));
        round.relay.await();
        List<Race.Runner> runners = parts.stream().map(part -> part.runner).toList();
        round.race.finish(planner, new Commands(planner, round.relay), runners);
        round.relay.close();
    }

    private void checkAndRelease(Queue queue) {
        List<Buffer> buffers = new ArrayList<>(shared);
        for (HandleThread.Seat seat : seats) {
            buffers.add(seat.buffer());
            Journal.note("clReleaseKernel");
            clReleaseKernel(seat.kernel());
        }
        Actor checker = new Actor(driver, dice.split());
        Commands commands = new Commands(checker, new Chain(checker, List.of(queue)));
        for (Buffer buffer : buffers) {
            commands.read(buffer.whole());
            buffer.release(() -> {});
        }
        commands.chain.close();
        queues.forEach(Queue::finish);
        queues.forEach(Queue::release);
        Crew.awaitErrands();
    }
}
