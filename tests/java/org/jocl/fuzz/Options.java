package org.jocl.fuzz;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jocl.fuzz.concurrent.Shape;

/** The fuzzer's command line. */
final class Options {
    static final String USAGE = """
        usage: ./dev fuzz [OPTIONS]
          --minutes N     run for this long (default 1)
          --seconds N     the same, in seconds
          --calls N       run until this many calls were checked
          --seed N        the first episode's seed (default: random)
          --kind KIND     only sequential, or only concurrent, programs
          --jobs N        run this many JVMs at once
          --keep-going    go on after a finding
          --replay SEED   run that one episode, printing every call
          --repeat N      with --replay: up to N times, without printing
          --jocl          run the concurrent org.jocl programs on JOCL's jar
          --jar PATH      run on another jar of Ochre
          --patience N    call it a hang after N seconds without a call (default %d)
          --without LIST  leave shapes out of concurrent programs, separated by commas:
                          %s\
        """.formatted(Watchdog.DEFAULT_PATIENCE_SECONDS, Shape.names());

    private final Map<String, String> given = new HashMap<>();

    /** Throws {@link IllegalArgumentException} for a mistake. */
    Options(String... arguments) {
        for (Iterator<String> words = List.of(arguments).iterator(); words.hasNext(); ) {
            String option = words.next();
            String value = switch (option) {
                case "--keep-going", "--jocl", "--help" -> "";
                case "--calls", "--seed", "--replay" -> valueOf(option, words, "\\d{1,18}");
                case "--minutes", "--seconds" -> valueOf(option, words, "\\d{1,7}");
                case "--jobs", "--repeat", "--patience" -> valueOf(option, words, "[1-9]\\d{0,6}");
                case "--kind" -> valueOf(option, words, "sequential|concurrent");
                case "--jar", "--without" -> valueOf(option, words, ".+");
                default -> throw new IllegalArgumentException("there is no option " + option);
            };
            given.put(option, value);
        }
        Shape.parse(without());
        if (has("--jocl") && (has("--jar") || kinds().contains(Kind.SEQUENTIAL))) {
            throw new IllegalArgumentException("--jocl goes with neither --jar nor sequential programs");
        }
        if (otherJar().isPresent() && !Files.isRegularFile(otherJar().get())) {
            throw new IllegalArgumentException("there is no file " + otherJar().get());
        }
    }

    private static String valueOf(String option, Iterator<String> words, String pattern) {
        String value = words.hasNext() ? words.next() : "";
        if (!value.matches(pattern)) {
            throw new IllegalArgumentException(option + " does not take \"" + value + "\"");
        }
        return value;
    }

    boolean has(String option) {
        return given.containsKey(option);
    }

    long number(String option, long otherwise) {
        return has(option) ? Long.parseLong(given.get(option)) : otherwise;
    }

    long seconds() {
        if (has("--minutes")) {
            return 60 * number("--minutes", 0);
        }
        return number("--seconds", has("--calls") ? Integer.MAX_VALUE : 60);
    }

    List<Kind> kinds() {
        if (has("--kind")) {
            return List.of(Kind.valueOf(given.get("--kind").toUpperCase(Locale.ROOT)));
        }
        return has("--jocl") ? List.of(Kind.CONCURRENT) : List.of(Kind.values());
    }

    String without() {
        return given.getOrDefault("--without", "");
    }

    /** The jar that takes the place of the one on the class path. */
    Optional<Path> otherJar() {
        if (!has("--jocl")) {
            return Optional.ofNullable(given.get("--jar")).map(Path::of);
        }
        String jocl = System.getProperty("ochre.test.jocl");
        if (jocl == null) {
            throw new IllegalArgumentException("--jocl needs -Dochre.test.jocl=PATH");
        }
        return Optional.of(Path.of(jocl));
    }

    /** The command that runs one episode again as this run did. */
    String replayCommand(Kind kind, long seed) {
        StringBuilder command = new StringBuilder("./dev fuzz --kind " + kind + " --replay " + seed);
        for (String option : List.of("--jocl", "--jar", "--without")) {
            if (has(option)) {
                command.append((" " + option + " " + given.get(option)).stripTrailing());
            }
        }
        return command.toString();
    }
}
