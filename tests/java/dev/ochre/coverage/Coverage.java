package dev.ochre.coverage;

import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jocl.CL;

/**
 * Records which functions succeed on the first device, under the name that the first argument gives, and writes the
 * page from all records. Further arguments replace the packages and test classes that run. With no argument it only writes the
 * page. It runs in the project's folder.
 */
public final class Coverage {
    static final Path RECORDS = Path.of("data", "coverage.tsv");
    static final Path PAGE = Path.of("docs", "coverage.md");

    private static final List<String> TESTS =
            List.of("org.jocl.compat", "org.jocl.modern", "org.jocl.safety.WrongResultsTest");
    private static final Pattern SUCCESS = Pattern.compile("ochre: (cl\\w+) -> CL_SUCCESS");
    private static final String HEADER = "name\tdevice\tfunctions";
    private static final String INTRODUCTION = """
        # Coverage

        Each OpenCL function of `org.jocl.CL`, and the real drivers on which it returned `CL_SUCCESS` in a test that passed.
        Refusals, calls in forked JVMs and calls to the fake driver do not count. An empty cell means that the driver
        lacks the function, or that no test got it to succeed there.

        This page is generated from `data/coverage.tsv`. `./dev coverage NAME [--driver DRIVER]` runs the
        functions' tests with every call logged, replaces the record called NAME, and writes the page again.
        """;

    private Coverage() {}

    /** What succeeded on one driver. */
    record Run(String name, String device, NavigableSet<String> functions) {
        static Run parse(String row) {
            String[] fields = row.split("\t", 3);
            return new Run(fields[0], fields[1], new TreeSet<>(List.of(fields[2].split(","))));
        }

        /** Reads what {@link TracedRun} prints. */
        static Run ofLog(String name, Stream<String> log) {
            String device = "";
            NavigableSet<String> functions = new TreeSet<>();
            Set<String> ofThisTest = new HashSet<>();
            for (String line : (Iterable<String>) log::iterator) {
                Matcher success = SUCCESS.matcher(line);
                if (success.matches()) {
                    ofThisTest.add(success.group(1));
                } else if (line.startsWith(TracedRun.DRIVER)) {
                    device = line.substring(TracedRun.DRIVER.length());
                } else if (line.equals(TracedRun.PASSED)) {
                    functions.addAll(ofThisTest);
                    ofThisTest.clear();
                } else if (line.equals(TracedRun.NOT_PASSED)) {
                    ofThisTest.clear();
                }
            }
            return new Run(name, device, functions);
        }

        String row() {
            return name + "\t" + device + "\t" + String.join(",", functions);
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Map<String, Run> runs = new TreeMap<>();
        read().forEach(run -> runs.put(run.name(), run));
        int status = 0;
        if (arguments.length > 0) {
            if (!arguments[0].matches("\\w[\\w.-]*")) {
                throw new IllegalArgumentException("A record's name has letters, digits, dots and dashes only");
            }
            Process child = start(arguments.length > 1 ? List.of(arguments).subList(1, arguments.length) : TESTS);
            Run run = Run.ofLog(
                    arguments[0], child.inputReader(StandardCharsets.UTF_8).lines());
            status = child.waitFor();
            // Status 1 is a test that failed. A run that crashed or never began must not replace a whole record.
            if (status > 1 || run.functions().isEmpty()) {
                throw new IllegalStateException("The tests ended with status " + status + "; nothing was recorded");
            }
            runs.put(run.name(), run);
            Files.write(
                    RECORDS,
                    Stream.concat(Stream.of(HEADER), runs.values().stream().map(Run::row))
                            .toList());
        }
        Files.write(PAGE, page(List.copyOf(runs.values())));
        System.exit(status);
    }

    private static Process start(List<String> tests) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Dochre.test.jar=" + System.getProperty("ochre.test.jar"),
                "-cp",
                System.getProperty("java.class.path"),
                TracedRun.class.getName()));
        command.addAll(tests);
        return new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    static List<Run> read() throws IOException {
        return Files.readAllLines(RECORDS).stream().skip(1).map(Run::parse).toList();
    }

    static List<String> page(List<Run> runs) {
        List<String> functions = Arrays.stream(CL.class.getMethods())
                .map(Method::getName)
                .filter(name -> name.matches("cl[A-Z].*"))
                // Ochre's own variant, which is logged as clCreateProgramWithSource.
                .filter(name -> !name.equals("clCreateProgramWithSourceBytes"))
                .distinct()
                .sorted()
                .toList();
        List<String> nowhere = functions.stream()
                .filter(function ->
                        runs.stream().noneMatch(run -> run.functions().contains(function)))
                .toList();

        List<String> page = new ArrayList<>(INTRODUCTION.lines().toList());
        page.addAll(List.of("", "| Record | Device | Functions, of " + functions.size() + " |", "|---|---|---|"));
        for (Run run : runs) {
            long count = functions.stream().filter(run.functions()::contains).count();
            page.add("| " + run.name() + " | " + run.device().replace("|", "\\|") + " | " + count + " |");
        }
        page.addAll(List.of("", "## Succeeded on no driver (" + nowhere.size() + ")", ""));
        nowhere.forEach(function -> page.add("- `" + function + "`"));
        page.addAll(List.of("", "## By function", "", row("Function", runs, Run::name)));
        page.add("|---|" + "---|".repeat(runs.size()));
        for (String function : functions) {
            page.add(row("`" + function + "`", runs, run -> run.functions().contains(function) ? "yes" : ""));
        }
        return page;
    }

    private static String row(String first, List<Run> runs, Function<Run, String> cell) {
        return Stream.concat(Stream.of(first), runs.stream().map(cell)).collect(Collectors.joining(" | ", "| ", " |"));
    }
}
