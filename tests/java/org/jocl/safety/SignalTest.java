package org.jocl.safety;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.*;

import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import org.jocl.*;
import org.junit.jupiter.api.Test;

/** The JVM uses faults for null checks, divisions and safepoints, and CPU drivers install their own handlers over its. */
class SignalTest {
    @Test
    void javaStillGetsItsExceptionsAndAKernelMayStillDivideByZero() {
        assertThat(Fork.of(SignalTest.class).run().succeeded().output()).isEqualTo("survived");
    }

    private static int quotient(int[] operands) {
        return operands[0] / operands[1];
    }

    public static void main(String[] arguments) {
        try (TestDevice device = TestDevice.open()) {
            cl_kernel kernel = device.kernel("kernel void divide(global int *a) { a[0] /= a[1]; a[1] = 7; }", "divide");
            for (int round = 0; round < 2; round++) {
                assertThatThrownBy(() -> quotient(null)).isInstanceOf(NullPointerException.class);
                assertThatThrownBy(() -> quotient(new int[2])).isInstanceOf(ArithmeticException.class);
                if (device.driver().contains("Oclgrind")) {
                    continue;
                }
                // OpenCL gives an unspecified value, and no trap.
                cl_mem operands = device.buffer(new int[] {1, 0});
                clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(operands));
                device.launch(kernel, 1);
                assertThat(device.readInts(operands, 2)).endsWith(7);
            }
        }
        System.out.print("survived");
    }
}
