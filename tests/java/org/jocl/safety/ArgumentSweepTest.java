package org.jocl.safety;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jocl.safety.Sweep.Library;
import org.jocl.safety.Sweep.Result;
import org.jocl.safety.Sweep.Verdict;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Takes a valid call of every function, and gets each argument wrong in every way that its type allows. */
class ArgumentSweepTest {
    private static final Set<Verdict> SURVIVED = Set.of(Verdict.ACCEPTED, Verdict.REFUSED, Verdict.SKIPPED);
    /** OpenCL 1.2 has about this many functions that work without OpenGL, so every driver has them. */
    private static final int FUNCTIONS_OF_ANY_DRIVER = 70;

    private static List<Result> results;

    @BeforeAll
    static void sweep(@TempDir Path folder) throws IOException {
        results = Sweep.run(Library.OCHRE, Case.all(), folder);
    }

    @TestFactory
    Stream<DynamicTest> noSingleBadArgumentDoesHarm() {
        Map<String, List<Result>> byFunction =
                results.stream().collect(groupingBy(result -> result.of().function(), LinkedHashMap::new, toList()));
        return byFunction.entrySet().stream()
                .map(function -> dynamicTest(function.getKey(), () -> {
                    List<Result> cases = function.getValue();
                    assertNone(
                            "did harm, or could not be set up",
                            cases.stream().filter(result -> !SURVIVED.contains(result.verdict())));
                    if (cases.stream().allMatch(result -> result.verdict() == Verdict.SKIPPED)) {
                        abort(cases.get(0).detail());
                    }
                }));
    }

    @Test
    void validCallsWork() {
        assertThat(workingValidCalls(results)).isGreaterThanOrEqualTo(FUNCTIONS_OF_ANY_DRIVER);
    }

    @Test
    @Tag("long")
    void whatWorksOnJoclIsRefusedOnlyForAListedReason(@TempDir Path folder) throws IOException {
        RefusalTable table = RefusalTable.read();
        Set<String> joclFunctions = Sweep.functionsOfJocl();
        // The valid calls show that JOCL runs, and no row of the table can excuse refusing one.
        Map<Case, Result> onOchre = results.stream()
                .filter(result -> joclFunctions.contains(result.of().function()))
                .filter(result -> result.verdict() == Verdict.REFUSED || result.verdict() == Verdict.ACCEPTED)
                .filter(result ->
                        result.of().isValid() || (result.verdict() == Verdict.REFUSED && !table.explains(result)))
                .collect(Collectors.toMap(Result::of, result -> result, (first, second) -> first, LinkedHashMap::new));

        List<Result> onJocl = Sweep.run(Library.JOCL, List.copyOf(onOchre.keySet()), folder);

        assertThat(workingValidCalls(onJocl)).isGreaterThanOrEqualTo(FUNCTIONS_OF_ANY_DRIVER);
        assertNone(
                "could not be set up on JOCL",
                onJocl.stream().filter(result -> result.verdict() == Verdict.NOT_SET_UP));
        assertNone(
                "work on JOCL, and are refused for no reason in " + RefusalTable.FILE,
                onJocl.stream()
                        .filter(result -> result.verdict() == Verdict.ACCEPTED)
                        .map(result -> onOchre.get(result.of()))
                        .filter(result -> result.verdict() == Verdict.REFUSED));
    }

    private static long workingValidCalls(List<Result> all) {
        return all.stream()
                .filter(result -> result.of().isValid() && result.verdict() == Verdict.ACCEPTED)
                .count();
    }

    /** Lists them all, where AssertJ would abridge. */
    private static void assertNone(String complaint, Stream<Result> cases) {
        List<String> lines = cases.map(Result::toString).toList();
        if (!lines.isEmpty()) {
            throw new AssertionError(lines.size() + " cases " + complaint + ":\n" + String.join("\n", lines));
        }
    }
}
