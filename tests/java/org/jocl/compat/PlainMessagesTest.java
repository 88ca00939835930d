package org.jocl.compat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.jocl.CL.*;

import dev.ochre.error.InvalidKernelNameException;
import dev.ochre.testing.FakeDriver;
import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.List;
import java.util.stream.IntStream;
import org.jocl.*;
import org.junit.jupiter.api.Test;

/** With {@code -Dochre.messages=plain}, a message is the one that JOCL's jar gives. */
class PlainMessagesTest {
    private static String onJocl(Class<?> program) {
        String classPath =
                System.getProperty("ochre.test.jocl") + File.pathSeparator + System.getProperty("java.class.path");
        return Fork.of(program)
                .classPath(classPath)
                .option("-XX:-CheckJNICalls")
                .run()
                .succeeded()
                .stdout();
    }

    private static String plainly(Fork fork) {
        return fork.property("ochre.messages", "plain").run().succeeded().stdout();
    }

    @Test
    void messagesAreJocls() {
        assertThat(plainly(Fork.of(Failures.class)))
                .contains("[CL_INVALID_KERNEL_NAME]", "[CL_BUILD_PROGRAM_FAILURE\nBuild log for device 0:\n")
                .isEqualTo(onJocl(Failures.class));
    }

    static final class Failures {
        public static void main(String[] arguments) {
            TestDevice device = TestDevice.open();
            cl_context context = device.context();
            // Longer than the part of a log that Ochre's own message carries.
            String[] broken = {"#error " + "long ".repeat(15_000)};
            cl_program program = device.program("kernel void k(global int* a) {}");
            show(() -> clCreateKernel(program, "other", null));
            show(() -> clCreateBuffer(context, 0, 0, null, null));
            show(() -> clFinish(null));
            show(() -> clBuildProgram(
                    clCreateProgramWithSource(context, 1, broken, null, null), 0, null, null, null, null));
            show(() -> clCompileProgram(
                    clCreateProgramWithSource(context, 1, broken, null, null),
                    0,
                    null,
                    null,
                    0,
                    null,
                    null,
                    null,
                    null));
            if (device.hasSvm()) {
                show(() -> clSVMAlloc(context, CL_MEM_READ_WRITE, 0, 0));
            }
        }

        private static void show(Runnable mistake) {
            CLException failure = catchThrowableOfType(CLException.class, mistake::run);
            // Logs name temporary files, and count programs.
            String message = failure.getMessage().replaceAll("\\S*temp\\S*|\\b\\d+(?=:\\d+:\\d+)", "<file>");
            System.out.println(failure.getStatus() + " [" + message + "] " + failure.getCause());
        }
    }

    @Test
    void everyStatusHasJoclsName() {
        assertThat(plainly(FakeDriver.fork(Injected.class)))
                .contains("CL_INVALID_DEVICE_QUEUE", "INVALID error code: -71")
                .isEqualTo(onJocl(Names.class));
    }

    static final class Names {
        static final List<Integer> STATUSES = IntStream.rangeClosed(-1200, 2)
                .filter(status -> status != 0)
                .boxed()
                .toList();

        public static void main(String[] arguments) {
            STATUSES.forEach(status -> System.out.println(stringFor_errorCode(status)));
        }
    }

    static final class Injected {
        public static void main(String[] arguments) {
            FakeDriver.connect();
            try (TestDevice device = TestDevice.open()) {
                for (int status : Names.STATUSES) {
                    FakeDriver.fail("clFlush", 1, status);
                    System.out.println(catchThrowableOfType(CLException.class, () -> clFlush(device.queue()))
                            .getMessage());
                }
            }
        }
    }

    @Test
    void causeStaysInTheStackTraceAlsoWhenSerialised() {
        assertThat(plainly(Fork.of(Traced.class)))
                .startsWith(InvalidKernelNameException.class.getName() + ": CL_INVALID_KERNEL_NAME"
                        + System.lineSeparator())
                .contains("CL_INVALID_KERNEL_NAME in clCreateKernel: no kernel \"other\"; the program has: k");
    }

    static final class Traced {
        public static void main(String[] arguments) throws IOException, ClassNotFoundException {
            try (TestDevice device = TestDevice.open()) {
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
                    out.writeObject(catchThrowableOfType(
                            CLException.class, () -> device.kernel("kernel void k(global int* a) {}", "other")));
                }
                try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
                    ((Throwable) in.readObject()).printStackTrace(System.out);
                }
            }
        }
    }
}
