package org.jocl.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FuzzTest {
    @ParameterizedTest(name = "from seed {0}")
    @ValueSource(longs = {0, 20})
    void randomCallsAgreeWithTheModelPlainAndStaged(long seed) {
        Fuzz.Tally tally = Fuzz.run(seed, 2);

        assertThat(tally.calls()).isGreaterThanOrEqualTo(2L * Episode.CALLS);
        assertThat(tally.refused()).isBetween(tally.calls() / 10, tally.calls() / 2);
    }
}
