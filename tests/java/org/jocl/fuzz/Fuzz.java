package org.jocl.fuzz;

import dev.ochre.testing.Fork;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** Runs episodes in forked JVMs, so that a crash or a hang is a finding with a seed like any other. */
public final class Fuzz {
    private static final int EPISODES_PER_JVM = 20;
    private static final String USAGE = """
        usage: ./dev fuzz [--minutes N | --calls N] [--seed N] [--replay SEED]
          --minutes N    run for this long (default 1)
          --calls N      run until this many calls were checked
          --seed N       the first episode's seed (default: random)
          --replay SEED  run that one episode, printing every call\
        """;

    private Fuzz() {}

    public static void main(String[] arguments) {
        Map<String, Long> options = new HashMap<>();
        for (int i = 0; i < arguments.length; i += 2) {
            if (!arguments[i].matches("--(minutes|calls|seed|replay)")
                    || i + 1 == arguments.length
                    || !arguments[i + 1].matches("\\d{1,18}")) {
                System.out.println(USAGE);
                System.exit(arguments[i].equals("--help") ? 0 : 2);
            }
            options.put(arguments[i].substring(2), Long.parseLong(arguments[i + 1]));
        }
        if (options.containsKey("replay")) {
            Fork.Result result =
                    fork(options.get("replay")).property("verbose", true).run("" + options.get("replay"), "1");
            System.out.print(result.output());
            System.exit(result.exitCode());
        }
        long wanted = options.getOrDefault("calls", Long.MAX_VALUE);
        long limit = TimeUnit.MINUTES.toNanos(
                options.getOrDefault("minutes", options.containsKey("calls") ? Long.MAX_VALUE : 1));
        long seed = options.getOrDefault("seed", new SplittableRandom().nextLong(1L << 40));
        long start = System.nanoTime();
        Tally total = new Tally(0, 0);
        while (total.calls() < wanted && System.nanoTime() - start < limit) {
            int episodes = (int) (EPISODES_PER_JVM - seed % EPISODES_PER_JVM);
            total = total.plus(run(seed, episodes));
            seed += episodes;
            System.out.printf(
                    "%,d calls agreed with the model, %,d of them refusals; next seed %d%n",
                    total.calls(), total.refused(), seed);
        }
    }

    /** Staging is set once per JVM. It follows from the seed, so that a seed alone replays an episode. */
    private static Fork fork(long seed) {
        return Fork.of(Episode.class)
                .property("ochre.staging.force", seed / EPISODES_PER_JVM % 2 == 1)
                .timeout(Duration.ofMinutes(15));
    }

    static Tally run(long seed, int episodes) {
        String output;
        try {
            output = fork(seed).run("" + seed, "" + episodes).succeeded().stdout();
        } catch (AssertionError failure) {
            throw new AssertionError(
                    failure.getMessage() + "\nReplay the last seed above with ./dev fuzz --replay SEED", failure);
        }
        return Pattern.compile("(\\d+) calls, (\\d+) refused")
                .matcher(output)
                .results()
                .map(line -> new Tally(Long.parseLong(line.group(1)), Long.parseLong(line.group(2))))
                .reduce(new Tally(0, 0), Tally::plus);
    }

    record Tally(long calls, long refused) {
        Tally plus(Tally other) {
            return new Tally(calls + other.calls, refused + other.refused);
        }
    }
}
