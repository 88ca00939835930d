package dev.ochre.testing.suite;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The suite's command line. */
final class Options {
    static final String USAGE = """
        usage: [OPTIONS] [NAME...]

          NAME                a package, a class or CLASS#METHOD; leading packages may be left out, and * is any text
          --tags EXPRESSION   only tests whose JUnit tags match
          --without TAG       no tests with this tag
          --quick             no long tests, and no optimising compiler, which costs each JVM over a second
          --jobs N            how many classes run at once; by default, one for each core
          --limit SECONDS     the time for one test; a class is not started again after twice that
          --logs FOLDER       where the logs go
          --check-jni         run under -Xcheck:jni, and fail on any warning
          --checked           run with -Dochre.check=true
          --driver NAME       fail unless this is the driver that answers
          --skips FOLDER      the lists of expected skips, instead of tests/skips
          --require-skips     fail if the driver has no list
          --update-skips      rewrite the driver's list from this run
          --journal FILE      run nothing, and judge the run that wrote this journal
        """;

    final List<String> names = new ArrayList<>();
    final List<String> tagExpressions = new ArrayList<>();
    int jobs = Runtime.getRuntime().availableProcessors();
    Duration limit = Duration.ofMinutes(5);
    Path logs = Path.of("build", "test-results", "default");
    Path skips = Path.of("tests", "skips");
    boolean isQuick;
    boolean checksJni;
    boolean checksKernels;
    boolean requiresSkips;
    boolean updatesSkips;
    String driver;
    Path journal;

    Options(List<String> arguments) {
        Deque<String> rest = new ArrayDeque<>(arguments);
        while (!rest.isEmpty()) {
            String argument = rest.pop();
            switch (argument) {
                case "--tags" -> tagExpressions.add(value(argument, rest));
                case "--without" -> tagExpressions.add("!" + value(argument, rest));
                case "--quick" -> {
                    isQuick = true;
                    tagExpressions.add("!long");
                }
                case "--jobs" -> jobs = number(argument, rest);
                case "--limit" -> limit = Duration.ofSeconds(number(argument, rest));
                case "--logs" -> logs = Path.of(value(argument, rest));
                case "--check-jni" -> checksJni = true;
                case "--checked" -> checksKernels = true;
                case "--driver" -> driver = value(argument, rest);
                case "--skips" -> skips = Path.of(value(argument, rest));
                case "--require-skips" -> requiresSkips = true;
                case "--update-skips" -> updatesSkips = true;
                case "--journal" -> journal = Path.of(value(argument, rest));
                default -> {
                    if (argument.startsWith("-")) {
                        throw new CannotRun("there is no option " + argument + "\n" + USAGE);
                    }
                    names.add(argument);
                }
            }
        }
    }

    private static String value(String option, Deque<String> rest) {
        if (rest.isEmpty()) {
            throw new CannotRun(option + " needs a value");
        }
        return rest.pop();
    }

    private static int number(String option, Deque<String> rest) {
        String text = value(option, rest);
        if (!text.matches("[1-9]\\d{0,8}")) {
            throw new CannotRun(option + " needs a positive number, not \"" + text + "\"");
        }
        return Integer.parseInt(text);
    }
}
