package spark;

import dev.ochre.Context;
import dev.ochre.Kernel;
import dev.ochre.Program;
import dev.ochre.error.InvalidKernelNameException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.jocl.CL;

/** Counts Collatz steps with a kernel on each Spark executor, then lets an OpenCL error travel to the driver. */
public final class CollatzOnSpark {
    private static final int PARTITIONS = 8;
    private static final int NUMBERS_PER_PARTITION = 100_000;

    private static final String SOURCE = """
        kernel void collatz(global int *numbers) {
            int steps = 0;
            for (long n = numbers[get_global_id(0)]; n != 1; n = n % 2 ? 3 * n + 1 : n / 2) steps++;
            numbers[get_global_id(0)] = steps;
        }
        """;

    private CollatzOnSpark() {}

    /**
     * OpenCL objects cannot travel between JVMs. Each executor initialises this class once, and all its tasks share
     * the context until it exits.
     */
    private static final class PerExecutor {
        static final UUID ID = UUID.randomUUID();
        static final Context CONTEXT = Context.create();
        static final Program PROGRAM = CONTEXT.build(SOURCE);
        static final Kernel COLLATZ = PROGRAM.kernel("collatz");
    }

    private record Result(int partition, long steps, long process, UUID context) implements Serializable {}

    public static void main(String[] arguments) {
        try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("Collatz on Ochre"))) {
            JavaRDD<Integer> partitions =
                    spark.parallelize(IntStream.range(0, PARTITIONS).boxed().toList(), PARTITIONS);
            check(partitions.map(CollatzOnSpark::countOnDevice).collect());
            showFailure(partitions);
        }
    }

    private static IntStream numbers(int partition) {
        return IntStream.rangeClosed(partition * NUMBERS_PER_PARTITION + 1, (partition + 1) * NUMBERS_PER_PARTITION);
    }

    private static Result countOnDevice(int partition) {
        try (var numbers = PerExecutor.CONTEXT.buffer(numbers(partition).toArray())) {
            PerExecutor.COLLATZ.over(NUMBERS_PER_PARTITION).run(numbers);
            long steps = Arrays.stream(numbers.read()).asLongStream().sum();
            return new Result(partition, steps, ProcessHandle.current().pid(), PerExecutor.ID);
        }
    }

    private static long countInJava(int number) {
        long steps = 0;
        for (long n = number; n != 1; n = n % 2 == 1 ? 3 * n + 1 : n / 2) {
            steps++;
        }
        return steps;
    }

    private static void check(List<Result> results) {
        Set<Long> processes = new HashSet<>();
        Set<UUID> contexts = new HashSet<>();
        for (Result result : results) {
            long expected = numbers(result.partition())
                    .mapToLong(CollatzOnSpark::countInJava)
                    .sum();
            require(result.steps() == expected, result + " should have " + expected + " steps");
            processes.add(result.process());
            contexts.add(result.context());
        }
        require(results.size() == PARTITIONS, "a partition is missing");
        require(!processes.contains(ProcessHandle.current().pid()), "a task ran in the driver's JVM");
        System.out.printf(
                "%d partitions agree with plain Java; they ran in %d executor JVMs with %d contexts%n",
                results.size(), processes.size(), contexts.size());
    }

    private static void showFailure(JavaRDD<Integer> partitions) {
        try {
            partitions
                    .map(partition -> PerExecutor.PROGRAM.kernel("colatz").name())
                    .first();
        } catch (Exception failedJob) {
            if (failedJob.getCause() instanceof InvalidKernelNameException e) {
                require(e.getStatus() == CL.CL_INVALID_KERNEL_NAME, "the status was lost on the way");
                System.out.println("The driver caught status " + e.getStatus() + ": " + e);
                return;
            }
            throw failedJob;
        }
        throw new IllegalStateException("The misspelt kernel was found");
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalStateException(otherwise);
        }
    }
}
