package org.jocl.safety;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.FakeDriver;
import dev.ochre.testing.TestDevice;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.opentest4j.TestAbortedException;

/** For every function that {@code CL} has: a failing status is returned with the switch off, and thrown with it on. */
class ExceptionSwitchTest {
    /** Their results have no room for a status, or they have no argument to get wrong. */
    private static final Set<String> CANNOT_REFUSE = Set.of("clUnloadCompiler", "clUnloadPlatformCompiler");

    private static final Set<String> NEVER_SUPPORTED = Set.of("clSetPrintfCallback", "clGetGLContextInfoAPPLE");

    @RegisterExtension
    final TestDevice device = new TestDevice();

    static Stream<Method> refusingFunctions() {
        return Call.functions().stream()
                .filter(f -> !CANNOT_REFUSE.contains(f.getName()) && !NEVER_SUPPORTED.contains(f.getName()));
    }

    @ParameterizedTest
    @MethodSource("refusingFunctions")
    void refusalObeysTheSwitch(Method function) {
        Call.Outcome off = Call.ofNothing(function).make(false);
        CLException last = getLastFailure();
        Call.Outcome on = Call.ofNothing(function).make(true);

        assertThat(off.thrown()).isNull();
        assertThat(on.thrown())
                .isInstanceOf(CLException.class)
                .hasSameClassAs(last)
                .hasMessage(last.getMessage());
        assertThat(on.status()).isNegative();
        if (function.getReturnType() != void.class && function.getReturnType() != long.class) {
            assertThat(off.status()).isEqualTo(on.status());
        }
    }

    @Test
    void driversStatusObeysTheSwitch() {
        List<String> lines = FakeDriver.fork(DriverFails.class)
                .run()
                .succeeded()
                .stdout()
                .lines()
                .toList();

        assertThat(lines).hasSameSizeAs(Call.functions()).contains("clFinish obeys", "clCreateBuffer obeys");
        assertThat(lines.stream().filter(line -> line.endsWith("obeys"))).hasSizeGreaterThan(80);
    }

    public static final class DriverFails {
        // No check of Ochre's gives this status, so it can only be the driver's.
        private static final int STATUS = CL_OUT_OF_HOST_MEMORY;

        public static void main(String[] arguments) {
            FakeDriver.connect();
            try (Scene scene = new Scene()) {
                for (Method function : Call.functions()) {
                    System.out.println(function.getName() + " " + check(function, scene));
                }
            }
        }

        private static String check(Method function, Scene scene) {
            String name = function.getName();
            try {
                Throwable unsupported =
                        SampleCalls.of(function, scene).make(true).thrown();
                if (unsupported != null) {
                    return "cannot succeed here: " + unsupported.getMessage().replace('\n', ' ');
                }
            } catch (TestAbortedException missing) {
                return "cannot succeed here: " + missing.getMessage();
            }
            for (boolean exceptions : new boolean[] {false, true}) {
                Call call = SampleCalls.of(function, scene);
                FakeDriver.fail(name, 1, STATUS);
                Call.Outcome outcome = call.make(exceptions);
                if (FakeDriver.heal() == null || function.getReturnType() == void.class) {
                    return "has no status from a driver function of its name";
                }
                assertThat(outcome.status()).as(name).isEqualTo(name.equals("clSVMAlloc") ? -1 : STATUS);
                assertThat(outcome.thrown() instanceof CLException).as(name).isEqualTo(exceptions);
            }
            return "obeys";
        }
    }
}
