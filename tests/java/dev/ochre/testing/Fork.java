package dev.ochre.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Runs a main class in another JVM, with this one's executable, class path and {@code -Xcheck:jni} setting.
 *
 * <pre>{@code String printed = Fork.of(Child.class).property("ochre.leaks", "true").run("arg").succeeded().output();}</pre>
 */
public final class Fork {
    /** Where output and crash logs go. The suite names a folder, so that it finds them after it has killed a test. */
    private static final Path LOGS =
            Path.of(System.getProperty("ochre.test.logs", System.getProperty("java.io.tmpdir")));

    private final List<String> options = new ArrayList<>();
    private final ProcessBuilder process = new ProcessBuilder();
    private final String mainClass;
    private String classPath = System.getProperty("java.class.path");
    private Duration timeout = Duration.ofMinutes(5);

    private Fork(String mainClass) {
        this.mainClass = mainClass;
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.matches(
                        "-Xcheck:jni|-XX:.AllowUserSignalHandlers|--enable-native-access.*|-Dochre.check=.*"))
                .forEach(options::add);
        // These programs are short, so the optimising compiler would only delay them.
        options.add("-XX:TieredStopAtLevel=1");
        options.addAll(Processes.crashOptions(LOGS));
    }

    public static Fork of(Class<?> mainClass) {
        return of(mainClass.getName());
    }

    public static Fork of(String mainClass) {
        return new Fork(mainClass);
    }

    public Fork property(String name, Object value) {
        return option("-D" + name + "=" + value);
    }

    public Fork option(String option) {
        options.add(option);
        return this;
    }

    public Fork environment(String name, Object value) {
        process.environment().put(name, value.toString());
        return this;
    }

    public Fork withoutEnvironment(String name) {
        process.environment().remove(name);
        return this;
    }

    public Fork directory(Path directory) {
        process.directory(directory.toFile());
        return this;
    }

    public Fork classPath(String classPath) {
        this.classPath = classPath;
        return this;
    }

    public Fork timeout(Duration timeout) {
        this.timeout = timeout;
        return this;
    }

    /** Waits for the program to end. One that overruns the timeout is killed, and fails the test. */
    public Result run(String... arguments) {
        List<String> command = new ArrayList<>();
        command.add(Processes.JAVA);
        command.addAll(options);
        command.addAll(List.of("-cp", classPath, mainClass));
        command.addAll(List.of(arguments));
        try {
            Path out = Files.createTempFile(LOGS, "fork", ".out");
            Path err = Files.createTempFile(LOGS, "fork", ".err");
            Process child = process.command(command)
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile())
                    .start();
            try {
                boolean ended = child.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS);
                if (!ended) {
                    Processes.printStacks(child.toHandle());
                }
                String errors = Processes.read(err) + Processes.topOfCrashLog(LOGS, child.pid());
                Result result = new Result(ended ? child.exitValue() : -1, Processes.read(out), errors);
                assertThat(ended)
                        .withFailMessage("%s still ran after %s:%n%s", mainClass, timeout, result.tail())
                        .isTrue();
                assertThat(result.output())
                        .doesNotContain("WARNING in native method", "WARNING: JNI", "Calling other JNI functions");
                return result;
            } finally {
                if (child.isAlive()) {
                    Processes.kill(child.toHandle());
                }
                Files.delete(out);
                Files.delete(err);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError(e);
        }
    }

    /** How a forked program ended, and what it printed. The top of a crash log follows its standard error. */
    public record Result(int exitCode, String stdout, String stderr) {
        /** Standard output, then standard error. */
        public String output() {
            return stdout + stderr;
        }

        /** Fails the test, showing the output, unless the exit code is 0. */
        public Result succeeded() {
            assertThat(exitCode)
                    .withFailMessage("Exit code %d:%n%s", exitCode, tail())
                    .isZero();
            return this;
        }

        private String tail() {
            return stdout.substring(Math.max(0, stdout.length() - 8000)) + stderr;
        }
    }
}
