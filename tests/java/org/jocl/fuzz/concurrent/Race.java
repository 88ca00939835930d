package org.jocl.fuzz.concurrent;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * A region that all threads write and read whole, on one in-order queue and with no other order. Each command must be
 * atomic: a read gives exactly one write's data, and never data that the reader has since replaced.
 */
final class Race {
    private static final int VERSIONS_PER_THREAD = 3;
    private static final int INITIAL = -1;

    final Queue queue;
    private final Region region;
    private final List<ByteBuffer> versions = new ArrayList<>();

    Race(Dice dice, Region region, Queue queue, int threads) {
        this.region = region;
        this.queue = queue;
        for (int i = 0; i < threads * VERSIONS_PER_THREAD; i++) {
            versions.add(dice.noise(region.size()));
        }
    }

    /** One thread's part in the race. */
    final class Runner {
        private final Actor actor;
        private final Commands commands;
        private final int thread;
        private int lastWritten = INITIAL;

        Runner(Actor actor, int thread) {
            this.actor = actor;
            this.thread = thread;
            commands = new Commands(actor, new Chain(actor, List.of(queue)));
        }

        void move() {
            Host host = new Host(actor.dice(), region.size());
            if (actor.dice().oneIn(2)) {
                lastWritten = thread * VERSIONS_PER_THREAD + actor.dice().below(VERSIONS_PER_THREAD);
                Bytes.copy(versions.get(lastWritten), host.contents());
                commands.enqueueWrite(region, host);
                return;
            }
            int ownVersion = lastWritten;
            commands.enqueueRead(region, host);
            commands.chain.afterwards(() -> {
                host.check(versionIn(host.contents(), ownVersion), region);
                host.giveBack();
            });
        }

        void close() {
            commands.chain.close();
        }

        private ByteBuffer versionIn(ByteBuffer data, int ownVersion) {
            for (int version = 0; version < versions.size(); version++) {
                boolean possible = version == ownVersion || version / VERSIONS_PER_THREAD != thread;
                if (possible && versions.get(version).equals(data)) {
                    return versions.get(version);
                }
            }
            if (ownVersion == INITIAL && region.model().equals(data)) {
                return region.model();
            }
            throw new AssertionError("a racing read of " + region + " is torn or stale");
        }
    }

    /** Once the runners are closed, the region must hold what one of them wrote last. That becomes the model. */
    void finish(Actor actor, Commands commands, List<Runner> runners) {
        List<ByteBuffer> possible = runners.stream()
                .filter(runner -> runner.lastWritten != INITIAL)
                .map(runner -> versions.get(runner.lastWritten))
                .toList();
        if (possible.isEmpty()) {
            return;
        }
        Host host = new Host(actor.dice(), region.size(), true);
        commands.enqueueRead(region, host);
        Crew.require(possible.contains(host.contents()), region + " holds no thread's last write");
        Bytes.copy(host.contents(), region.model());
        host.giveBack();
    }
}
