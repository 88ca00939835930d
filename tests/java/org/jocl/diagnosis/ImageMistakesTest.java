package org.jocl.diagnosis;

import static dev.ochre.testing.Checks.xyz;
import static dev.ochre.testing.TestDevice.image2d;
import static dev.ochre.testing.TestDevice.rgba8;
import static org.jocl.CL.*;

import java.util.List;
import java.util.function.Consumer;
import org.jocl.*;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

@SuppressWarnings("deprecation") // The old functions explain themselves too.
class ImageMistakesTest extends Mistakes {
    @TestFactory
    List<DynamicTest> creation() {
        device.assumeImages();
        long widest = device.number(CL_DEVICE_IMAGE2D_MAX_WIDTH);
        return List.of(
                rejected(
                        "the device has no format CL_RGB with CL_UNORM_SHORT_555 for a CL_MEM_OBJECT_IMAGE2D that is"
                                + " CL_MEM_READ_WRITE…",
                        () -> create(0, format(CL_RGB, CL_UNORM_SHORT_555), image2d(4, 4))),
                rejected(
                        "the device has no format CL_BGRA with CL_FLOAT for a CL_MEM_OBJECT_IMAGE2D that is"
                                + " CL_MEM_READ_ONLY; it has that order with …CL_UNORM_INT8…",
                        () -> create(CL_MEM_READ_ONLY, format(CL_BGRA, CL_FLOAT), image2d(4, 4))),
                rejected(
                        "flags has CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY, which exclude each other",
                        () -> create(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, rgba8(), image2d(4, 4))),
                rejected(
                        "…CL_RGBA with CL_UNORM_SHORT_565 …",
                        () -> create(0, format(CL_RGBA, CL_UNORM_SHORT_565), image2d(4, 4))),
                rejected(
                        "image_type is CL_MEM_OBJECT_BUFFER, which is not a type of image",
                        () -> clGetSupportedImageFormats(
                                device.context(), CL_MEM_READ_WRITE, CL_MEM_OBJECT_BUFFER, 0, null, new int[1])),
                refused(
                        CL_INVALID_IMAGE_SIZE,
                        "image_width is 0, but the device allows 1 to " + widest,
                        () -> create(0, rgba8(), image2d(0, 4))),
                refused(
                        CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                        "image_format is null",
                        () -> create(0, null, image2d(4, 4))),
                refused(CL_INVALID_IMAGE_DESCRIPTOR, "image_desc is null", () -> create(0, rgba8(), null)),
                refused(
                        CL_INVALID_IMAGE_DESCRIPTOR,
                        "image_type 0x7 is not a type of image",
                        () -> describe(image -> image.image_type = 7)),
                refused(
                        CL_INVALID_IMAGE_DESCRIPTOR,
                        "num_samples is 2, but must be 0",
                        () -> describe(image -> image.num_samples = 2)),
                refused(
                        CL_INVALID_IMAGE_DESCRIPTOR,
                        "image_row_pitch is 64, but must be 0 without host_ptr",
                        () -> describe(image -> image.image_row_pitch = 64)),
                refused(
                        CL_INVALID_IMAGE_DESCRIPTOR,
                        "a CL_MEM_OBJECT_IMAGE1D_BUFFER needs image_desc.buffer",
                        () -> describe(image -> image.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER)));
    }

    @TestFactory
    List<DynamicTest> imageLargerThanAnyAllocation() {
        device.assumeImages();
        cl_image_desc huge =
                image2d(device.number(CL_DEVICE_IMAGE3D_MAX_WIDTH), device.number(CL_DEVICE_IMAGE3D_MAX_HEIGHT));
        huge.image_type = CL_MEM_OBJECT_IMAGE3D;
        huge.image_depth = device.number(CL_DEVICE_IMAGE3D_MAX_DEPTH);
        return List.of(rejected(
                "the image has … bytes, but the device allows at most … (CL_DEVICE_MAX_MEM_ALLOC_SIZE)",
                () -> create(0, format(CL_RGBA, CL_FLOAT), huge)));
    }

    @TestFactory
    List<DynamicTest> imagesOverBuffers() {
        device.assumeImages();
        cl_image_desc line = image2d(4, 0);
        line.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
        line.buffer = device.own(clCreateBuffer(device.context(), CL_MEM_READ_ONLY, 16, null, null));
        return List.of(
                rejected(
                        "flags has CL_MEM_WRITE_ONLY, but the parent has CL_MEM_READ_ONLY",
                        () -> create(CL_MEM_WRITE_ONLY, rgba8(), line)),
                refused(
                        CL_INVALID_IMAGE_DESCRIPTOR,
                        "image_desc.buffer has 16 bytes, but the call needs 64 bytes at offset 0",
                        () -> create(0, format(CL_RGBA, CL_FLOAT), line)),
                refused(
                        CL_INVALID_IMAGE_DESCRIPTOR,
                        "a CL_MEM_OBJECT_IMAGE1D cannot be made over a buffer",
                        () -> describe(image -> {
                            image.image_type = CL_MEM_OBJECT_IMAGE1D;
                            image.buffer = line.buffer;
                        })));
    }

    @TestFactory
    List<DynamicTest> twoDimensionalImagesOverOtherObjects() {
        device.assumeExtension("cl_khr_image2d_from_buffer");
        return List.of(
                rejected(
                        "a row has 20 bytes, but over a buffer it must be a multiple of …"
                                + " (CL_DEVICE_IMAGE_PITCH_ALIGNMENT)",
                        () -> describe(image -> {
                            image.image_row_pitch = 20;
                            image.buffer = device.buffer(4096);
                        })),
                rejected(
                        "the image is 4 by 4, but its parent is 8 by 8",
                        () -> describe(image -> image.buffer = device.image(8, 8))));
    }

