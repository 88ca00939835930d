package dev.ochre.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** The command line. */
final class Options {
    static final String USAGE = """
        usage: bench [group ...] [option ...]
        groups (default: all): %s
          --device=X      gpu, cpu or part of a name (default: the first GPU, else the first device)
          --out=DIR       where report.md, samples.tsv and bandwidth.svg go (default: build/bench)
          --rounds=N      fresh processes per contender (default: 3)
          --samples=N     samples from each process (default: 7)
          --sizes=4k,1m   sizes of the sweep (default: 4k to 1g, in steps of four)
          --soak=N        rounds of the soak, which also reports at a tenth of them (default: 10000000)
          --without=A,B   leave out lwjgl, jocl or both
          --jars=A,B      other jars of Ochre, for the group beside
          --smoke         as little of everything as shows that it works; the figures mean nothing
          -Dname=value    a property for Ochre's JVMs, such as -Dochre.staging.force=true
        """.formatted(String.join(" ", Group.names()));

    final List<Group> groups = new ArrayList<>();
    final List<String> ochreProperties = new ArrayList<>();
    String device = "";
    Path out = Path.of("build", "bench");
    int rounds = 3;
    int samples = 7;
    List<Integer> sizes =
            IntStream.rangeClosed(6, 15).mapToObj(power -> 1 << (2 * power)).toList();
    int soakRounds = 10_000_000;
    List<String> without = List.of();
    List<Path> otherJars = List.of();
    boolean smoke;

    /** Throws {@link IllegalArgumentException} for an argument that it does not understand. */
    Options(String... arguments) {
        for (String argument : arguments) {
            if (argument.startsWith("-D")) {
                ochreProperties.add(argument);
            } else if (argument.startsWith("-")) {
                String[] parts = argument.split("=", 2);
                set(parts[0], parts.length == 2 ? parts[1] : "");
            } else {
                groups.add(Group.named(argument));
            }
        }
        if (groups.isEmpty()) {
            groups.addAll(List.of(Group.values()));
        }
    }

    private void set(String option, String value) {
        switch (option) {
            case "--device" -> device = value;
            case "--out" -> out = Path.of(value);
            case "--rounds" -> rounds = positive(value);
            case "--samples" -> samples = positive(value);
            case "--soak" -> soakRounds = positive(value);
            case "--sizes" ->
                sizes = Arrays.stream(value.split(","))
                        .map(Options::size)
                        .distinct()
                        .sorted()
                        .toList();
            case "--without" -> without = List.of(value.toLowerCase(Locale.ROOT).split(","));
            case "--jars" ->
                otherJars = Arrays.stream(value.split(",")).map(Options::jar).toList();
            case "--smoke" -> {
                smoke = true;
                rounds = 1;
                samples = 1;
                sizes = List.of(4 << 10, 256 << 10, 4 << 20);
                soakRounds = 20_000;
            }
            default -> throw new IllegalArgumentException("unknown option " + option);
        }
    }

    private static Path jar(String name) {
        Path jar = Path.of(name).toAbsolutePath();
        if (!Files.isRegularFile(jar)) {
            throw new IllegalArgumentException("there is no file " + jar);
        }
        return jar;
    }

    private static int size(String text) {
        String lower = text.toLowerCase(Locale.ROOT);
        if (!lower.matches("\\d{1,7}[kmg]")) {
            throw new IllegalArgumentException("a size looks like 4k, 64m or 1g, not '" + text + "'");
        }
        int last = lower.length() - 1;
        long bytes = (long) positive(lower.substring(0, last)) << (10 + 10 * "kmg".indexOf(lower.charAt(last)));
        if (bytes > 1 << 30) {
            throw new IllegalArgumentException("the largest size is 1g, not " + text);
        }
        return (int) bytes;
    }

    private static int positive(String text) {
        if (!text.matches("[1-9]\\d{0,8}")) {
            throw new IllegalArgumentException("expected a positive number, not '" + text + "'");
        }
        return Integer.parseInt(text);
    }
}
