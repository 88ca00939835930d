package org.jocl.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.testing.TestDevice;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jocl.*;

/** One context's life: random moves from one seed, then a check of every byte and that nothing is left. */
final class Episode {
    static final int CALLS = 10_000;

    private Episode() {}

    /** Takes the first seed, the number of episodes, and the seconds after which to start no more. */
    public static void main(String[] arguments) {
        long first = Long.parseLong(arguments[0]);
        long end = first + Integer.parseInt(arguments[1]);
        Instant deadline = Instant.now().plusSeconds(Long.parseLong(arguments[2]));
        Watchdog.start();
        try (TestDevice keepsCompilerLoaded = TestDevice.open()) {
            System.out.println(keepsCompilerLoaded.driver());
            long kept = LiveObjects.snapshot().count();
            for (long seed = first; seed < end && Instant.now().isBefore(deadline); seed++) {
                Watchdog.begin(seed);
                try (TestDevice device = TestDevice.open()) {
                    play(new World(device, seed));
                }
                assertThat(LiveObjects.snapshot().count()).as("objects left").isEqualTo(kept);
            }
        }
    }

    private static void play(World world) {
        BufferMoves buffers = new BufferMoves(world);
        SvmMoves svm = new SvmMoves(world);
        EventMoves events = new EventMoves(world);
        List<Runnable> moves = new ArrayList<>(buffers.all());
        moves.addAll(new BoxMoves(world).all());
        moves.addAll(new KernelMoves(world).all());
        moves.addAll(svm.all());
        moves.addAll(events.all());
        while (world.judge.calls() < CALLS) {
            world.pick(moves).run();
            if (world.oneIn(2000)) {
                System.gc();
            }
        }
        world.finish();
        buffers.end();
        svm.end();
        events.end();
        buffers.awaitDestructors();
        System.out.println(world.judge.calls() + " calls, " + world.judge.refused() + " refused");
    }
}
