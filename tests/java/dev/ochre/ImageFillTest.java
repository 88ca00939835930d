package dev.ochre;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import java.util.stream.Stream;
import org.jocl.cl_image_format;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A GPU's driver is given a colour where one is exact, so each kind of channel must come back bit for bit. */
class ImageFillTest extends WithContext {
    private static final int[] ORDERS = {CL_R, CL_RG, CL_RGBA, CL_BGRA};
    private static final int[] ODD_FLOATS = {
        0, 0x80000000, 1, 0x007fffff, 0x00800000, 0x7f800000, 0xff800000, 0x7fc12345
    };

    private final Random random = new Random(7);

    @BeforeEach
    void needsImages() {
        device.assumeImages();
    }

    @Test
    void everyByteComesBack() {
        for (int type : new int[] {CL_UNORM_INT8, CL_SNORM_INT8, CL_SIGNED_INT8, CL_UNSIGNED_INT8}) {
            ByteBuffer values = bytes(256);
            for (int value = 0; value < 256; value++) {
                values.put(value, (byte) value);
            }
            assertFillsKeep(type, ElementType.BYTE, values);
        }
    }

    @Test
    void shortsComeBack() {
        for (int type : new int[] {CL_UNORM_INT16, CL_SNORM_INT16, CL_SIGNED_INT16, CL_UNSIGNED_INT16, CL_HALF_FLOAT}) {
            assertFillsKeep(type, ElementType.SHORT, noise().putLong(0, 0).putLong(8, 0x8000_7fff_0001_ffffL));
        }
    }

    @Test
    void intsAndFloatsComeBack() {
        ByteBuffer values = noise();
        values.asIntBuffer().put(ODD_FLOATS);
        assertFillsKeep(CL_SIGNED_INT32, ElementType.INT, values);
        assertFillsKeep(CL_UNSIGNED_INT32, ElementType.INT, values);
        assertFillsKeep(CL_FLOAT, ElementType.FLOAT, values);
    }

    /** Fills each column of an image with the next pixel of {@code values}. */
    private <A> void assertFillsKeep(int channelType, ElementType<A> type, ByteBuffer values) {
        for (int order : ORDERS) {
            ImageFormat<A> format = new ImageFormat<>(order, channelType, type);
            if (!isSupported(format)) {
                continue;
            }
            int channels = order == CL_R ? 1 : order == CL_RG ? 2 : 4;
            int pixelBytes = channels * type.bytes();
            int width = values.limit() / pixelBytes;
            try (DeviceImage<A> image = context.image(format, width, 2)) {
                for (int x = 0; x < width; x++) {
                    A pixel = type.newArray(channels);
                    type.get(values.slice(x * pixelBytes, pixelBytes).order(ByteOrder.nativeOrder()), pixel, 0);
                    image.region(x, 0, 1, 2).fill(pixel);
                }
                ByteBuffer actual = bytes(2 * values.limit());
                image.readInto(actual);
                ByteBuffer expected =
                        bytes(actual.limit()).put(values.duplicate()).put(values.duplicate());
                assertThat(actual.mismatch(expected.flip()))
                        .as("first wrong byte of %s", format)
                        .isEqualTo(-1);
            }
        }
    }

    /** OpenCL requires most of them with four channels. */
    private boolean isSupported(ImageFormat<?> format) {
        int[] count = {0};
        clGetSupportedImageFormats(context.handle(), CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, 0, null, count);
        cl_image_format[] all =
                Stream.generate(cl_image_format::new).limit(count[0]).toArray(cl_image_format[]::new);
        clGetSupportedImageFormats(context.handle(), CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, all.length, all, null);
        assertThat(all).anyMatch(known -> known.image_channel_order == CL_RGBA);
        return Stream.of(all)
                .anyMatch(known -> known.image_channel_order == format.channelOrder()
                        && known.image_channel_data_type == format.channelType());
    }

    private ByteBuffer noise() {
        byte[] values = new byte[256];
        random.nextBytes(values);
        return bytes(values.length).put(0, values);
    }

    private static ByteBuffer bytes(int length) {
        return ByteBuffer.allocate(length).order(ByteOrder.nativeOrder());
    }
}
