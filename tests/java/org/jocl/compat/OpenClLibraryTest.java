package org.jocl.compat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.jocl.CL.*;

import dev.ochre.testing.FakeDriver;
import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.lang.reflect.Method;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OpenClLibraryTest {
    public static final class FirstCall {
        public static void main(String[] arguments) {
            for (int attempt = 0; attempt < 2; attempt++) {
                System.out.println(catchThrowable(() -> clGetPlatformIDs(0, null, new int[1])));
            }
        }
    }

    @Test
    void missingLibrarySaysWhatWasTriedAndWhatToInstall(@TempDir Path folder) {
        Path missing = folder.resolve("libOpenCL.so");

        String output = Fork.of(FirstCall.class)
                .property("ochre.opencl.library", missing)
                .run()
                .succeeded()
                .stdout();

        assertThat(output)
                .startsWith("java.lang.UnsatisfiedLinkError")
                .contains(missing.toString())
                .containsIgnoringCase("install");
    }

    public static final class NewerFunction {
        public static void main(String[] arguments) {
            try (TestDevice device = TestDevice.open()) {
                for (boolean exceptions : new boolean[] {true, false}) {
                    setExceptionsEnabled(exceptions);
                    assertThatThrownBy(() -> clCreatePipe(device.context(), 0, 4, 4, null, null))
                            .isInstanceOf(UnsupportedOperationException.class)
                            .hasMessage("The function clCreatePipe is not supported");
                }
                System.out.print(device.readInts(device.buffer(new int[] {7}), 1)[0]);
            }
        }
    }

    @Test
    void functionThatTheLibraryLacksIsUnsupportedAndTheRestWork() {
        assertThat(FakeDriver.forkWithOpenCl12(NewerFunction.class)
                        .run()
                        .succeeded()
                        .stdout())
                .isEqualTo("7");
    }

    @Test
    void panicBecomesAnExceptionEveryTime() throws ReflectiveOperationException {
        Method panic = Class.forName("dev.ochre.internal.Native").getDeclaredMethod("panicForTest");
        panic.setAccessible(true);

        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(() -> panic.invoke(null)).hasCauseInstanceOf(IllegalStateException.class);
        }
        assertThat(clGetPlatformIDs(0, null, new int[1])).isZero();
    }
}
