package org.jocl.fuzz.concurrent;

import java.time.Instant;
import org.jocl.fuzz.Journal;
import org.jocl.fuzz.Watchdog;

/** Plays valid concurrent programs, one for each seed. Every third is on the object API. */
public final class Episodes {
    public static final String REPEATS = "ochre.fuzz.repeats";

    private final Driver driver = new Driver();

    private Episodes() {}

    /** Takes the first seed, the number of episodes, and the seconds after which to start no more. */
    public static void main(String[] arguments) {
        long first = Long.parseLong(arguments[0]);
        long end = first + Integer.parseInt(arguments[1]);
        Instant deadline = Instant.now().plusSeconds(Long.parseLong(arguments[2]));
        Watchdog.start();
        if (Driver.IS_JOCL) {
            Thread.setDefaultUncaughtExceptionHandler(Episodes::reportUnlessJoclsOwn);
        }
        Episodes episodes = new Episodes();
        System.out.println(episodes.driver.name + (Driver.IS_JOCL ? ", on JOCL" : ""));
        if (episodes.driver.name.contains("Oclgrind")) {
            System.out.println("Oclgrind is not thread-safe, so it runs no concurrent program");
            return;
        }
        for (long seed = first; seed < end && Instant.now().isBefore(deadline); seed++) {
            for (int left = Integer.getInteger(REPEATS, 1); left > 0; left--) {
                long before = Journal.calls();
                Watchdog.begin(seed);
                episodes.play(seed);
                System.out.println((Journal.calls() - before) + " calls");
            }
        }
    }

    /** JOCL waits for each non-blocking transfer on a thread of its own, which dies if the transfer fails. */
    private static void reportUnlessJoclsOwn(Thread thread, Throwable failure) {
        if (!thread.getName().startsWith("AsyncOpThread")) {
            Watchdog.report(failure);
        }
    }

    private void play(long seed) {
        Dice dice = new Dice(seed);
        boolean onObjects = seed % 3 == 2;
        if (!(onObjects ? Shape.OBJECTS : Shape.HANDLES).isOn()) {
            return;
        }
        if (Driver.IS_JOCL) {
            if (!onObjects) {
                new HandleEpisode(driver, dice).play();
            }
        } else if (onObjects) {
            Leaks.requireNone(() -> new ObjectEpisode(driver, dice).play());
        } else {
            Leaks.requireNone(new HandleEpisode(driver, dice)::play);
        }
    }
}
