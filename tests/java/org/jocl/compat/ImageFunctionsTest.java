package org.jocl.compat;

import static dev.ochre.testing.Checks.xyz;
import static dev.ochre.testing.TestDevice.image2d;
import static dev.ochre.testing.TestDevice.number;
import static dev.ochre.testing.TestDevice.rgba8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jocl.*;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@SuppressWarnings("deprecation")
class ImageFunctionsTest {
    private static final long[] ORIGIN = xyz(0, 0, 0);

    @RegisterExtension
    final TestDevice device = new TestDevice();

    @BeforeEach
    void needsImages() {
        device.assumeImages();
    }

    private int[] pixels(cl_mem image, int width, int height, int depth) {
        int[] pixels = new int[width * height * depth];
        clEnqueueReadImage(
                device.queue(),
                image,
                true,
                ORIGIN,
                xyz(width, height, depth),
                0,
                0,
                Pointer.to(pixels),
                0,
                null,
                null);
        return pixels;
    }

    private static Pointer counting(int pixels) {
        return Pointer.to(IntStream.range(0, pixels).toArray());
    }

    @Test
    void oldConstructorsCopyPitchedPixels() {
        cl_image_format[] format = {rgba8()};
        cl_mem flat = device.own(
                clCreateImage2D(device.context(), CL_MEM_COPY_HOST_PTR, format, 2, 2, 12, counting(6), null));
        cl_mem deep = device.own(
                clCreateImage3D(device.context(), CL_MEM_COPY_HOST_PTR, format, 2, 1, 2, 8, 8, counting(4), null));

        assertThat(pixels(flat, 2, 2, 1)).startsWith(0, 1);
        assertThat(pixels(deep, 2, 1, 2)).containsExactly(0, 1, 2, 3);
        assertThat(number((s, p, r) -> clGetImageInfo(deep, CL_IMAGE_DEPTH, s, p, r)))
                .isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource({"0x10F4, 1, 1", "0x10F5, 3, 1", "0x10F1, 3, 1", "0x10F3, 2, 3", "0x10F2, 2, 3"})
    void everyImageTypeTakesExactlyItsPixels(int type, int rows, int slices) {
        cl_image_desc description = image2d(2, type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 0 : rows);
        description.image_type = type;
        description.image_depth = type == CL_MEM_OBJECT_IMAGE3D ? slices : 0;
        description.image_array_size =
                type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? 3 : 0;
        int count = 2 * rows * slices;

        cl_mem image = device.own(
                clCreateImage(device.context(), CL_MEM_COPY_HOST_PTR, rgba8(), description, counting(count), null));

        assertThat(pixels(image, 2, rows, slices))
                .isEqualTo(IntStream.range(0, count).toArray());
    }

    @Test
    void imageOverABufferShowsItsContents() {
        cl_image_desc description = image2d(3, 0);
        description.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
        description.buffer = device.buffer(new int[] {4, 5, 6});
        cl_mem image = device.own(clCreateImage(device.context(), 0, rgba8(), description, null, null));

        assertThat(pixels(image, 3, 1, 1)).containsExactly(4, 5, 6);
    }

    @Test
    void writeAndReadHonourPitches() {
        cl_mem image = device.image(3, 2);
        int[] target = {9, 9, 9, 9, 9};

        clEnqueueWriteImage(device.queue(), image, true, xyz(1, 0, 0), xyz(2, 2, 1), 16, 0, counting(6), 0, null, null);
        clEnqueueReadImage(
                device.queue(), image, true, xyz(1, 0, 0), xyz(2, 2, 1), 12, 0, Pointer.to(target), 0, null, null);

        assertThat(pixels(image, 3, 2, 1)).containsExactly(0, 0, 1, 0, 4, 5);
        assertThat(target).containsExactly(0, 1, 9, 4, 5);
    }

    @Test
    void pixelsTravelThroughEveryCopy() {
        cl_mem first = device.image(2, 2);
        cl_mem second = device.image(2, 2);
        cl_mem out = device.buffer(20);

        clEnqueueCopyBufferToImage(
                device.queue(),
                device.buffer(new int[] {9, 1, 2, 3, 4}),
                first,
                4,
                ORIGIN,
                xyz(2, 2, 1),
                0,
                null,
                null);
        clEnqueueCopyImage(device.queue(), first, second, xyz(1, 0, 0), ORIGIN, xyz(1, 2, 1), 0, null, null);
        clEnqueueFillImage(
                device.queue(), second, Pointer.to(new int[] {7, 7, 7, 7}), xyz(1, 1, 0), xyz(1, 1, 1), 0, null, null);
        clEnqueueCopyImageToBuffer(device.queue(), second, out, ORIGIN, xyz(2, 2, 1), 4, 0, null, null);

        assertThat(device.readInts(out, 5)).containsExactly(0, 2, 0, 4, 0x07070707);
    }

    @Test
    void supportedFormatsFillInPlace() {
        int[] count = new int[1];
        clGetSupportedImageFormats(device.context(), CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, 0, null, count);
        cl_image_format first = new cl_image_format();
        cl_image_format[] formats = new cl_image_format[count[0] + 1];
        formats[0] = first;

        clGetSupportedImageFormats(
                device.context(), CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, formats.length, formats, null);

        assertThat(formats[0]).isSameAs(first);
        assertThat(first.image_channel_order).isNotZero();
        assertThat(formats[count[0]]).isNull();
        assertThat(Arrays.toString(formats)).contains(rgba8().toString());
    }

    @Test
    void kernelReadsAnImageThroughASampler() {
        cl_kernel kernel = device.kernel("""
            kernel void peek(read_only image2d_t image, sampler_t sampler, global uint *out) {
                out[0] = read_imageui(image, sampler, (int2)(5, 0)).x;
            }\
            """, "peek");
        cl_mem image = device.image(2, 1);
        clEnqueueFillImage(
                device.queue(), image, Pointer.to(new int[] {7, 0, 0, 0}), xyz(1, 0, 0), xyz(1, 1, 1), 0, null, null);
        cl_sampler sampler =
                device.own(clCreateSampler(device.context(), false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, null));
        clRetainSampler(sampler);
        clReleaseSampler(sampler);
        cl_mem out = device.buffer(4);
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(image));
        clSetKernelArg(kernel, 1, Sizeof.cl_sampler, Pointer.to(sampler));
        clSetKernelArg(kernel, 2, Sizeof.cl_mem, Pointer.to(out));

        device.launch(kernel, 1);

        assertThat(device.readInts(out, 1)).containsExactly(7);
    }

    @Test
    void samplerWithPropertiesHasThem() {
        device.assumeVersion(2, 0);
        cl_sampler_properties properties = new cl_sampler_properties();
        properties.addProperty(CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR);

        cl_sampler sampler = device.own(clCreateSamplerWithProperties(device.context(), properties, null));

        assertThat(number((s, p, r) -> clGetSamplerInfo(sampler, CL_SAMPLER_FILTER_MODE, s, p, r)))
                .isEqualTo(CL_FILTER_LINEAR);
    }
}
