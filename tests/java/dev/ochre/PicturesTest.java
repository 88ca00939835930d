package dev.ochre;

import static org.assertj.core.api.Assertions.assertThat;

import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.DataBufferUShort;
import java.awt.image.Raster;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PicturesTest {
    private static final int WIDTH = 37;
    private static final int HEIGHT = 11;

    static IntStream colourTypes() {
        return IntStream.rangeClosed(BufferedImage.TYPE_INT_RGB, BufferedImage.TYPE_BYTE_INDEXED)
                .filter(type -> type != BufferedImage.TYPE_BYTE_GRAY && type != BufferedImage.TYPE_USHORT_GRAY);
    }

    @ParameterizedTest
    @MethodSource("colourTypes")
    void coloursAreThoseOfGetRgb(int type) {
        partsOf(noise(type)).forEach(part -> assertThat(argb(part)).isEqualTo(getRgb(part)));
    }

    @ParameterizedTest
    @ValueSource(ints = {BufferedImage.TYPE_INT_ARGB, BufferedImage.TYPE_4BYTE_ABGR})
    void aPictureThatWasPremultipliedLaterIsDivided(int type) {
        BufferedImage picture = new BufferedImage(1, 1, type);
        picture.setRGB(0, 0, 0x33ff00ff);
        picture.coerceData(true);

        assertThat(argb(picture)).containsExactly(0x33ff00ff);
    }

    @Test
    void anotherColourSpaceIsConverted() {
        ColorSpace linear = ColorSpace.getInstance(ColorSpace.CS_LINEAR_RGB);
        var model = new ComponentColorModel(linear, false, false, Transparency.OPAQUE, DataBuffer.TYPE_BYTE);
        BufferedImage plain = noise(BufferedImage.TYPE_3BYTE_BGR);
        BufferedImage picture = new BufferedImage(model, plain.getRaster(), false, null);

        assertThat(argb(picture)).isEqualTo(getRgb(picture)).isNotEqualTo(getRgb(plain));
    }

    @ParameterizedTest
    @ValueSource(ints = {BufferedImage.TYPE_BYTE_GRAY, BufferedImage.TYPE_USHORT_GRAY})
    void greyLevelsAreScaledSamples(int type) {
        int scale = type == BufferedImage.TYPE_BYTE_GRAY ? 257 : 1;
        for (BufferedImage part : partsOf(noise(type))) {
            int[] samples = part.getRaster().getPixels(0, 0, part.getWidth(), part.getHeight(), (int[]) null);
            short[] levels = BufferedImages.grey16(part);
            int[] argb = argb(part);
            for (int i = 0; i < samples.length; i++) {
                assertThat(levels[i]).isEqualTo((short) (samples[i] * scale));
                assertThat(argb[i]).isEqualTo(0xff000000 | 0x010101 * Math.round(samples[i] * scale / 257f));
            }
        }
    }

    @Test
    void greyLevelsInABufferWithAnOffsetAreThoseThatWereSet() {
        var levels = new DataBufferUShort(new short[6], 4, 2);
        var raster = Raster.createInterleavedRaster(levels, 2, 2, 2, 1, new int[1], null);
        var picture = new BufferedImage(noise(BufferedImage.TYPE_USHORT_GRAY).getColorModel(), raster, false, null);
        picture.setRGB(1, 0, 0xffffffff);

        assertThat(BufferedImages.grey16(picture)).containsExactly(0, -1, 0, 0);
        assertThat(argb(picture)).isEqualTo(getRgb(picture));
    }

    @Test
    void coloursInABufferWithAnOffsetAreThoseThatWereSet() {
        var raster = Raster.createInterleavedRaster(
                new DataBufferByte(new byte[6], 3, 3), 1, 1, 3, 3, new int[] {2, 1, 0}, null);
        var picture = new BufferedImage(noise(BufferedImage.TYPE_3BYTE_BGR).getColorModel(), raster, false, null);
        picture.setRGB(0, 0, 0xff102030);

        assertThat(argb(picture)).containsExactly(0xff102030);
    }

    @Test
    void onlyAWholeGreyPictureLendsItsArray() {
        BufferedImage picture = noise(BufferedImage.TYPE_USHORT_GRAY);
        short[] own = Pictures.ownGrey16(picture);

        assertThat(BufferedImages.grey16(picture)).isEqualTo(own).isNotSameAs(own);
        assertThat(partsOf(picture).stream().skip(1).map(Pictures::ownGrey16)).containsOnlyNulls();
    }

    private static BufferedImage noise(int type) {
        BufferedImage picture = new BufferedImage(WIDTH, HEIGHT, type);
        DataBuffer data = picture.getRaster().getDataBuffer();
        Random random = new Random(type);
        IntStream.range(0, data.getSize()).forEach(i -> data.setElem(i, random.nextInt()));
        return picture;
    }

    private static List<BufferedImage> partsOf(BufferedImage picture) {
        return List.of(
                picture,
                picture.getSubimage(3, 2, 20, 7),
                picture.getSubimage(0, 0, WIDTH, 4),
                picture.getSubimage(0, 4, WIDTH, HEIGHT - 4));
    }

    private static int[] getRgb(BufferedImage picture) {
        return picture.getRGB(0, 0, picture.getWidth(), picture.getHeight(), null, 0, picture.getWidth());
    }

    private static int[] argb(BufferedImage picture) {
        ByteBuffer rgba = ByteBuffer.wrap(BufferedImages.rgba(picture));
        return IntStream.range(0, rgba.limit() / 4)
                .map(i -> Integer.rotateRight(rgba.getInt(4 * i), 8))
                .toArray();
    }
}
