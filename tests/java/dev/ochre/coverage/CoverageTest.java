package dev.ochre.coverage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.coverage.Coverage.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CoverageTest {
    @Test
    void onlySuccessesOfPassingTestsAreRecorded() {
        Run run = Run.ofLog(
                "driver",
                Stream.of(
                        TracedRun.DRIVER + "Some GPU; driver 1",
                        "ochre: clFlush -> CL_SUCCESS",
                        TracedRun.NOT_PASSED,
                        "ochre: clFinish -> CL_SUCCESS",
                        "ochre: clCloneKernel -> CL_INVALID_KERNEL",
                        "what a kernel printed",
                        TracedRun.PASSED,
                        "ochre: clRetainEvent -> CL_SUCCESS"));

        assertThat(run.row()).isEqualTo("driver\tSome GPU; driver 1\tclFinish");
        assertThat(Run.parse(run.row())).isEqualTo(run);
    }

    @Test
    void thePageIsCurrent() throws IOException {
        assertThat(Files.readAllLines(Coverage.PAGE))
                .as("docs/coverage.md, which ./dev gradle coverage writes again")
                .isEqualTo(Coverage.page(Coverage.read()));
    }
}
