package org.jocl.transfer;

import static dev.ochre.testing.Checks.bytes;
import static dev.ochre.testing.Checks.ramp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.util.function.IntFunction;
import org.jocl.Pointer;
import org.jocl.cl_mem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A mapping shows its whole range, though a narrower one began at the same place just before. */
class WiderMappingTest {
    private static final int PIXELS = 9;
    private static final int BYTES = 4 * PIXELS;

    @RegisterExtension
    final TestDevice device = new TestDevice();

    private void assertWiderIsWhole(cl_mem memory, IntFunction<ByteBuffer> mapPixels) {
        clEnqueueUnmapMemObject(device.queue(), memory, mapPixels.apply(1), 0, null, null);
        ByteBuffer wider = mapPixels.apply(PIXELS);
        byte[] shown = bytes(wider);
        clEnqueueUnmapMemObject(device.queue(), memory, wider, 0, null, null);

        assertThat(shown).isEqualTo(ramp(BYTES));
    }

    @Test
    void ofABuffer() {
        cl_mem buffer = device.buffer(BYTES);
        clEnqueueWriteBuffer(device.queue(), buffer, true, 0, BYTES, Pointer.to(ramp(BYTES)), 0, null, null);

        assertWiderIsWhole(
                buffer,
                width -> clEnqueueMapBuffer(
                        device.queue(), buffer, true, CL_MAP_READ, 0, 4L * width, 0, null, null, null));
    }

    @Test
    void ofAnImage() {
        device.assumeImages();
        cl_mem image = device.image(PIXELS, 3);
        long[] origin = new long[3];
        long[] row = {PIXELS, 1, 1};
        clEnqueueWriteImage(device.queue(), image, true, origin, row, 0, 0, Pointer.to(ramp(BYTES)), 0, null, null);

        assertWiderIsWhole(
                image,
                width -> clEnqueueMapImage(
                        device.queue(),
                        image,
                        true,
                        CL_MAP_READ,
                        origin,
                        new long[] {width, 1, 1},
                        new long[1],
                        null,
                        0,
                        null,
                        null,
                        null));
    }
}
