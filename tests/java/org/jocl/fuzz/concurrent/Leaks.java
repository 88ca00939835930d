package org.jocl.fuzz.concurrent;

import java.util.List;
import org.jocl.*;

/** Counts Ochre's live objects, which JOCL cannot. */
final class Leaks {
    private Leaks() {}

    /** The object API lets go of events on threads of its own, so the count may take a moment to fall. */
    static void requireNone(Runnable episode) {
        LiveObjects before = LiveObjects.snapshot();
        episode.run();
        Crew.requireSoon(
                () -> LiveObjects.snapshot().count() <= before.count(),
                () -> "a leak: from " + describe(before) + " to " + describe(LiveObjects.snapshot()));
    }

    private static List<String> describe(LiveObjects live) {
        return List.of(cl_mem.class, cl_event.class, cl_command_queue.class, cl_kernel.class).stream()
                .map(kind -> live.count(kind) + " " + kind.getSimpleName())
                .toList();
    }
}
