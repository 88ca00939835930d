package dev.ochre;

import static java.awt.image.BufferedImage.*;

import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.ComponentSampleModel;
import java.awt.image.DataBufferUShort;
import java.awt.image.Raster;
import org.jspecify.annotations.Nullable;

/** Reads pictures. {@code getRGB} makes several calls for each pixel, so the usual types are read from their rasters. */
final class Pictures {
    private static final int OPAQUE = 0xff000000;

    interface Rows {
        void read(int y, int[] argb);
    }

    private Pictures() {}

    static boolean isGrey(ColorModel model) {
        return model instanceof ComponentColorModel && model.getColorSpace().getType() == ColorSpace.TYPE_GRAY;
    }

    /** The picture's type, or {@code TYPE_CUSTOM} if that would mislead a reader of its raster. */
    static int typeOf(BufferedImage picture) {
        // A raster's methods disagree on whether the offset of its buffer counts.
        boolean hasOffset = picture.getRaster().getDataBuffer().getOffset() != 0;
        // coerceData premultiplies a picture, and leaves its type as it was.
        return hasOffset || picture.isAlphaPremultiplied() ? TYPE_CUSTOM : picture.getType();
    }

    /** The picture's own array, if that is its 16-bit levels and nothing else. */
    static short @Nullable [] ownGrey16(BufferedImage picture) {
        if (typeOf(picture) == TYPE_USHORT_GRAY
                && picture.getSampleModel() instanceof ComponentSampleModel layout
                && layout.getScanlineStride() == picture.getWidth()
                && picture.getRaster().getDataBuffer() instanceof DataBufferUShort levels
                && levels.getData().length == (long) picture.getWidth() * picture.getHeight()) {
            return levels.getData();
        }
        return null;
    }

    static Rows rowsOf(BufferedImage picture) {
        Raster raster = picture.getRaster();
        ColorModel model = picture.getColorModel();
        // getRGB takes grey for linear light, and so brightens a grey PNG or JPEG: 128 would become 188.
        if (isGrey(model)) {
            return typeOf(picture) == TYPE_BYTE_GRAY ? rowsOfBytes(raster) : rowsOfGrey(raster, model);
        }
        // A picture with a colour profile of its own can have one of these types too.
        return switch (model.getColorSpace().isCS_sRGB() ? typeOf(picture) : TYPE_CUSTOM) {
            case TYPE_INT_ARGB -> rowsOfInts(raster, 0);
            case TYPE_INT_RGB -> rowsOfInts(raster, OPAQUE);
            case TYPE_3BYTE_BGR, TYPE_4BYTE_ABGR -> rowsOfBytes(raster);
            default -> (y, argb) -> picture.getRGB(0, y, argb.length, 1, argb, 0, argb.length);
        };
    }

    private static Rows rowsOfInts(Raster raster, int alpha) {
        return (y, argb) -> {
            raster.getDataElements(0, y, argb.length, 1, argb);
            for (int x = 0; x < argb.length; x++) {
                argb[x] |= alpha;
            }
        };
    }

    /** The bands are grey, or red, green, blue and perhaps alpha. */
    private static Rows rowsOfBytes(Raster raster) {
        int bands = raster.getNumBands();
        int step = bands == 1 ? 0 : 1;
        int[] samples = new int[Math.multiplyExact(bands, raster.getWidth())];
        return (y, argb) -> {
            raster.getPixels(0, y, argb.length, 1, samples);
            for (int x = 0; x < argb.length; x++) {
                int red = x * bands;
                int alpha = bands == 4 ? samples[red + 3] << 24 : OPAQUE;
                argb[x] = alpha | samples[red] << 16 | samples[red + step] << 8 | samples[red + 2 * step];
            }
        };
    }

    private static Rows rowsOfGrey(Raster raster, ColorModel model) {
        return (y, argb) -> {
            Object pixel = null;
            float[] grey = new float[model.getNumComponents()];
            for (int x = 0; x < argb.length; x++) {
                pixel = raster.getDataElements(x, y, pixel);
                model.getNormalizedComponents(pixel, grey, 0);
                int level = Math.max(0, Math.min(255, Math.round(grey[0] * 255)));
                argb[x] = model.getAlpha(pixel) << 24 | level * 0x010101;
            }
        };
    }
}
