package org.jocl.fuzz;

import java.util.Locale;
import org.jocl.fuzz.concurrent.Episodes;

/** The kinds of program. Each has a main class that takes the first seed, a number of episodes and a time in seconds. */
enum Kind {
    CONCURRENT(Episodes.class, 100),
    SEQUENTIAL(Episode.class, 20);

    final Class<?> mainClass;
    private final int episodesPerJvm;

    Kind(Class<?> mainClass, int episodesPerJvm) {
        this.mainClass = mainClass;
        this.episodesPerJvm = episodesPerJvm;
    }

    /** Staging is set once per JVM. It follows from the seed, so that a seed alone replays an episode. */
    boolean isStaged(long seed) {
        return seed / episodesPerJvm % 2 == 1;
    }

    /** The first later seed that needs another JVM. */
    long endOfBatch(long seed) {
        return seed - seed % episodesPerJvm + episodesPerJvm;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
