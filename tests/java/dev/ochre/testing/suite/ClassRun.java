package dev.ochre.testing.suite;

import static java.util.stream.Collectors.joining;

import dev.ochre.testing.Processes;
import dev.ochre.testing.suite.Entry.Kind;
import dev.ochre.testing.suite.TestClass.Method;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs one class in a JVM of its own. After a crash or a hang, another JVM takes the methods that are left. */
final class ClassRun {
    private static final Duration TIME_TO_START = Duration.ofMinutes(2);
    private static final int LAST_LINES = 15;

    private final TestClass type;
    private final Options options;
    private final Path folder;
    private final List<Entry> results = new ArrayList<>();
    private final List<Method> waiting;

    ClassRun(TestClass type, Options options) {
        this.type = type;
        this.options = options;
        this.folder = options.logs.resolve(type.name()).toAbsolutePath();
        this.waiting = new ArrayList<>(type.methods());
    }

    /** A result for each test. One that never got its turn has failed. */
    List<Entry> run() throws IOException, InterruptedException {
        emptyTheFolder();
        Instant deadline = Instant.now().plus(options.limit.multipliedBy(2));
        int attempt = 1;
        int waitingBefore;
        do {
            waitingBefore = waiting.size();
            runJvm(attempt++);
        } while (!waiting.isEmpty()
                && waiting.size() < waitingBefore
                && Instant.now().isBefore(deadline));
        waiting.forEach(
                method -> results.add(Entry.failed(method.name(), "did not run, after a failure in its class")));
        return results;
    }

