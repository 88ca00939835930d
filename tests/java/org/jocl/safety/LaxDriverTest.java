package org.jocl.safety;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.Checks.ramp;
import static dev.ochre.testing.Checks.xyz;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Mistakes that a driver would carry out, with a wrong result. */
class LaxDriverTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    @Test
    void unsetArgumentIsRefusedEveryTime() {
        cl_kernel kernel = device.kernel("kernel void k(global int* out, int unset) { *out = unset; }", "k");
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(device.buffer(4)));

        for (int attempt = 0; attempt < 5; attempt++) {
            assertFails(CL_INVALID_KERNEL_ARGS, () -> device.launch(kernel, 1));
        }
    }

    @Test
    void unevenSlicePitchIsRefusedOrRight() {
        cl_mem buffer = device.buffer(ramp(64));
        byte[] read = new byte[2];
        Pointer target = Pointer.to(read);
        long[] zero = xyz(0, 0, 0);
        setExceptionsEnabled(false);

        int status = clEnqueueReadBufferRect(
                device.queue(), buffer, true, zero, zero, xyz(1, 1, 2), 4, 6, 0, 0, target, 0, null, null);

        assertThat(status).isIn(CL_SUCCESS, CL_INVALID_VALUE);
        assertThat(read).isEqualTo(status == CL_SUCCESS ? new byte[] {ramp(64)[0], ramp(64)[6]} : new byte[2]);
    }
}
