package dev.ochre.bench.work;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Runs one JMH iteration for each request. This JVM is the fork: JMH's own forks run their iterations back to back, and
 * here the contenders take turns. The argument is the start of the names of this contender's benchmark classes.
 */
public final class JmhWorker {
    private static final boolean COUNTS_ALLOCATIONS = Boolean.getBoolean("bench.allocations");

    private JmhWorker() {}

    public static void main(String[] arguments) throws IOException, RunnerException, ReflectiveOperationException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            String[] request = line.split(" ", 4);
            ChainedOptionsBuilder options = new OptionsBuilder()
                    .include("\\." + arguments[0] + "\\w+\\." + request[0] + "$")
                    .param("bytes", request[1])
                    .threads(Integer.parseInt(request[2]))
                    .measurementTime(TimeValue.milliseconds(Long.parseLong(request[3])))
                    .measurementIterations(1)
                    .warmupIterations(0)
                    .forks(0)
                    .mode(Mode.Throughput)
                    .timeUnit(TimeUnit.NANOSECONDS)
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT);
            System.out.println("= " + (COUNTS_ALLOCATIONS ? allocations(options) : nanoseconds(options)));
        }
        // JOCL may leave threads behind that are not daemons.
        System.exit(0);
    }

    private static String nanoseconds(ChainedOptionsBuilder options) throws RunnerException {
        return String.valueOf(
                1 / new Runner(options.build()).runSingle().getPrimaryResult().getScore());
    }

    /** Heap bytes and Rust allocations, per operation. */
    private static String allocations(ChainedOptionsBuilder options)
            throws RunnerException, ReflectiveOperationException {
        long before = rustAllocations();
        RunResult result = new Runner(options.addProfiler(GCProfiler.class).build()).runSingle();
        double count = before < 0 ? Double.NaN : rustAllocations() - before;
        long operations = result.getAggregatedResult().getIterationResults().stream()
                .mapToLong(iteration -> iteration.getMetadata().getAllOps())
                .sum();
        return result.getSecondaryResults().get("gc.alloc.rate.norm").getScore() + " " + count / operations;
    }

    /** Negative unless the library was built with the feature {@code count-allocations}. */
    private static long rustAllocations() throws ReflectiveOperationException {
        var count = Class.forName("dev.ochre.internal.Native").getDeclaredMethod("allocationCount");
        count.setAccessible(true);
        return (Long) count.invoke(null);
    }
}
