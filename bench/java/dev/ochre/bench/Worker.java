package dev.ochre.bench;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/**
 * A contender's process, which is idle between requests. A request for a sample is the line {@code workload bytes
 * threads milliseconds}. An answer is a line of numbers after {@code "= "}; drivers print other lines at will.
 */
final class Worker implements AutoCloseable {
    private static final String ANSWER = "= ";
    private static final int PATIENCE_SECONDS = 90;

    private final String name;
    private final Process process;
    private final PrintWriter requests;
    private final BufferedReader output;

    Worker(Contender contender) {
        name = contender.name();
        try {
            process = new ProcessBuilder(contender.command())
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        requests = new PrintWriter(process.outputWriter(StandardCharsets.UTF_8), true);
        output = process.inputReader(StandardCharsets.UTF_8);
    }

    double[] ask(String request) {
        requests.println(request);
        return numbers();
    }

    double[] numbers() {
        return Arrays.stream(answers(1).get(0).split(" "))
                .mapToDouble(Double::parseDouble)
                .toArray();
    }

    /** At least one answer, and at most {@code limit}. */
    List<String> answers(int limit) {
        List<String> answers;
        try {
            answers = CompletableFuture.supplyAsync(() -> output.lines()
                            .filter(line -> line.startsWith(ANSWER))
                            .map(line -> line.substring(ANSWER.length()))
                            .limit(limit)
                            .toList())
                    .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
                    .join();
        } catch (CompletionException e) {
            process.destroyForcibly();
            throw new IllegalStateException(name + " gave no answer in " + PATIENCE_SECONDS + " seconds", e);
        }
        if (answers.isEmpty()) {
            throw new IllegalStateException(name + " ended without an answer");
        }
        return answers;
    }

    /** Waits for the process to end, so that its exit does not disturb the next sample. */
    @Override
    public void close() {
        requests.close();
        process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join();
        process.destroyForcibly();
    }
}