    @TestFactory
    List<DynamicTest> regions() {
        cl_mem image = device.image(4, 3);
        cl_mem floats = create(0, format(CL_RGBA, CL_FLOAT), image2d(4, 3));
        cl_mem buffer = device.buffer(16);
        long[] corner = xyz(0, 0, 0);
        Pointer host = Pointer.to(new byte[256]);
        return List.of(
                refused(
                        CL_INVALID_VALUE,
                        "origin [2, 0, 0] plus region [3, 3, 1] reaches outside image, whose size is [4, 3, 1]",
                        () -> clEnqueueReadImage(
                                device.queue(), image, true, xyz(2, 0, 0), xyz(3, 3, 1), 0, 0, host, 0, null, null)),
                refused(
                        CL_INVALID_VALUE,
                        "region [4, 3, 0] has a 0; an unused dimension is 1",
                        () -> clEnqueueReadImage(
                                device.queue(), image, true, corner, xyz(4, 3, 0), 0, 0, host, 0, null, null)),
                refused(
                        CL_INVALID_MEM_OBJECT,
                        "image is a buffer, not an image",
                        () -> clEnqueueReadImage(
                                device.queue(), buffer, true, corner, xyz(1, 1, 1), 0, 0, host, 0, null, null)),
                refused(
                        CL_INVALID_MEM_OBJECT,
                        "buffer is an image, not a buffer",
                        () -> clEnqueueReadBuffer(device.queue(), image, true, 0, 4, host, 0, null, null)),
                refused(
                        CL_IMAGE_FORMAT_MISMATCH,
                        "src_image is CL_RGBA with CL_UNSIGNED_INT8, but dst_image is CL_RGBA with CL_FLOAT",
                        () -> clEnqueueCopyImage(
                                device.queue(), image, floats, corner, corner, xyz(1, 1, 1), 0, null, null)),
                refused(
                        CL_MEM_COPY_OVERLAP,
                        "the regions of size [2, 2, 1] at [0, 0, 0] and [1, 1, 0] overlap in one image",
                        () -> clEnqueueCopyImage(
                                device.queue(), image, image, corner, xyz(1, 1, 0), xyz(2, 2, 1), 0, null, null)),
                refused(
                        CL_INVALID_VALUE,
                        "dst_buffer has 16 bytes, but the call needs 48 bytes at offset 0",
                        () -> clEnqueueCopyImageToBuffer(
                                device.queue(), image, buffer, corner, xyz(4, 3, 1), 0, 0, null, null)));
    }

    @TestFactory
    List<DynamicTest> samplers() {
        device.assumeImages();
        return List.of(
                refused(
                        CL_INVALID_VALUE,
                        "the addressing mode is 0x7, which is not a cl_addressing_mode",
                        () -> device.own(clCreateSampler(device.context(), true, 7, CL_FILTER_NEAREST, null))),
                in(
                        "clCreateSampler",
                        refused(
                                CL_INVALID_VALUE,
                                "the filter mode is 0x7, which is not a cl_filter_mode",
                                () -> device.own(clCreateSampler(device.context(), true, CL_ADDRESS_NONE, 7, null)))),
                rejected(
                        "CL_ADDRESS_REPEAT needs normalized coordinates",
                        () -> device.own(
                                clCreateSampler(device.context(), false, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST, null))));
    }

    @TestFactory
    List<DynamicTest> samplerProperties() {
        device.assumeImages();
        device.assumeVersion(2, 0);
        return List.of(
                refused(
                        CL_INVALID_VALUE,
                        "the filter mode is 0x0, which is not a cl_filter_mode",
                        () -> sampler(CL_SAMPLER_FILTER_MODE, 0)),
                refused(
                        CL_INVALID_VALUE,
                        "the filter mode is 0x9, which is not a cl_filter_mode",
                        () -> sampler(CL_SAMPLER_MIP_FILTER_MODE, 9)),
                refused(
                        CL_INVALID_VALUE,
                        "the addressing mode is 0x100001130, which is not a cl_addressing_mode",
                        () -> sampler(CL_SAMPLER_ADDRESSING_MODE, (1L << 32) + CL_ADDRESS_NONE)),
                in(
                        "clCreateSamplerWithProperties",
                        refused(
                                CL_INVALID_VALUE,
                                "the filter mode is 0x7, which is not a cl_filter_mode",
                                () -> sampler(CL_SAMPLER_FILTER_MODE, 7))),
                rejected(
                        "properties has the key 0x7777, which is not a known cl_sampler_properties",
                        () -> sampler(UNKNOWN_KEY, 1)));
    }

    private cl_mem create(long flags, cl_image_format format, cl_image_desc description) {
        return device.own(clCreateImage(device.context(), flags, format, description, null, null));
    }

    /** Creates a small image after changing its description. */
    private void describe(Consumer<cl_image_desc> change) {
        cl_image_desc description = image2d(4, 4);
        change.accept(description);
        create(0, rgba8(), description);
    }

    private void sampler(long... words) {
        device.own(clCreateSamplerWithProperties(
                device.context(), with(new cl_sampler_properties(), cl_sampler_properties::addProperty, words), null));
    }
}
