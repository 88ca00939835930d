package org.jocl.fuzz.concurrent;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Who may do what to each shared buffer until the threads next meet. One buffer is raced for and one is relayed; each
 * of the others is read by all, or split between writers.
 */
final class Round {
    static final int BUFFERS = 5;

    final Race race;
    final Buffer relayed;

    /** Handed from thread to thread, with its commands still pending. */
    final Chain relay;

    /** Whether threads map what they all read. If not, such a buffer's count of mappings must be 0. */
    final boolean mapsShared;

    final List<Buffer> readByAll = new ArrayList<>();
    private final List<List<Region>> shares = new ArrayList<>();
    private final List<CompletableFuture<Void>> relayLegs = new ArrayList<>();

    Round(Actor planner, List<Buffer> buffers, Queue raceQueue, int threads) {
        Dice dice = planner.dice();
        for (int thread = 0; thread < threads; thread++) {
            shares.add(new ArrayList<>());
            relayLegs.add(new CompletableFuture<>());
        }
        List<Buffer> left = new ArrayList<>(buffers);
        race = new Race(dice, left.remove(dice.below(left.size())).view(dice).anyPart(dice), raceQueue, threads);
        relayed = left.remove(dice.below(left.size()));
        relay = new Chain(planner, List.of(raceQueue));
        mapsShared = dice.oneIn(2);
        readByAll.add(left.remove(dice.below(left.size())));
        for (Buffer buffer : left) {
            if (dice.oneIn(3)) {
                readByAll.add(buffer);
            } else if (dice.oneIn(2) && !buffer.subBuffers().isEmpty()) {
                splitBySubBuffers(buffer);
            } else {
                splitByRanges(buffer.whole().unmappable());
            }
        }
    }

    /** The parts of shared buffers that only this thread uses. */
    List<Region> shareOf(int thread) {
        return shares.get(thread);
    }

    Region anyReadByAll(Dice dice) {
        Region view = dice.pick(readByAll).view(dice);
        return mapsShared ? view : view.unmappable();
    }

    /** Runs the threads' legs in the order of their numbers. */
    void runRelayLeg(int thread, Runnable leg) {
        if (thread > 0) {
            relayLegs.get(thread - 1).join();
        }
        leg.run();
        relayLegs.get(thread).complete(null);
    }

    private void splitBySubBuffers(Buffer buffer) {
        for (int thread = 0; thread < buffer.subBuffers().size(); thread++) {
            shares.get(thread).add(buffer.subBuffers().get(thread));
        }
    }

    private void splitByRanges(Region whole) {
        int size = whole.size() / shares.size();
        for (int thread = 0; thread < shares.size(); thread++) {
            shares.get(thread).add(whole.part(thread * size, size));
        }
    }
}