    private void emptyTheFolder() throws IOException {
        Files.createDirectories(folder);
        for (Path file : files()) {
            Files.delete(file);
        }
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        }
    }

    private void runJvm(int attempt) throws IOException, InterruptedException {
        Path journal = folder.resolve("journal-" + attempt + ".tsv");
        Path output = folder.resolve("output-" + attempt + ".log");
        Path jvmLog = folder.resolve("jvm-" + attempt + ".log");
        Process jvm = start(journal, output, jvmLog);
        boolean ended = watch(jvm, journal);

        List<Entry> entries = Entry.readAll(journal);
        for (Entry entry : entries) {
            waiting.removeIf(method -> entry.kind() == Kind.STARTED
                    ? method.uniqueId().equals(entry.detail())
                    : entry.kind() == Kind.SKIPPED && method.name().equals(entry.test()));
        }
        entries.stream().filter(Entry::isResult).forEach(results::add);
        if (!ended) {
            results.add(Entry.failed(
                    running(entries), "hung: still ran after " + options.limit.toSeconds() + " s\n" + stacks(output)));
        } else if (jvm.exitValue() != 0 || entries.stream().noneMatch(entry -> entry.kind() == Kind.END)) {
            String crash = Processes.topOfCrashLog(folder, jvm.pid());
            results.add(Entry.failed(
                    running(entries),
                    "ended its JVM, with exit code " + jvm.exitValue() + "\n"
                            + (crash.isEmpty() ? lastLines(Processes.read(output)) : crash)));
        }
        if (options.checksJni) {
            failOnWarnings(jvmLog);
        }
    }

    private Process start(Path journal, Path output, Path jvmLog) throws IOException {
        List<String> command = new ArrayList<>(
                List.of(Processes.JAVA, "-Xmx2g", "--enable-native-access=ALL-UNNAMED", "-Djava.awt.headless=true"));
        command.addAll(Processes.crashOptions(folder));
        for (String name : System.getProperties().stringPropertyNames()) {
            if (name.startsWith("ochre.")) {
                command.add("-D" + name + "=" + System.getProperty(name));
            }
        }
        command.addAll(List.of("-D" + Recorder.JOURNAL + "=" + journal, "-Dochre.test.logs=" + folder));
        if (options.checksKernels) {
            command.add("-Dochre.check=true");
        }
        if (options.isQuick) {
            command.add("-XX:TieredStopAtLevel=1");
        }
        if (options.checksJni) {
            // The JVM's own log keeps its warnings apart from what tests print.
            command.addAll(List.of(
                    "-Xcheck:jni", "-XX:+UnlockDiagnosticVMOptions", "-XX:+LogVMOutput", "-XX:LogFile=" + jvmLog));
            // Drivers' compilers install signal handlers, which the same switch would report.
            command.add("-XX:+AllowUserSignalHandlers");
        }
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Worker.class.getName()));
        waiting.forEach(method -> command.add(method.uniqueId()));

        ProcessBuilder process =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
        if (System.getProperty("os.name").equals("Linux")) {
            // Without a locale, as in most containers, the JVM cannot name a file with accents.
            process.environment().put("LC_ALL", "C.UTF-8");
        }
        return process.start();
    }

    /** Waits for as long as the journal keeps growing. Returns whether the JVM ended by itself. */
    private boolean watch(Process jvm, Path journal) throws InterruptedException {
        // Once a JVM has crashed, nothing says any more which processes were its own.
        Set<ProcessHandle> descendants = new HashSet<>();
        Instant deadline = Instant.now().plus(TIME_TO_START);
        long length = 0;
        try {
            while (!jvm.waitFor(1, TimeUnit.SECONDS)) {
                jvm.descendants().forEach(descendants::add);
                if (journal.toFile().length() > length) {
                    length = journal.toFile().length();
                    deadline = Instant.now().plus(options.limit);
                } else if (Instant.now().isAfter(deadline)) {
                    Processes.printStacks(jvm.toHandle());
                    Processes.kill(jvm.toHandle());
                    return false;
                }
            }
            return true;
        } finally {
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
    }

    /** The innermost test that has begun and not ended, or else the class. */
    private String running(List<Entry> entries) {
        Deque<String> open = new ArrayDeque<>();
        for (Entry entry : entries) {
            if (entry.kind() != Kind.STARTED) {
                open.remove(entry.test());
            } else if (entry.test().startsWith(type.name())) {
                open.push(entry.test());
            }
        }
        return open.isEmpty() ? type.name() : open.peek();
    }

    /** The stacks of the JVMs that a test had forked, which Fork had no chance to delete, and then the test's own. */
    private String stacks(Path output) throws IOException {
        StringBuilder text = new StringBuilder();
        for (Path file : files()) {
            if (file.getFileName().toString().matches("fork.*\\.out")) {
                text.append(stacksIn(file));
            }
        }
        return text + stacksIn(output);
    }

    /** What a JVM printed last, and those of its threads that are in the project's code. */
    private static String stacksIn(Path output) throws IOException {
        String[] parts = Processes.read(output).split("Full thread dump.*\\R", 2);
        String threads = parts.length < 2
                ? "(no stacks)"
                : Stream.of(parts[1].split("\\R\\R"))
                        .filter(thread -> thread.contains("at org.jocl.") || thread.contains("at dev.ochre."))
                        .flatMap(thread -> thread.lines().takeWhile(line -> !line.contains("at org.junit.")))
                        .collect(joining("\n"));
        return output + ":\n" + lastLines(parts[0]) + "\n" + threads + "\n";
    }

    private static String lastLines(String text) {
        List<String> lines = text.lines().toList();
        return String.join("\n", lines.subList(Math.max(0, lines.size() - LAST_LINES), lines.size()));
    }

    private void failOnWarnings(Path jvmLog) throws IOException {
        String warnings = !Files.exists(jvmLog)
                ? "the JVM wrote no log"
                : Processes.read(jvmLog)
                        .lines()
                        .filter(line -> line.matches("(WARNING|Warning|FATAL ERROR)\\b.*"))
                        .distinct()
                        .collect(joining("\n"));
        if (!warnings.isEmpty()) {
            results.add(Entry.failed(type.name(), "-Xcheck:jni warned (stacks are in " + jvmLog + "):\n" + warnings));
        }
    }
}
