package org.jocl.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LargeTransferTest {
    private static final List<String> ALONE = List.of(
            "oddSizesAndOffsetsArriveAndNothingElseChanges",
            "floatArraysMayBeCutInsideAnElement",
            "aCopiedBufferHasItsContentsAndFlags",
            "rectanglesAndImagesKeepTheirGaps",
            "packedRowsReachAPartOfABufferOrAnImage",
            "anEventIsOfOneProfiledCommand",
            "anEventIsOfTheCommandThatWasAskedFor",
            "aWriteSeesWhatAnEarlierReadPutInItsSource");
    private static final List<String> WITH_THREADS = List.of(
            "pendingSourcesLiveExactlyAsLongAsTheirCommands",
            "aReadWaitsForItsList",
            "anotherThreadsCommandsNeverFallInsideATransfer",
            "aFailedWaitListFailsTheRead");

    @RegisterExtension
    final TestDevice device = new TestDevice();

    private static void assertPass(List<String> checks, boolean isForced, long budget) {
        Fork fork = Checklist.fork(TransferChecks.class)
                .property(Checklist.SHARES_CONTEXT, true)
                .property("ochre.staging.force", isForced)
                .property("ochre.staging.bytes", budget);
        Checklist.assertPass(fork, checks.toArray(String[]::new));
    }

    @ParameterizedTest(name = "forced: {0}, {1} bytes of staging memory")
    @CsvSource({"false, 67108864", "true, 67108864", "true, 300001", "true, 0"})
    void transfersArriveWhole(boolean isForced, long budget) {
        assertPass(ALONE, isForced, budget);
    }

    @ParameterizedTest(name = "forced: {0}")
    @CsvSource({"false", "true"})
    void transfersKeepTheirPlaceInTheQueue(boolean isForced) {
        device.skipOnDefect("Oclgrind", "it is not thread-safe");
        assertPass(WITH_THREADS, isForced, 64 << 20);
    }

    @Test
    void aBudgetThatIsNoNumberIsNamed() {
        Fork.Result result = Checklist.fork(TransferChecks.class)
                .property("ochre.staging.bytes", "64M")
                .run();
        assertThat(result.exitCode()).isNotZero();
        assertThat(result.output()).contains("ochre.staging.bytes must be a number of bytes, or 0, not \"64M\"");
    }
}
