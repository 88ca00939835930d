package dev.ochre.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Starts other JVMs, and finds out what became of one that hung or crashed. */
public final class Processes {
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private static final long MILLIS_TO_PRINT_STACKS = 2000;
    private static final int CRASH_HEADER_LINES = 10;
    private static final int CRASH_FRAMES = 24;

    private Processes() {}

    /** The options that make a JVM which crashes write its log into this folder, and end soon. */
    public static List<String> crashOptions(Path folder) {
        return List.of(
                "-XX:ErrorFile=" + folder.toAbsolutePath().resolve("hs_err_pid%p.log"),
                "-XX:-CreateCoredumpOnCrash",
                // After a crash inside malloc, writing the log deadlocks until this many seconds are over.
                "-XX:ErrorLogTimeout=20");
    }

    /** The signal and the top frames in the crash log of a JVM that had {@link #crashOptions}; empty if there is none. */
    public static String topOfCrashLog(Path folder, long pid) throws IOException {
        Path log = folder.resolve("hs_err_pid" + pid + ".log");
        if (!Files.exists(log)) {
            return "";
        }
        List<String> lines = read(log).lines().toList();
        Stream<String> header = lines.stream().limit(CRASH_HEADER_LINES).filter(line -> line.length() > 1);
        Stream<String> frames = lines.stream()
                .dropWhile(line -> !line.startsWith("Native frames:"))
                .takeWhile(line -> !line.startsWith("siginfo:"))
                .limit(CRASH_FRAMES);
        return Stream.concat(header, frames).collect(joining("\n", log + ":\n", "\n"));
    }

    /** Has a JVM, and those that it started, print their threads' stacks on their standard output. */
    public static void printStacks(ProcessHandle jvm) throws InterruptedException {
        String ids = Stream.concat(Stream.of(jvm), jvm.descendants())
                .filter(process -> process.info().command().orElse("").endsWith("/java"))
                .map(process -> Long.toString(process.pid()))
                .collect(joining(" "));
        try {
            new ProcessBuilder("sh", "-c", "kill -QUIT " + ids).start().waitFor();
            Thread.sleep(MILLIS_TO_PRINT_STACKS);
        } catch (IOException noShell) {
            System.err.println("Cannot ask for stacks: " + noShell.getMessage());
        }
    }

    /** Ends a process and all that it started. */
    public static void kill(ProcessHandle process) {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }

    /** What a process wrote, which need not be valid UTF-8. */
    public static String read(Path file) throws IOException {
        return new String(Files.readAllBytes(file), UTF_8);
    }
}
