package dev.ochre;

import static dev.ochre.ElementType.FLOAT;
import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.jocl.CL.CL_FLOAT;
import static org.jocl.CL.CL_RGBA;
import static org.jocl.CL.CL_SIGNED_INT32;

import dev.ochre.testing.Fork;
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.List;
import org.jocl.CLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ImageTest extends WithContext {
    private static final String KERNELS = """
        kernel void swap(read_only image2d_t in, write_only image2d_t out) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(out, at, read_imagef(in, at).zyxw);
        }
        kernel void sample(read_only image2d_t in, sampler_t sampler, float2 at, global float* out) {
            *out = read_imagef(in, sampler, at).x;
        }
        """;

    @BeforeEach
    void needsImages() {
        device.assumeImages();
    }

    @Test
    void kernelsSeeTheChannelsOfABufferedImage() {
        BufferedImage picture = new BufferedImage(3, 2, BufferedImage.TYPE_4BYTE_ABGR);
        picture.setRGB(2, 1, 0x80102030);
        DeviceImage<byte[]> out = context.image(ImageFormat.RGBA8, 3, 2);

        context.build(KERNELS).kernel("swap").over(3, 2).run(BufferedImages.upload(context, picture), out);

        assertThat(BufferedImages.download(out).getRGB(0, 0, 3, 2, null, 0, 3))
                .containsExactly(0, 0, 0, 0, 0, 0x80302010);
    }

    @ParameterizedTest
    @ValueSource(ints = {BufferedImage.TYPE_INT_RGB, BufferedImage.TYPE_3BYTE_BGR, BufferedImage.TYPE_BYTE_INDEXED})
    void partsOfPicturesOfAnyTypeAreUploaded(int type) {
        BufferedImage picture = new BufferedImage(4, 4, type);
        picture.setRGB(2, 1, 0xFF336699);

        assertThat(BufferedImages.upload(context, picture.getSubimage(1, 1, 2, 1))
                        .read())
                .containsExactly(0, 0, 0, -1, 0x33, 0x66, (byte) 0x99, -1);
    }

    @Test
    void greyPicturesKeepTheirLevels() {
        BufferedImage bytes = new BufferedImage(1, 1, BufferedImage.TYPE_BYTE_GRAY);
        bytes.getRaster().setSample(0, 0, 0, 100);
        BufferedImage shorts = new BufferedImage(1, 1, BufferedImage.TYPE_USHORT_GRAY);
        shorts.getRaster().setSample(0, 0, 0, 100 * 257);

        assertThat(BufferedImages.rgba(bytes)).containsExactly(100, 100, 100, -1);
        assertThat(BufferedImages.rgba(shorts)).containsExactly(100, 100, 100, -1);
    }

    @Test
    void everyLevelOfASixteenBitGreyPictureSurvives() {
        BufferedImage picture = new BufferedImage(257, 256, BufferedImage.TYPE_USHORT_GRAY);
        picture.getRaster().setSamples(1, 0, 256, 256, 0, range(0, 1 << 16));

        DeviceImage<short[]> image = BufferedImages.uploadGrey16(context, picture.getSubimage(1, 0, 256, 256));

        assertThat(BufferedImages.downloadGrey16(image).getRaster().getSamples(0, 0, 256, 256, 0, (int[]) null))
                .isEqualTo(range(0, 1 << 16));
        assertThat(firstChannel(image, 255, 127)).isCloseTo(32767f / 65535, within(1e-6f));
    }

    @Test
    void anUploadedGreyPictureCanBeChangedAtOnce() {
        BufferedImage picture = new BufferedImage(2, 2, BufferedImage.TYPE_USHORT_GRAY);
        picture.getRaster().setSamples(0, 0, 2, 2, 0, new int[] {1, 2, 3, 65535});

        DeviceImage<short[]> image = BufferedImages.uploadGrey16(context, picture);
        picture.getRaster().setSample(0, 0, 0, 9);

        assertThat(image.read()).containsExactly(1, 2, 3, -1);
    }

    @Test
    void greyOfFewerBitsIsScaledAndColourIsRefused() {
        BufferedImage bytes = new BufferedImage(2, 1, BufferedImage.TYPE_BYTE_GRAY);
        bytes.getRaster().setSamples(0, 0, 2, 1, 0, new int[] {1, 255});

        assertThat(BufferedImages.grey16(bytes)).containsExactly(257, -1);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> BufferedImages.grey16(new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB)));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> BufferedImages.downloadGrey16(context.image(ImageFormat.RGBA16, 1, 1)));
    }

    @Test
    void kernelsSeeSixteenBitAndHalfChannels() {
        DeviceImage<float[]> halves = context.image(ImageFormat.RGBA_HALF, 2, 1);
        halves.write(new float[] {0, 0, 0, 0, 1.5f, 65504, -2, 0.1f});
        DeviceImage<float[]> swapped = context.image(ImageFormat.RGBA_HALF, 2, 1);
        DeviceImage<short[]> shorts = context.image(ImageFormat.RGBA16, 2, 1);
        shorts.fill(65535);

        context.build(KERNELS).kernel("swap").over(2, 1).run(halves, swapped);

        assertThat(swapped.get(1, 0)).containsExactly(-2, 65504, 1.5f, Half.toFloat(Half.fromFloat(0.1f)));
        assertThat(firstChannel(shorts, 1, 0)).isEqualTo(1);
    }

    private float firstChannel(DeviceImage<?> image, int x, int y) {
        DeviceBuffer<float[]> out = context.buffer(FLOAT, 1);
        Sampler nearest = context.sampler(Sampler.Coordinates.PIXELS, Sampler.Edge.CLAMP, Sampler.Filter.NEAREST);
        context.build(KERNELS).kernel("sample").over(1).run(image, nearest, new float[] {x + 0.5f, y + 0.5f}, out);
        return out.get(0, float.class);
    }

    @Test
    void samplersFilterAndWrap() {
        DeviceImage<float[]> image = context.image(ImageFormat.RGBA_FLOAT, 2, 1);
        image.write(new float[] {2, 0, 0, 0, 4, 0, 0, 0});
        Launch sample = context.build(KERNELS).kernel("sample").over(1);
        DeviceBuffer<float[]> out = context.buffer(FLOAT, 1);

        Sampler linear = context.sampler(Sampler.Coordinates.PIXELS, Sampler.Edge.CLAMP, Sampler.Filter.LINEAR);
        sample.run(image, linear, new float[] {1, 0.5f}, out);
        assertThat(out.read()[0]).isCloseTo(3, within(0.01f));

        Sampler repeat = context.sampler(Sampler.Coordinates.NORMALIZED, Sampler.Edge.REPEAT, Sampler.Filter.NEAREST);
        sample.run(image, Sampler.wrap(context, repeat.handle()), new float[] {1.25f, 0.5f}, out);
        assertThat(out.read()).containsExactly(2);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> sample.run(context.image(ImageFormat.RGBA8, 2, 2, 2), linear, new float[2], out))
                .withMessage("sample: argument 0 (image2d_t in) was given an image 2x2x2 CL_RGBA CL_UNORM_INT8");
    }

    @Test
    void volumesAreTransferredAsynchronouslyAndWrapped() {
        ImageFormat<int[]> format = new ImageFormat<>(CL_RGBA, CL_SIGNED_INT32, INT);
        DeviceImage<int[]> volume = context.image(format, 3, 2, 4);
        volume.writeAsync(range(0, 96));

        DeviceImage<int[]> wrapped = DeviceImage.wrap(context, volume.handle(), INT);

        assertThat(List.of(wrapped.width(), wrapped.height(), wrapped.depth())).containsExactly(3, 2, 4);
        assertThat(wrapped.format()).isEqualTo(format);
        assertThat(wrapped.readAsync().get()).isEqualTo(range(0, 96));
    }

    @Test
    void impossibleImagesAndSamplersAreRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new ImageFormat<>(CL_RGBA, CL_FLOAT, INT))
                .withMessage("CL_FLOAT needs floats, not ints");
        assertThatThrownBy(() -> context.image(ImageFormat.RGBA8, -1, 4)).isInstanceOf(CLException.class);
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> context.sampler(Sampler.Coordinates.PIXELS, Sampler.Edge.REPEAT, Sampler.Filter.NEAREST));
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> DeviceImage.wrap(context, context.buffer(INT, 4).handle(), INT));
    }

    @Test
    void imagesWorkWithoutTheDesktopModule() {
        Fork.Result result =
                Fork.of(Headless.class).option("--limit-modules=java.base").run();

        assertThat(result.succeeded().stdout()).contains("[1, 2, 3, 4]");
    }

    static final class Headless {
        public static void main(String[] args) {
            try (Context context = Context.create()) {
                DeviceImage<byte[]> image = context.image(ImageFormat.RGBA8, 1, 1);
                image.write(new byte[] {1, 2, 3, 4});
                // Frameworks reflect on classes, which loads every type in their signatures.
                System.out.println(Context.class.getMethods().length + DeviceImage.class.getMethods().length);
                System.out.println(Arrays.toString(image.read()));
            }
        }
    }
}
