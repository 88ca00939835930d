package dev.ochre.testing.suite;

import dev.ochre.testing.suite.Entry.Kind;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The skips that are expected here: the driver's list, and each list in {@code machine/} whose condition holds. A line is
 * a test, a tab and the reason; both must match. In the machine's lists, {@code *} is any text.
 */
final class ExpectedSkips {
    private static final String HEADER = "# The skips that are expected on this driver. See docs/testing.md.";

    private final Driver driver;
    private final Path file;
    private final Set<String> ofDriver;
    private final List<Pattern> ofMachine = new ArrayList<>();

    ExpectedSkips(Path folder, Driver driver) throws IOException {
        this.driver = driver;
        this.file = folder.resolve(driver.name() + ".tsv");
        this.ofDriver = new HashSet<>(lines(file));
        for (Map.Entry<String, Boolean> condition : conditions().entrySet()) {
            if (condition.getValue()) {
                for (String line : lines(folder.resolve("machine").resolve(condition.getKey() + ".tsv"))) {
                    ofMachine.add(Pattern.compile(TestClass.wildcards(line)));
                }
            }
        }
    }

    private static Map<String, Boolean> conditions() {
        int jdk = Runtime.version().feature();
        return Map.of(
                "before-jdk21",
                jdk < 21,
                "before-jdk22",
                jdk < 22,
                "not-linux",
                !System.getProperty("os.name").equals("Linux"),
                "not-root",
                !System.getProperty("user.name").equals("root"),
                "no-spirv-as",
                !isOnPath("spirv-as"),
                "any",
                true);
    }

    private static boolean isOnPath(String program) {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .anyMatch(folder -> new File(folder, program).canExecute());
    }

    private static List<String> lines(Path file) throws IOException {
        List<String> lines = Files.exists(file) ? Files.readAllLines(file) : List.of();
        return lines.stream()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .toList();
    }

    Path file() {
        return file;
    }

    boolean driverHasList() {
        return Files.exists(file);
    }

    boolean expects(Entry skip) {
        return ofDriver.contains(line(skip)) || isDueToMachine(skip);
    }

    String line(Entry skip) {
        return driver.generalise(skip.test()) + "\t" + driver.generalise(skip.detail());
    }

    private boolean isDueToMachine(Entry result) {
        return result.kind() == Kind.SKIPPED
                && ofMachine.stream()
                        .anyMatch(pattern -> pattern.matcher(line(result)).matches());
    }

    /** Rewrites the driver's list for the methods that ran. The others keep their lines, as long as they exist. */
    void update(List<Entry> results) throws IOException {
        SortedSet<String> lines = new TreeSet<>();
        Set<String> ran = new HashSet<>();
        for (Entry result : results) {
            if (result.kind() != Kind.FAILED && !isDueToMachine(result)) {
                ran.add(method(result.test()));
                if (result.kind() == Kind.SKIPPED) {
                    lines.add(line(result));
                }
            }
        }
        for (String line : ofDriver) {
            if (!ran.contains(method(line)) && exists(method(line))) {
                lines.add(line);
            }
        }
        Files.createDirectories(file.toAbsolutePath().getParent());
        Files.write(file, Stream.concat(Stream.of(HEADER), lines.stream()).toList());
    }

    private static String method(String line) {
        return line.split("\\s", 2)[0];
    }

    private static boolean exists(String method) {
        String[] parts = method.split("#", 2);
        try {
            Class<?> type = Class.forName(parts[0], false, ExpectedSkips.class.getClassLoader());
            for (; type != null; type = type.getSuperclass()) {
                if (parts.length == 1
                        || Stream.of(type.getDeclaredMethods())
                                .anyMatch(found -> found.getName().equals(parts[1]))) {
                    return true;
                }
            }
            return false;
        } catch (ClassNotFoundException removed) {
            return false;
        }
    }
}
