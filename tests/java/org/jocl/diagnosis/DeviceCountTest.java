package org.jocl.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.error.ProgramFailureException;
import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Mistakes that take no device or two, which PoCL provides on request. */
class DeviceCountTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    private String run(Class<?> program, String devices) {
        device.assume(device.driver().contains("PoCL"), "PoCL's switch for choosing devices");
        return Fork.of(program)
                .environment("POCL_DEVICES", devices)
                .run()
                .succeeded()
                .stdout();
    }

    @Test
    void platformWithoutDevicesPointsToTheDoctor() {
        assertThat(run(NoDevice.class, "none"))
                .contains("CL_DEVICE_NOT_FOUND in clGetDeviceIDs: the default platform has no devices at all; run");
    }

    static final class NoDevice {
        private NoDevice() {}

        public static void main(String[] args) {
            clGetDeviceIDs(null, CL_DEVICE_TYPE_GPU, 0, null, new int[1]);
            System.out.println(getLastFailure().getMessage());
        }
    }

    @Test
    void mistakesNameTheDevice() {
        assertThat(run(TwoDevices.class, "pthread pthread").lines())
                .satisfiesExactly(
                        line -> assertThat(line)
                                .matches("CL_INVALID_DEVICE in clCreateCommandQueue: device \\(\".*\"\\) is not one of"
                                        + " the context's devices"),
                        line -> assertThat(line)
                                .matches("CL_INVALID_PROGRAM_EXECUTABLE in clEnqueueTask: kernel \"k\": its program was"
                                        + " not built for the queue's device \\(\".*\"\\)"),
                        line -> assertThat(line).isEqualTo("launched on the first: 0"),
                        line -> assertThat(line).isEqualTo("2 logs, 1 diagnostic"));
    }

    @SuppressWarnings("deprecation") // The old functions are the shortest way to these mistakes.
    static final class TwoDevices {
        private TwoDevices() {}

        public static void main(String[] args) {
            cl_device_id[] devices = new cl_device_id[2];
            clGetDeviceIDs(null, CL_DEVICE_TYPE_ALL, 2, devices, null);
            clCreateCommandQueue(clCreateContext(null, 1, devices, null, null, null), devices[1], 0, null);
            System.out.println(getLastFailure().getMessage());

            cl_context both = clCreateContext(null, 2, devices, null, null, null);
            cl_program program = clCreateProgramWithSource(both, 1, new String[] {"kernel void k() {}"}, null, null);
            clBuildProgram(program, 1, devices, null, null, null);
            cl_kernel kernel = clCreateKernel(program, "k", null);
            clEnqueueTask(clCreateCommandQueue(both, devices[1], 0, null), kernel, 0, null, null);
            System.out.println(getLastFailure().getMessage());
            cl_command_queue first = clCreateCommandQueue(both, devices[0], 0, null);
            System.out.println(
                    "launched on the first: " + (clEnqueueTask(first, kernel, 0, null, null) | clFinish(first)));

            clBuildProgram(
                    clCreateProgramWithSource(both, 1, new String[] {"#error no"}, null, null),
                    0,
                    null,
                    null,
                    null,
                    null);
            ProgramFailureException failure = (ProgramFailureException) getLastFailure();
            System.out.println(failure.getLogs().size() + " logs, "
                    + failure.getDiagnostics().size() + " diagnostic");
        }
    }
}
