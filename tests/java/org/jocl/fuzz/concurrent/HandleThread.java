package org.jocl.fuzz.concurrent;

import static org.jocl.CL.*;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jocl.cl_kernel;

/** What one thread does in one round of an episode on {@code org.jocl}. */
final class HandleThread implements Runnable {
    /** What a thread keeps from round to round. Its queues are one of its own and those that all share. */
    record Seat(int number, Buffer buffer, List<Queue> queues, cl_kernel kernel) {}

    private static final int LONGEST_LOOP = 16;

    final Race.Runner runner;
    private final Actor actor;
    private final Seat seat;
    private final Round round;
    private final Scale scale;
    private final Chain chain;
    private final Commands commands;

    HandleThread(Actor actor, Seat seat, Round round, Scale scale) {
        this.actor = actor;
        this.seat = seat;
        this.round = round;
        this.scale = scale;
        chain = new Chain(actor, seat.queues());
        commands = new Commands(actor, chain);
        runner = round.race.new Runner(actor, seat.number());
    }

    @Override
    public void run() {
        Moves moves = movesOn(commands, this::anyOwned)
                .add(24, Shape.READS, () -> commands.read(anyShared().anyPart(dice())))
                .add(
                        2,
                        Shape.RECTANGLES,
                        () -> commands.readRectangle(anyShared().anyPart(dice())))
                .add(3, Shape.MAPS, this::mapShared)
                .add(8, Shape.RACES, runner::move)
                .add(3, Shape.QUERIES, this::query)
                .add(2, Shape.RELEASES, this::releaseBufferInUse)
                .add(1, Shape.RELEASES, this::releaseQueueInUse)
                .add(1, Shape.FAILURES, () -> Failure.play(actor, scale.bufferSize(dice())))
                .add(2, chain::await)
                .add(2, chain::observe);
        int relayAt = dice().below(scale.movesPerRound);
        for (int move = 0; move < scale.movesPerRound; move++) {
            int times = dice().oneIn(6) ? dice().between(2, LONGEST_LOOP) : 1;
            actor.nextMove();
            for (int i = 0; i < times; i++) {
                actor.sameMoveAgain();
                moves.makeOne(dice());
            }
            actor.nextMove();
            if (move == relayAt && Shape.RELAYS.isOn()) {
                actor.beforeWaiting();
                round.runRelayLeg(seat.number(), this::runRelayLeg);
            }
        }
        actor.beforeWaiting();
        runner.close();
        chain.close();
    }

    /** The moves on regions that nothing but the given chain uses. */
    private Moves movesOn(Commands on, Supplier<Region> owned) {
        Supplier<Region> part = () -> owned.get().anyPart(dice());
        return new Moves(dice())
                .add(8, Shape.READS, () -> on.read(part.get()))
                .add(10, Shape.WRITES, () -> on.write(part.get()))
                .add(2, Shape.RECTANGLES, () -> on.readRectangle(part.get()))
                .add(2, Shape.RECTANGLES, () -> on.writeRectangle(part.get()))
                .add(2, Shape.RECTANGLES, () -> into(owned.get(), on::copyRectangle))
                .add(4, Shape.COPIES, () -> into(owned.get(), on::copy))
                .add(3, Shape.KERNELS, () -> into(owned.get(), (from, to) -> on.launch(seat.kernel(), from, to)))
                .add(3, Shape.FILLS, () -> on.fill(part.get()))
                .add(1, Shape.MAPS, () -> on.mapToRead(part.get()))
                .add(3, Shape.MAPS, () -> on.mapToWrite(part.get()))
                .add(4, Shape.GATES, on.chain::holdBack);
    }

    private void runRelayLeg() {
        round.relay.handTo(actor, seat.queues());
        Moves moves = movesOn(new Commands(actor, round.relay), () -> round.relayed.view(dice()));
        for (int left = dice().between(1, 3); left > 0; left--) {
            moves.makeOne(dice());
        }
    }

    /** Gives the command a source in another buffer, and a part of the target of the same size. */
    private void into(Region target, BiConsumer<Region, Region> command) {
        boolean mayUseOwn = target.buffer() != seat.buffer() && target.buffer() != round.relayed;
        Region source = dice().oneIn(2) && mayUseOwn ? seat.buffer().view(dice()) : anyShared();
        int size = dice().size(Math.min(source.size(), target.size()));
        command.accept(source.anyPart(dice(), size), target.anyPart(dice(), size));
    }

    private void mapShared() {
        if (!actor.driver.has(Defect.CONCURRENT_MAPS_CRASH)
                && !actor.driver.has(Defect.CONCURRENT_MAPS_LEAK)
                && !actor.driver.has(Defect.CONCURRENT_UNMAPS_ARE_REFUSED)) {
            commands.mapToRead(anyShared().anyPart(dice()));
        }
    }

    private void query() {
        boolean isShared = dice().oneIn(2) && !round.mapsShared;
        Buffer buffer = isShared ? dice().pick(round.readByAll) : seat.buffer();
        if (!isShared) {
            chain.await();
        }
        buffer.checkFlags();
        Region view = buffer.view(dice());
        if (!isShared && actor.driver.has(Defect.MAP_COUNT_LAGS)) {
            Crew.await(() -> Driver.info(view.handle(), CL_MEM_MAP_COUNT) == 0);
        }
        Crew.requireEqual(Driver.info(view.handle(), CL_MEM_MAP_COUNT), 0, "CL_MEM_MAP_COUNT of " + view);
    }

    /** The buffer must outlive its read, so its destructor callback finds the data delivered. */
    private void releaseBufferInUse() {
        Buffer buffer = new Buffer(actor.driver, dice(), "brief", dice().size(scale.bufferSize(dice())));
        Region whole = buffer.whole();
        if (dice().oneIn(3) && Shape.MAPS.isOn()) {
            commands.mapToWrite(whole);
        }
        Host host = new Host(dice(), whole.size(), false);
        ByteBuffer expected = Bytes.takeCopy(whole.model(), false);
        commands.enqueueRead(whole, host);
        if (actor.driver.has(Defect.DELETES_BEFORE_DELIVERING)) {
            chain.await();
        }
        Runnable callsOpenCl = Shape.CALLBACKS.isOn() ? completionOfNewEvent() : () -> {};
        buffer.release(() -> {
            host.check(expected, "in its destructor callback, " + whole);
            host.giveBack();
            Bytes.giveBack(expected);
            callsOpenCl.run();
        });
    }

    private Runnable completionOfNewEvent() {
        var event = actor.driver.newUserEvent();
        return () -> Driver.completeAndRelease(event);
    }

    private void releaseQueueInUse() {
        Queue queue = Queue.any(actor.driver, dice(), "brief queue");
        chain.handTo(actor, List.of(queue));
        commands.write(anyOwned().anyPart(dice()));
        commands.read(anyOwned().anyPart(dice()));
        chain.leaveQueue();
        chain.handTo(actor, seat.queues());
        // A driver may wait for the queue's commands.
        actor.beforeWaiting();
        queue.release();
    }

    private Region anyOwned() {
        List<Region> share = round.shareOf(seat.number());
        return share.isEmpty() || dice().oneIn(2) ? seat.buffer().view(dice()) : dice().pick(share);
    }

    private Region anyShared() {
        return round.anyReadByAll(dice());
    }

    private Dice dice() {
        return actor.dice();
    }
}
