package org.jocl.safety;

import static dev.ochre.testing.Checks.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class HeaderProgramTest {
    private static final String KERNEL = "kernel void k(global int* out) { *out = 1; }\n";
    private static final String NAMESAKE = "kernel void k(long out) {}\n";

    @RegisterExtension
    final TestDevice device = new TestDevice();

    @Test
    void aFileOfTheSameNameGivesNoSignatureAndNothingIsLeftBehind(@TempDir Path work, @TempDir Path temporary)
            throws IOException {
        device.skipOnDefect("Oclgrind", "it prefers a file to the header program of the same name");
        Files.writeString(work.resolve("k.h"), NAMESAKE);

        Fork.of(NumberForABuffer.class)
                .directory(work)
                .environment("TMPDIR", temporary)
                .run("k.h", "")
                .succeeded();

        assertThat(temporary).isDirectoryNotContaining("glob:**/ochre-headers-*");
    }

    @Test
    void aFileInTheTemporaryFolderGivesNoSignature(@TempDir Path work, @TempDir Path temporary) throws IOException {
        Path project = work.resolve("project");
        Files.createDirectories(project.resolve("include/inner"));
        Files.writeString(project.resolve("include/up.h"), KERNEL);
        Files.writeString(temporary.resolve("up.h"), NAMESAKE);

        Fork.of(NumberForABuffer.class)
                .directory(project)
                .environment("TMPDIR", temporary)
                .run("../up.h", "-I include/inner")
                .succeeded();
    }

    /** Takes the file to include, and the options. */
    static final class NumberForABuffer {
        public static void main(String[] arguments) {
            try (TestDevice device = TestDevice.open()) {
                cl_program[] header = {device.source(KERNEL)};
                cl_program[] unit = {device.source("#include \"" + arguments[0] + "\"\n")};
                clCompileProgram(unit[0], 0, null, arguments[1], 1, header, new String[] {"k.h"}, null, null);
                cl_program linked = device.own(clLinkProgram(device.context(), 0, null, "", 1, unit, null, null, null));
                cl_kernel kernel = device.own(clCreateKernel(linked, "k", null));

                assertFails(CL_INVALID_MEM_OBJECT, () -> clSetKernelArg(kernel, 0, 8, Pointer.to(new long[] {0x1234})));
            }
        }
    }
}
