package org.jocl.modern;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.TestDevice.image2d;
import static dev.ochre.testing.TestDevice.number;
import static dev.ochre.testing.TestDevice.rgba8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.FakeDriver;
import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jocl.*;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Which formats and kinds of image there are is for the driver to say. */
@Tag("modern")
class ImageExtensionsTest {
    // The registry's values: CL has the constants of cl_khr extensions only.
    private static final int UNORM_INT_2_101010 = 0x10E5;
    private static final int[] IN_16_BITS = {0x10E1, 0x10E6, 0x10E7, 0x10E8, 0x10E9, 0x10EA};
    private static final int LAST_TYPE = 0x10EA;

    @RegisterExtension
    final TestDevice device = new TestDevice();

    private static cl_image_format format(int order, int type) {
        cl_image_format format = new cl_image_format();
        format.image_channel_order = order;
        format.image_channel_data_type = type;
        return format;
    }

    @Test
    void everyListedFormatIsMadeAndNoOtherCrashes() {
        device.assumeImages();

        assertThat(Fork.of(AllFormats.class).run().succeeded().stdout()).contains("made CL_RGBA with CL_FLOAT");
    }

    static final class AllFormats {
        public static void main(String[] arguments) {
            try (TestDevice device = TestDevice.open()) {
                cl_image_format[] supported = new cl_image_format[1000];
                int[] count = new int[1];
                clGetSupportedImageFormats(
                        device.context(), CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, supported.length, supported, count);
                List<String> listed = Arrays.stream(supported, 0, count[0])
                        .map(Object::toString)
                        .toList();
                setExceptionsEnabled(false);
                for (int order = CL_R; order <= CL_ABGR + 1; order++) {
                    for (int type = CL_SNORM_INT8; type <= LAST_TYPE + 1; type++) {
                        cl_image_format format = format(order, type);
                        cl_mem image =
                                clCreateImage(device.context(), CL_MEM_READ_ONLY, format, image2d(4, 4), null, null);
                        if (listed.contains(format.toString())) {
                            assertThat(image)
                                    .as(() -> format + ": " + getLastFailure())
                                    .isNotNull();
                            System.out.println("made " + stringFor_cl_channel_order(order) + " with "
                                    + stringFor_cl_channel_type(type));
                        }
                        clReleaseMemObject(image);
                    }
                }
            }
        }
    }

    @Test
    void sidesThatTheTypeLacksAreIgnored() {
        device.assumeImages();
        cl_image_desc description = image2d(3, 2);
        description.image_depth = -1;
        description.image_array_size = -1;

        cl_mem image = device.own(clCreateImage(device.context(), 0, rgba8(), description, null, null));

        assertThat(number((s, p, r) -> clGetImageInfo(image, CL_IMAGE_HEIGHT, s, p, r)))
                .isEqualTo(2);
    }

    @Test
    void imageOverAnImageIsMadeOrRefusedWithoutACrash() {
        device.assumeImages();

        assertThat(Fork.of(OverAnImage.class).run().succeeded().stdout()).containsPattern("^(width 4|CL_)");
    }

    static final class OverAnImage {
        public static void main(String[] arguments) {
            try (TestDevice device = TestDevice.open()) {
                cl_image_desc description = image2d(4, 4);
                description.buffer = device.image(4, 4);
                cl_mem image = device.own(clCreateImage(device.context(), 0, rgba8(), description, null, null));
                System.out.println("width " + number((s, p, r) -> clGetImageInfo(image, CL_IMAGE_WIDTH, s, p, r)));
            } catch (CLException refused) {
                System.out.println(refused.getMessage());
            }
        }
    }

    /** No driver to hand has these extensions, so the fake one shows that the calls reach it. */
    @Test
    void formatsAndTypesOfExtensionsReachTheDriver() {
        device.assumeImages();

        FakeDriver.fork(WithExtensions.class).run().succeeded();
    }

    static final class WithExtensions {
        public static void main(String[] arguments) {
            FakeDriver.connect();
            FakeDriver.pretend(CL_DEVICE_EXTENSIONS, "cl_ext_image_from_buffer\0".getBytes(StandardCharsets.UTF_8));
            try (TestDevice device = TestDevice.open()) {
                assertPixelHas(4, device, format(CL_ABGR, UNORM_INT_2_101010));
                for (int type : IN_16_BITS) {
                    assertPixelHas(2, device, format(CL_R, type));
                    assertPixelHas(4, device, format(CL_RG, type));
                    assertPixelHas(8, device, format(CL_RGBA, type));
                }
                for (int type : new int[] {
                    CL_MEM_OBJECT_IMAGE1D,
                    CL_MEM_OBJECT_IMAGE1D_ARRAY,
                    CL_MEM_OBJECT_IMAGE2D_ARRAY,
                    CL_MEM_OBJECT_IMAGE3D
                }) {
                    cl_image_desc description = image2d(2, 2);
                    description.image_type = type;
                    description.image_depth = 2;
                    description.image_array_size = 2;
                    ThrowingCallable create =
                            () -> clCreateImage(device.context(), 0, rgba8(), description, null, null);
                    description.buffer = device.buffer(32);
                    assertReachesDriver(create);
                    description.buffer = device.buffer(7);
                    assertFails(CL_INVALID_IMAGE_DESCRIPTOR, create);
                }
            }
        }

        private static void assertPixelHas(int bytes, TestDevice device, cl_image_format format) {
            cl_context context = device.context();
            assertReachesDriver(() -> clCreateImage(
                    context, CL_MEM_COPY_HOST_PTR, format, image2d(1, 1), Pointer.to(new byte[bytes]), null));
            assertFails(
                    CL_INVALID_HOST_PTR,
                    () -> clCreateImage(
                            context,
                            CL_MEM_COPY_HOST_PTR,
                            format,
                            image2d(1, 1),
                            Pointer.to(new byte[bytes - 1]),
                            null));
        }

        private static void assertReachesDriver(ThrowingCallable create) {
            FakeDriver.fail("clCreateImage", 1, CL_OUT_OF_RESOURCES);
            assertFails(CL_OUT_OF_RESOURCES, create);
            assertThat(FakeDriver.heal()).isEqualTo("clCreateImage");
        }
    }
}
