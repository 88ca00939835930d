package org.jocl.safety;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.Checks.bytes;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.ramp;
import static dev.ochre.testing.Checks.xyz;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WrongResultsTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    @Test
    void mappedImageEndsAtItsLastPixel() {
        cl_mem image = device.image(8, 8);
        long[] pitch = new long[1];

        ByteBuffer view = clEnqueueMapImage(
                device.queue(),
                image,
                true,
                CL_MAP_WRITE,
                xyz(4, 5, 0),
                xyz(4, 3, 1),
                pitch,
                null,
                0,
                null,
                null,
                null);

        assertThat(view.capacity()).isEqualTo(2 * pitch[0] + 16);
        view.putInt(view.capacity() - 4, -1);
        clEnqueueUnmapMemObject(device.queue(), image, view, 0, null, null);
        int[] last = new int[1];
        clEnqueueReadImage(
                device.queue(), image, true, xyz(7, 7, 0), xyz(1, 1, 1), 0, 0, Pointer.to(last), 0, null, null);
        assertThat(last).containsExactly(-1);
    }

    @Test
    void mappingBeyondAByteBufferIsRefused() {
        long size = Math.min((1L << 32) + 16, device.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE));
        device.assume(size > Integer.MAX_VALUE, "buffers of 2 GiB");
        cl_mem buffer = device.own(clCreateBuffer(device.context(), 0, size, null, null));

        assertFails(
                        CL_INVALID_VALUE,
                        () -> clEnqueueMapBuffer(
                                device.queue(), buffer, true, CL_MAP_READ, 0, size, 0, null, null, null))
                .hasMessageContaining("ByteBuffer");
    }

    @Test
    void getByteBufferHonoursTheOffsetAndLeavesItsSourceAlone() {
        ByteBuffer source = direct(ramp(32)).position(1).limit(30);

        assertThat(bytes(Pointer.to(source).withByteOffset(16).getByteBuffer(0, 4)))
                .containsExactly(16, 17, 18, 19);
        assertThat(List.of(source.position(), source.limit())).containsExactly(1, 30);
    }

    @Test
    void toBufferKeepsTheMark() {
        ByteBuffer buffer = direct(8).position(2).mark().position(4);
        Pointer.toBuffer(buffer);

        assertThat(buffer.reset().position()).isEqualTo(2);
    }

    @Test
    void nativeKernelRunsOnceWithItsOwnArgumentBeforeTheCallReturns() {
        device.assume(device.hasNativeKernels(), "native kernels");
        List<Object> seen = new CopyOnWriteArrayList<>();
        Object argument = new Object();

        clEnqueueNativeKernel(device.queue(), seen::add, argument, 8, 0, null, null, 0, null, null);

        assertThat(seen).containsExactly(argument);
    }

    @Test
    void sourceIsUtf8WhateverTheDefaultCharset() {
        assertThat(Fork.of(Accents.class)
                        .property("file.encoding", "ISO-8859-1")
                        .run()
                        .succeeded()
                        .stdout())
                .isEqualTo(Arrays.toString(Accents.TEXT.getBytes(StandardCharsets.UTF_8)));
    }

    public static final class Accents {
        static final String TEXT = "€π😀";

        public static void main(String[] arguments) {
            try (TestDevice device = TestDevice.open()) {
                cl_kernel kernel = device.kernel(
                        "constant char s[] = \"" + TEXT
                                + "\"; kernel void k(global char *a) { a[get_global_id(0)] = s[get_global_id(0)]; }",
                        "k");
                cl_mem out = device.buffer(9);
                clSetKernelArg(kernel, 0, 8, Pointer.to(out));
                device.launch(kernel, 9);
                System.out.print(Arrays.toString(device.readBytes(out, 9)));
            }
        }
    }

    @Test
    void glCallsInAContextWithoutGlAreRefused() {
        try (Scene scene = new Scene()) {
            assertThat(Call.functions())
                    .filteredOn(function -> function.getName().matches(".*GL(?!ContextInfo).*"))
                    .hasSizeGreaterThanOrEqualTo(9)
                    .allSatisfy(function -> assertThat(
                                    SampleCalls.of(function, scene).make(true).thrown())
                            .isInstanceOf(CLException.class));
        }
    }
}
