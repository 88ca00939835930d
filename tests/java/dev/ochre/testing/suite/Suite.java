package dev.ochre.testing.suite;

import static java.util.stream.Collectors.joining;

import dev.ochre.testing.Processes;
import dev.ochre.testing.suite.Entry.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Runs the tests, each class in its own JVM, and ends with the totals. See {@code docs/testing.md}. */
public final class Suite {
    private static final int PRINTED_LINES = 60;
    private static final int PRINTED_COLUMNS = 240;

    private final Options options;
    private final Driver driver = Driver.ask();
    private final ExpectedSkips skips;

    private Suite(Options options) throws IOException {
        this.options = options;
        this.skips = new ExpectedSkips(options.skips, driver);
    }

    public static void main(String[] arguments) throws Exception {
        if (List.of(arguments).contains("--help")) {
            System.out.print(Options.USAGE);
            return;
        }
        Runtime.getRuntime()
                .addShutdownHook(
                        new Thread(() -> ProcessHandle.current().children().forEach(Processes::kill)));
        try {
            System.exit(new Suite(new Options(List.of(arguments))).run() ? 0 : 1);
        } catch (CannotRun e) {
            System.err.println("Cannot run the tests: " + e.getMessage());
            System.exit(2);
        }
    }

    private boolean run() throws IOException, InterruptedException, ExecutionException {
        System.out.printf(
                "Driver %s: %s, on %s; Java %s%n",
                driver.name(), driver.platform(), driver.device(), Runtime.version());
        if (options.driver != null && !options.driver.equals(driver.name())) {
            throw new CannotRun("the driver that answers is " + driver.name() + ", not " + options.driver);
        }
        if (options.requiresSkips && !options.updatesSkips && !skips.driverHasList()) {
            throw new CannotRun("there is no " + skips.file() + "; --update-skips writes it");
        }
        Files.createDirectories(options.logs);
        List<Entry> results = options.journal != null ? readJournal() : runClasses();
        if (options.updatesSkips) {
            skips.update(results);
            System.out.println("Wrote " + skips.file());
        }
        return report(results);
    }

    private List<Entry> readJournal() throws IOException {
        List<Entry> entries = Entry.readAll(options.journal);
        List<Entry> results = new ArrayList<>(
                entries.stream().filter(Entry::isResult).map(this::judge).toList());
        if (entries.isEmpty() || entries.get(entries.size() - 1).kind() != Kind.END) {
            String last = entries.isEmpty()
                    ? "the first test"
                    : entries.get(entries.size() - 1).test();
            results.add(Entry.failed(last, "the JVM ended at or after this test"));
        }
        return results;
    }

    private List<Entry> runClasses() throws InterruptedException, ExecutionException {
        if (!driver.isCpu()) {
            // A kernel that strays on a GPU can take the card down, with whatever else runs on it.
            options.tagExpressions.add("!faulty");
        }
        List<TestClass> classes = TestClass.chosenBy(options);
        ExecutorService jobs = Executors.newFixedThreadPool(options.jobs, job -> {
            Thread thread = new Thread(job);
            thread.setDaemon(true);
            return thread;
        });
        List<Future<List<Entry>>> runs = new ArrayList<>();
        classes.forEach(type -> runs.add(jobs.submit(() -> runClass(type))));
        List<Entry> results = new ArrayList<>();
        for (Future<List<Entry>> run : runs) {
            results.addAll(run.get());
        }
        return results;
    }

    private List<Entry> runClass(TestClass type) throws IOException, InterruptedException {
        Instant start = Instant.now();
        List<Entry> results =
                new ClassRun(type, options).run().stream().map(this::judge).toList();
        long seconds = Duration.between(start, Instant.now()).toSeconds();

        StringBuilder text = new StringBuilder("%4d s  %s: %s\n".formatted(seconds, type.name(), totals(results)));
        for (Entry failure : only(Kind.FAILED, results)) {
            text.append(shortened(describe(failure)).indent(8));
        }
        System.out.print(text);
        return results;
    }

    /** A skip that nobody expected is a failure. */
    private Entry judge(Entry result) {
        if (result.kind() == Kind.SKIPPED && skips.driverHasList() && !options.updatesSkips && !skips.expects(result)) {
            return Entry.failed(
                    result.test(),
                    "was skipped, which " + skips.file() + " does not expect: " + driver.generalise(result.detail()));
        }
        return result;
    }

    private boolean report(List<Entry> results) throws IOException {
        List<Entry> failures = only(Kind.FAILED, results);
        List<Entry> skipped = only(Kind.SKIPPED, results);
        Path logs = options.logs;
        Files.write(
                logs.resolve("failures.txt"),
                failures.stream().map(Suite::describe).toList());
        Files.write(
                logs.resolve("skipped.tsv"),
                skipped.stream().map(skips::line).sorted().toList());
        Files.writeString(logs.resolve("totals.txt"), totals(results) + "\n");

        if (!skips.driverHasList()) {
            skipped.forEach(skip -> System.out.println("SKIPPED " + skips.line(skip)));
            System.out.println("Skips were not checked: there is no " + skips.file());
        }
        for (Entry failure : failures) {
            String gist = failure.detail().lines().limit(2).map(String::strip).collect(joining(" "));
            System.out.println(shortened("FAILED " + failure.test() + ": " + gist));
        }
        System.out.println("The logs are in " + logs);
        System.out.println(totals(results));
        return failures.isEmpty();
    }

    private static String describe(Entry failure) {
        return failure.test() + " " + failure.detail();
    }

    private static String shortened(String text) {
        return text.lines()
                .limit(PRINTED_LINES)
                .map(line -> line.substring(0, Math.min(line.length(), PRINTED_COLUMNS)))
                .collect(joining("\n"));
    }

    private static List<Entry> only(Kind kind, List<Entry> results) {
        return results.stream().filter(result -> result.kind() == kind).toList();
    }

    private static String totals(List<Entry> results) {
        return "%d passed, %d failed, %d skipped"
                .formatted(
                        only(Kind.PASSED, results).size(),
                        only(Kind.FAILED, results).size(),
                        only(Kind.SKIPPED, results).size());
    }
}
