package org.jocl.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.jocl.CL.*;

import dev.ochre.error.BuildProgramFailureException;
import dev.ochre.error.CompileProgramFailureException;
import dev.ochre.error.Diagnostic;
import dev.ochre.error.InvalidKernelNameException;
import dev.ochre.error.LinkProgramFailureException;
import dev.ochre.error.ProgramFailureException;
import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import jcuda.jnpp.NppException;
import jcuda.jnpp.NppStatus;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The ways in which a failure reaches a program: the last failure, build logs and log levels. */
class ReportingTest {
    private static final String KERNEL = "kernel void scale() {}";
    private static final String BROKEN = "kernel void k(global int* a) {\n  a[0] = missing;\n}\n";

    @RegisterExtension
    final TestDevice device = new TestDevice();

    private static void build(cl_program program) {
        clBuildProgram(program, 0, null, null, null, null);
    }

    @Test
    void lastFailureIsWhatWouldHaveBeenThrown() {
        cl_program program = device.program(KERNEL);
        Throwable thrown = catchThrowable(() -> clCreateKernel(program, "scael", null));
        setExceptionsEnabled(false);
        clFinish(null);

        assertThat(clCreateKernel(program, "scael", null)).isNull();
        clFinish(device.queue());

        assertThat(getLastFailure())
                .isInstanceOf(InvalidKernelNameException.class)
                .hasMessage(thrown.getMessage());
        assertThat(getLastFailure().getFunction()).isEqualTo("clCreateKernel");
    }

    @Test
    void lastFailureBelongsToItsThread() {
        setExceptionsEnabled(false);
        clFinish(null);

        assertThat(CompletableFuture.supplyAsync(CL::getLastFailure, task -> new Thread(task).start())
                        .join())
                .isNull();
        assertThat(getLastFailure().getStatus()).isEqualTo(CL_INVALID_COMMAND_QUEUE);
    }

    @Test
    void diagnosisWaitsUntilAskedAndDoesNotGuessAboutAReleasedObject() {
        cl_program program = device.program(KERNEL);
        setExceptionsEnabled(false);
        clCreateKernel(program, "scael", null);
        clReleaseProgram(program);

        assertThat(getLastFailure())
                .hasMessage("CL_INVALID_KERNEL_NAME in clCreateKernel: the program has no kernel of that name");
    }

    @Test
    void logOfTheLastFailureOutlivesItsProgram() {
        cl_program program = device.source(BROKEN);
        setExceptionsEnabled(false);
        build(program);
        clReleaseProgram(program);

        assertErrorAtLine2((ProgramFailureException) getLastFailure());
    }

    @Test
    void failedBuildHasItsLogAndDiagnostics() {
        assertErrorAtLine2(
                catchThrowableOfType(BuildProgramFailureException.class, () -> build(device.source(BROKEN))));
    }

    @Test
    void failedCompileHasItsLogAndDiagnostics() {
        device.skipOnDefect("Oclgrind", "reports a failed compile as a failed build");

        assertErrorAtLine2(catchThrowableOfType(
                CompileProgramFailureException.class,
                () -> clCompileProgram(device.source(BROKEN), 0, null, null, 0, null, null, null, null)));
    }

    @Test
    void failedLinkIsTyped() {
        device.skipOnDefect("Oclgrind", "links programs with missing functions");
        cl_program[] inputs = {device.source("void absent(void); kernel void k() { absent(); }")};
        clCompileProgram(inputs[0], 0, null, null, 0, null, null, null, null);

        assertThatExceptionOfType(LinkProgramFailureException.class)
                .isThrownBy(() -> clLinkProgram(device.context(), 0, null, null, 1, inputs, null, null, null))
                .returns("clLinkProgram", CLException::getFunction);
    }

    private void assertErrorAtLine2(ProgramFailureException failure) {
        assertThat(failure.getLogs()).singleElement().satisfies(log -> {
            assertThat(log.deviceName()).isEqualTo(device.text(CL_DEVICE_NAME));
            assertThat(failure).hasMessageContaining(log.text());
        });
        assertThat(failure.getDiagnostics().get(0))
                .returns(Diagnostic.SOURCE, Diagnostic::file)
                .returns(Diagnostic.Severity.ERROR, Diagnostic::severity)
                .returns(2, Diagnostic::line)
                .returns(10, Diagnostic::column);
        assertThat(failure.getDiagnostics().get(0).text()).contains("missing");
    }

    @Test
    void messageHoldsAtMost64KiBOfALog() {
        cl_program program = device.source(("#warning " + "€".repeat(300) + "\n").repeat(150) + "#error last\n");

        BuildProgramFailureException failure =
                catchThrowableOfType(BuildProgramFailureException.class, () -> build(program));

        String log = failure.getLogs().get(0).text();
        assertThat(log.getBytes(StandardCharsets.UTF_8).length).isGreaterThan(128 << 10);
        assertThat(failure.getDiagnostics()).extracting(Diagnostic::text).contains("last");
        assertThat(failure.getMessage().getBytes(StandardCharsets.UTF_8).length).isBetween(63 << 10, (64 << 10) + 200);
        assertThat(failure.getMessage()).doesNotContain("\uFFFD").contains("more bytes; getLogs() has the whole log");
    }

    @Test
    void nppStatusObeysTheSameSwitch() {
        assertThatThrownBy(() -> NppStatus.check(NppStatus.NPP_ERROR)).isInstanceOf(NppException.class);
        setExceptionsEnabled(false);
        assertThat(NppStatus.check(NppStatus.NPP_ERROR)).isEqualTo(-2);
    }

    @Test
    void debugLogsFailuresAndTraceLogsEveryCall() {
        String failure = "ochre: clFinish -> CL_INVALID_COMMAND_QUEUE in clFinish: command_queue is null or a blank"
                + " cl_command_queue";

        assertThat(Fork.of(Logging.class).run().succeeded().stdout().lines())
                .containsExactly(
                        "LOG_QUIET",
                        "LOG_ERROR",
                        "LOG_WARNING",
                        "LOG_INFO",
                        "LOG_DEBUG",
                        failure,
                        "LOG_TRACE",
                        "ochre: clGetPlatformIDs -> CL_SUCCESS",
                        failure,
                        "LOG_DEBUGTRACE",
                        "ochre: clGetPlatformIDs -> CL_SUCCESS",
                        failure);
    }

    static final class Logging {
        private Logging() {}

        public static void main(String[] args) {
            for (LogLevel level : LogLevel.values()) {
                System.out.println(level);
                setLogLevel(level);
                clGetPlatformIDs(0, null, new int[1]);
                clFinish(null);
            }
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void missingPlatformPointsToTheDoctor(@TempDir Path noDrivers) {
        assertThat(Fork.of(Search.class)
                        .environment("OCL_ICD_VENDORS", noDrivers)
                        .run()
                        .succeeded()
                        .stdout())
                .startsWith(
                        "dev.ochre.error.PlatformNotFoundKhrException: CL_PLATFORM_NOT_FOUND_KHR in clGetPlatformIDs")
                .contains("java -jar ochre.jar doctor");
    }

    static final class Search {
        private Search() {}

        public static void main(String[] args) {
            clGetPlatformIDs(0, null, new int[1]);
            System.out.println(getLastFailure());
        }
    }
}
