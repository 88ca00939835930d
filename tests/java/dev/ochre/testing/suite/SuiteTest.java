package dev.ochre.testing.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.testing.Await;
import dev.ochre.testing.Fork;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class SuiteTest {
    private static final String SAMPLES = "dev.ochre.testing.suite.samples.Samples$";

    @TempDir
    Path folder;

    private Fork.Result suite(String... arguments) {
        List<String> all = new ArrayList<>(List.of("--logs", folder.toString(), "--skips", folder + "/skips"));
        all.addAll(List.of(arguments));
        return Fork.of(Suite.class).run(all.toArray(String[]::new));
    }

    private static void assertEnds(Fork.Result run, int exitCode, String totals) {
        assertThat(run.stdout().strip()).endsWith("\n" + totals);
        assertThat(run.exitCode()).isEqualTo(exitCode);
    }

    @Test
    void aTestThatEndsItsJvmFailsAndTheOthersRun() {
        Fork.Result run = suite("--without", "faulty", SAMPLES + "Ending");

        assertEnds(run, 1, "2 passed, 2 failed, 0 skipped");
        assertThat(run.stdout())
                .contains("Ending#crashes: ended its JVM", "Native frames")
                .contains("Ending#exitsAsIfAllWereWell: ended its JVM, with exit code 0");
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "It reads /proc")
    void aHungTestShowsItsStacksAndLosesItsProcesses() throws IOException {
        Fork.Result run = suite("--limit", "8", SAMPLES + "Hanging");

        assertEnds(run, 1, "0 passed, 1 failed, 0 skipped");
        assertThat(run.stdout()).contains("Hanging#waitsForItsFork: hung", "Hanging.waitsForItsFork(", "Hanging.main(");
        String pid = Files.readString(folder.resolve(SAMPLES + "Hanging/pid"));
        // This link goes with the process, whereas its ID lasts until somebody reaps it.
        Await.until("the fork has ended", () -> !Files.exists(Path.of("/proc", pid, "exe")));
    }

    @Test
    void skipsOfEveryKindFailUnlessListedWithTheirReason() throws IOException {
        assertEnds(suite("--update-skips", SAMPLES + "Skipping*"), 0, "1 passed, 0 failed, 5 skipped");
        Path list = folder.resolve("skips").resolve(Driver.ask().name() + ".tsv");
        String listed = Files.readString(list);
        assertThat(listed.replace(SAMPLES, "").lines().skip(1))
                .containsExactly(
                        "Skipping#assumes\tassumed",
                        "Skipping#cases second\tdynamic",
                        "Skipping#isDisabled\tdisabled",
                        "SkippingAll#one\tno set-up",
                        "SkippingAll#two\tno set-up");

        Files.writeString(list, listed.replace("\t", "\tnot ").replace("two\tnot ", "two\t"));
        assertEnds(suite(SAMPLES + "Skipping*"), 1, "1 passed, 4 failed, 1 skipped");
    }

    @Test
    void withoutAListSkipsArePrintedUnlessOneIsRequired() {
        Fork.Result run = suite(SAMPLES + "Skipping#assumes");

        assertEnds(run, 0, "0 passed, 0 failed, 1 skipped");
        assertThat(run.stdout()).contains("Skipping#assumes\tassumed");
        assertThat(suite("--require-skips", SAMPLES + "Skipping").exitCode()).isEqualTo(2);
    }

    @Test
    void aPartialRunKeepsTheLinesOfOtherTestsThatStillExist() throws IOException {
        Path list = Files.write(
                folder.resolve("oclgrind.tsv"),
                List.of(
                        SAMPLES + "Skipping#assumes\tkept",
                        SAMPLES + "Skipping#cases first\tpasses now",
                        SAMPLES + "Skipping#renamed\tgone"));

        new ExpectedSkips(folder, new Driver("Oclgrind OpenCL 1.2", "Simulator", /* isCpu= */ true))
                .update(List.of(new Entry(Entry.Kind.PASSED, SAMPLES + "Skipping#cases first", "")));

        assertThat(Files.readAllLines(list).stream().skip(1)).containsExactly(SAMPLES + "Skipping#assumes\tkept");
    }

    @Test
    void aNameThatMatchesNothingIsRefused() {
        Fork.Result run = suite("NoSuchTest");

        assertThat(run.exitCode()).isEqualTo(2);
        assertThat(run.stderr()).contains("no test with the chosen tags is called NoSuchTest");
    }
}
