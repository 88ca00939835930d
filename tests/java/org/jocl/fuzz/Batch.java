package org.jocl.fuzz;

import dev.ochre.testing.Fork;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jocl.fuzz.concurrent.Episodes;
import org.jocl.fuzz.concurrent.Shape;

/** The episodes from seed {@code first} to before {@code end}, in one forked JVM, so that a crash is a finding too. */
record Batch(Kind kind, long first, long end) {
    private static final Pattern SEED = Pattern.compile("(?m)^seed (\\d+)$");
    private static final Pattern TALLY = Pattern.compile("(?m)^(\\d+) calls(?:, (\\d+) refused)?$");

    /** Starts no episode after the given time. */
    Outcome run(Options options, long seconds) {
        Fork.Result result;
        try {
            result = fork(options).run("" + first, "" + (end - first), "" + seconds);
        } catch (AssertionError overranOrMisusedJni) {
            result = new Fork.Result(1, String.valueOf(overranOrMisusedJni.getMessage()), "");
        }
        long calls = 0;
        long refused = 0;
        for (Matcher line = TALLY.matcher(result.stdout()); line.find(); ) {
            calls += Long.parseLong(line.group(1));
            refused += line.group(2) == null ? 0 : Long.parseLong(line.group(2));
        }
        long lastSeed = first;
        int lastSeedAt = 0;
        for (Matcher line = SEED.matcher(result.stdout()); line.find(); ) {
            lastSeed = Long.parseLong(line.group(1));
            lastSeedAt = line.start();
        }
        return new Outcome(
                result.exitCode(), calls, refused, lastSeed, result.output().substring(lastSeedAt));
    }

    private Fork fork(Options options) {
        Fork fork = Fork.of(kind.mainClass)
                .option("-Xmx2g")
                .property("ochre.staging.force", kind.isStaged(first))
                .property(Journal.VERBOSE, options.has("--replay") && !options.has("--repeat"))
                .property(Watchdog.PATIENCE, options.number("--patience", Watchdog.DEFAULT_PATIENCE_SECONDS))
                .property(Shape.WITHOUT, options.without())
                .property(Episodes.REPEATS, options.number("--repeat", 1))
                .timeout(Duration.ofMinutes(30));
        options.otherJar().ifPresent(jar -> fork.classPath(classPathWith(jar)));
        if (options.has("--jocl")) {
            // JOCL pins an array during a blocking call. Most collectors then stop the thread that would end the call.
            fork.option("-XX:+IgnoreUnrecognizedVMOptions").option("-XX:+UseShenandoahGC");
            // Nor does it keep drivers from taking the JVM's signal handlers.
            fork.environment("CL_DISABLE_STACK_TRACE", 1);
            Path signalChaining = Path.of(System.getProperty("java.home"), "lib", "libjsig.so");
            if (Files.exists(signalChaining)) {
                fork.environment("LD_PRELOAD", signalChaining);
            }
        }
        return fork;
    }

    private static String classPathWith(Path jar) {
        StringBuilder classPath = new StringBuilder(jar.toAbsolutePath().toString());
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!new File(entry).getName().matches("ochre(-[0-9].*)?\\.jar")) {
                classPath.append(File.pathSeparator).append(entry);
            }
        }
        return classPath.toString();
    }

    /** The calls are those of the episodes that ended; the output is that of the last one that began. */
    record Outcome(int exitCode, long calls, long refused, long lastSeed, String output) {
        boolean isFinding() {
            return exitCode != 0;
        }
    }
}
