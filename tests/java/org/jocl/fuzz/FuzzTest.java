package org.jocl.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.ochre.testing.TestDevice;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FuzzTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    @ParameterizedTest(name = "from seed {0}")
    @ValueSource(longs = {0, 20})
    void randomCallsAgreeWithTheModelPlainAndStaged(long seed) {
        Batch.Outcome outcome = runQuietly(new Batch(Kind.SEQUENTIAL, seed, seed + 2));

        assertThat(outcome.calls()).isGreaterThanOrEqualTo(2L * Episode.CALLS);
        assertThat(outcome.refused()).isBetween(outcome.calls() / 10, outcome.calls() / 2);
    }

    @ParameterizedTest(name = "from seed {0}")
    @ValueSource(longs = {0, 100})
    void concurrentProgramsAgreeWithTheModelPlainAndStaged(long seed) {
        device.skipOnDefect("Oclgrind", "it is not thread-safe");

        Batch.Outcome outcome = runQuietly(new Batch(Kind.CONCURRENT, seed, seed + 8));

        assertThat(outcome.calls()).isGreaterThan(2000);
    }

    @ParameterizedTest
    @CsvSource({
        "--fast, there is no option --fast",
        "--jobs 0, --jobs does not take",
        "--seed, --seed does not take",
        "--without typos, there is no shape",
        "--jar missing.jar, there is no file missing.jar",
        "--jocl --kind sequential, --jocl goes with neither"
    })
    void mistakenOptionsAreNamed(String commandLine, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Options(commandLine.split(" ")))
                .withMessageStartingWith(message);
    }

    private static Batch.Outcome runQuietly(Batch batch) {
        Batch.Outcome outcome = batch.run(new Options(), Integer.MAX_VALUE);
        assertThat(outcome.exitCode()).withFailMessage(outcome::output).isZero();
        assertThat(outcome.lastSeed()).isEqualTo(batch.end() - 1);
        return outcome;
    }
}
