package dev.ochre.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class DoctorCommandTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    @TempDir
    Path folder;

    private static String verdictOnBroken(Fork fork) {
        Fork.Result result = fork.run("doctor");

        assertThat(result.exitCode()).as(result.output()).isEqualTo(1);
        assertThat(result.stdout()).contains("OpenCL does not work here.");
        assertThat(result.stderr()).doesNotContain("\tat ");
        return result.stdout();
    }

    private Fork withVendorsFolder() {
        return Fork.of(Main.class).environment("OCL_ICD_VENDORS", folder);
    }

    @Test
    void workingDeviceRunsAKernel() {
        assertThat(Fork.of(Main.class).run("doctor").succeeded().stdout())
                .containsPattern("ok +device 0 \\(.*\\) runs a kernel")
                .contains("OpenCL works on ");
    }

    @Test
    void selectionThatFitsNothingIsExplained() {
        assertThat(verdictOnBroken(Fork.of(Main.class).environment("OCHRE_DEVICE", "abacus")))
                .contains("no device fits OCHRE_DEVICE=\"abacus\"", "Change OCHRE_DEVICE");
    }

    @Test
    void libraryThatCannotBeUnpackedIsExplained() throws IOException {
        Path notAFolder = Files.createFile(folder.resolve("file"));

        assertThat(verdictOnBroken(Fork.of(Main.class).property("ochre.tmpdir", notAFolder)))
                .contains("Ochre's native library does not load", notAFolder.toString(), "-Dochre.tmpdir");
    }

    @Test
    void missingLoaderIsExplained() {
        assertThat(verdictOnBroken(Fork.of(Main.class).property("ochre.opencl.library", folder.resolve("gone.so"))))
                .contains("there is no OpenCL loader", "gone.so");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void missingIcdFileIsExplained() {
        assertThat(verdictOnBroken(withVendorsFolder()))
                .contains("there is no .icd file in " + folder, "OCL_ICD_VENDORS", "pocl-opencl-icd");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void driverThatDoesNotLoadGetsTheLinkersReason() throws IOException {
        Path driver = Files.writeString(folder.resolve("libbroken.so"), "not a library ".repeat(100));
        Files.writeString(folder.resolve("broken.icd"), driver + "\n");
        Files.writeString(folder.resolve("windows.icd"), "libdriver.so\r\n");

        assertThat(verdictOnBroken(withVendorsFolder()))
                .containsPattern("broken.icd names .*libbroken.so, which does not load: .*invalid ELF header")
                .contains("windows.icd does not hold just the name of a library");
    }

    @Test
    void platformWithoutADeviceIsExplained() {
        device.assume(device.driver().contains("PoCL"), "PoCL's switch for hiding devices");

        assertThat(verdictOnBroken(Fork.of(Main.class).environment("POCL_DEVICES", "none")))
                .contains("platform \"Portable Computing Language\" has no device");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void missingPlatformPointsToTheDoctor() {
        Fork.Result result = withVendorsFolder().run("devices", "--json");

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.stdout()).isEqualToIgnoringNewLines("{\"platforms\": []}");
        assertThat(result.stderr()).contains("there is no OpenCL device", "ochre.jar doctor");
    }
}
