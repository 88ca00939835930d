package dev.ochre.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.testing.Fork;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Help, bad arguments and {@code explain}, none of which may need the native library. */
class MainTest {
    private static Fork.Result run(String... arguments) {
        return Fork.of(Main.class).property("ochre.library", "no-such-library").run(arguments);
    }

    @Test
    void helpListsEveryCommand() {
        assertThat(run("--help").succeeded().stdout())
                .contains("devices [--json]", "explain CODE|NAME", "build FILE", "doctor");
    }

    @Test
    void eachCommandHasItsOwnHelp() {
        assertThat(run("build", "--help").succeeded().stdout())
                .startsWith("usage: java -jar ochre.jar build FILE")
                .doesNotContain("doctor");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        ''                   | no command given
        frobnicate           | there is no command "frobnicate"
        devices --xml        | unexpected argument "--xml"
        doctor now           | unexpected argument "now"
        explain              | no status given
        explain 99999999999  | neither a 32-bit code nor the name
        explain work_group   | similar: CL_INVALID_WORK_GROUP_SIZE
        build -DN=1          | name the kernel file
        build k.cl --device  | --device needs an index
        """)
    void badArgumentsGetAUsageLineAndExit2(String words, String problem) {
        Fork.Result result = run(words.isEmpty() ? new String[0] : words.split(" "));

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.stdout()).isEmpty();
        assertThat(result.stderr()).contains(problem, "usage: java -jar ochre.jar ");
    }

    @Test
    void codeIsExplained() {
        assertThat(run("explain", "-54").succeeded().stdout())
                .startsWith("CL_INVALID_WORK_GROUP_SIZE (-54)")
                .contains("does not divide the global size", "OpenCL 1.0", "clEnqueueNDRangeKernel")
                .contains("dev.ochre.error.InvalidWorkGroupSizeException");
    }

    @Test
    void aliasIsExplainedUnderTheMainName() {
        assertThat(run("explain", "invalid_gl_context_apple").succeeded().stdout())
                .startsWith("CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR (-1000)")
                .contains("CL_INVALID_GL_CONTEXT_APPLE", "cl_khr_gl_sharing");
    }

    @Test
    void codeWithoutItsSignIsUnknownButPointsTheWay() {
        assertThat(run("explain", "54").succeeded().stdout())
                .contains("not in the OpenCL registry", "CL_INVALID_WORK_GROUP_SIZE (-54)");
    }

    @Test
    void commandThatNeedsTheLibraryPointsToTheDoctor() {
        Fork.Result result = run("devices");

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.stderr())
                .contains("no-such-library", "ochre.jar doctor")
                .doesNotContain("\tat ");
    }
}
