package org.jocl.safety;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.testing.Fork;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Runs cases in another JVM, and goes on in a new one after a case that crashes or hangs. */
final class Sweep {
    private static final int SHOWN_OUTPUT = 1500;

    enum Library {
        OCHRE,
        JOCL
    }

    enum Verdict {
        ACCEPTED,
        REFUSED,
        /** The device lacks the capability that the detail names. */
        SKIPPED,
        NOT_SET_UP,
        /** Accepted though certainly wrong, answered with a stray exception, or followed by damage. */
        HARMFUL,
        CRASHED,
        HUNG
    }

    record Result(Case of, Verdict verdict, String detail) {
        @Override
        public String toString() {
            return of + " -> " + verdict + " " + detail;
        }
    }

    private Sweep() {}

    /** Gives a result for each case, in order. The folder takes the files that the two JVMs exchange. */
    static List<Result> run(Library library, List<Case> cases, Path folder) throws IOException {
        List<Result> results = new ArrayList<>();
        while (results.size() < cases.size()) {
            results.addAll(runUntilTrouble(library, cases.subList(results.size(), cases.size()), folder));
        }
        return results;
    }

    /** The names in {@link Case#functions} that JOCL has too. */
    static Set<String> functionsOfJocl() {
        return Set.copyOf(fork(Library.JOCL).run().succeeded().stdout().lines().toList());
    }

    private static List<Result> runUntilTrouble(Library library, List<Case> cases, Path folder) throws IOException {
        Path plan = Files.write(
                folder.resolve("plan"), cases.stream().map(Case::toLine).toList());
        Path report = Files.write(folder.resolve("report"), new byte[0]);
        Fork.Result ended = fork(library).run(library.name(), plan.toString(), report.toString());
        assertThat(ended.stdout()).as("%s starts: %s", library, ended.stderr()).contains(SweepProcess.READY);

        List<Result> results = new ArrayList<>();
        for (String line : Files.readAllLines(report)) {
            String[] fields = line.split("\t", 2);
            results.add(new Result(cases.get(results.size()), Verdict.valueOf(fields[0]), fields[1]));
        }
        if (ended.exitCode() != 0) {
            if (results.size() == cases.size()) {
                // The process did not survive its exit.
                results.remove(results.size() - 1);
            }
            Verdict verdict = ended.exitCode() == SweepProcess.HUNG ? Verdict.HUNG : Verdict.CRASHED;
            String output = ended.stderr() + ended.stdout();
            String lastWords = output.substring(Math.max(0, output.length() - SHOWN_OUTPUT));
            results.add(new Result(cases.get(results.size()), verdict, lastWords));
        }
        return results;
    }

    private static Fork fork(Library library) {
        Fork fork =
                Fork.of(SweepProcess.class).option("-XX:-CreateCoredumpOnCrash").timeout(Duration.ofMinutes(20));
        if (library == Library.OCHRE) {
            return fork;
        }
        // Ochre's jar stays behind JOCL's, for the newer handle classes that the fixtures mention.
        String classPath =
                System.getProperty("ochre.test.jocl") + File.pathSeparator + System.getProperty("java.class.path");
        return fork.classPath(classPath).option("-XX:-CheckJNICalls").option("-XX:+SuppressFatalErrorMessage");
    }
}
