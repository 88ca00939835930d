package org.jocl.fuzz;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/** Hands out batches of seeds to forked JVMs until the time or the number of calls is reached. */
public final class Fuzz {
    private final Options options;
    private final long start = System.nanoTime();
    private final Map<Kind, Long> nextSeeds = new EnumMap<>(Kind.class);
    private final Deque<Batch> interrupted = new ArrayDeque<>();
    private final List<String> findings = new ArrayList<>();
    private int batches;
    private long calls;
    private long refused;

    private Fuzz(Options options) {
        this.options = options;
        long seed = options.number("--seed", new SplittableRandom().nextLong(1L << 40));
        options.kinds().forEach(kind -> nextSeeds.put(kind, seed));
    }

    public static void main(String[] arguments) throws InterruptedException {
        Options options;
        try {
            options = new Options(arguments);
        } catch (IllegalArgumentException mistake) {
            System.err.println("fuzz: " + mistake.getMessage() + "\n" + Options.USAGE);
            System.exit(2);
            return;
        }
        if (options.has("--help")) {
            System.out.println(Options.USAGE);
            return;
        }
        boolean quiet = options.has("--replay") ? replay(options) : new Fuzz(options).run();
        System.exit(quiet ? 0 : 1);
    }

    private static boolean replay(Options options) {
        long seed = options.number("--replay", 0);
        for (Kind kind : options.kinds()) {
            Batch.Outcome outcome = new Batch(kind, seed, seed + 1).run(options, Integer.MAX_VALUE);
            System.out.print(outcome.output());
            System.out.printf("%s: %,d calls agreed; exit code %d%n", kind, outcome.calls(), outcome.exitCode());
            if (outcome.isFinding()) {
                return false;
            }
        }
        return true;
    }

    private boolean run() throws InterruptedException {
        List<Thread> jobs = new ArrayList<>();
        for (int i = 0; i < options.number("--jobs", 1); i++) {
            Thread job = new Thread(this::runBatches);
            job.setUncaughtExceptionHandler((thread, failure) -> couldNotRun(failure));
            job.start();
            jobs.add(job);
        }
        for (Thread job : jobs) {
            job.join();
        }
        System.out.printf("%,d calls in %d s; findings: %d%n", calls, elapsedSeconds(), findings.size());
        findings.forEach(System.out::println);
        return findings.isEmpty();
    }

    private void runBatches() {
        for (Optional<Batch> batch = next(); batch.isPresent(); batch = next()) {
            record(batch.get(), batch.get().run(options, options.seconds() - elapsedSeconds()));
        }
    }

    private synchronized Optional<Batch> next() {
        boolean enough = calls >= options.number("--calls", Long.MAX_VALUE) || elapsedSeconds() >= options.seconds();
        if (enough || (!findings.isEmpty() && !options.has("--keep-going"))) {
            return Optional.empty();
        }
        if (!interrupted.isEmpty()) {
            return Optional.of(interrupted.remove());
        }
        Kind kind = options.kinds().get(batches++ % options.kinds().size());
        long first = nextSeeds.get(kind);
        nextSeeds.put(kind, kind.endOfBatch(first));
        return Optional.of(new Batch(kind, first, kind.endOfBatch(first)));
    }

    private synchronized void record(Batch batch, Batch.Outcome outcome) {
        calls += outcome.calls();
        refused += outcome.refused();
        if (outcome.isFinding()) {
            String replay = options.replayCommand(batch.kind(), outcome.lastSeed());
            findings.add(replay);
            System.out.printf("%sExit code %d. Replay with %s%n", outcome.output(), outcome.exitCode(), replay);
            if (outcome.lastSeed() + 1 < batch.end()) {
                interrupted.add(new Batch(batch.kind(), outcome.lastSeed() + 1, batch.end()));
            }
        }
        System.out.printf(
                "%s seeds %d to %d, %s: so far %,d calls agreed with the model, %,d of them refusals%n",
                batch.kind(),
                batch.first(),
                outcome.lastSeed(),
                batch.kind().isStaged(batch.first()) ? "staged" : "plain",
                calls,
                refused);
    }

    private synchronized void couldNotRun(Throwable failure) {
        findings.add("A JVM could not be run: " + failure);
    }

    private long elapsedSeconds() {
        return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
    }
}
