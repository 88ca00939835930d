package dev.ochre;

import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.Raster;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;

/** Moves pictures between {@link BufferedImage} and the device. No other class needs the module {@code java.desktop}. */
@SuppressWarnings("exports") // java.desktop is optional, and whoever calls this reads it already.
public final class BufferedImages {
    private static final int WHITE16 = 0xffff;

    private BufferedImages() {}

    /**
     * {@return an image in the format <code>RGBA8</code>, with alpha not premultiplied}
     *
     * @param context where to make it
     * @param picture a picture of any type
     */
    public static DeviceImage<byte[]> upload(Context context, BufferedImage picture) {
        return upload(context, ImageFormat.RGBA8, picture, rgba(picture));
    }

    /**
     * {@return an image in the format <code>R16</code>, with every level of a grey picture}
     *
     * @param context where to make it
     * @param picture a picture that {@link #grey16} takes
     */
    public static DeviceImage<short[]> uploadGrey16(Context context, BufferedImage picture) {
        return upload(context, ImageFormat.R16, picture, grey16(picture));
    }

    private static <A> DeviceImage<A> upload(Context context, ImageFormat<A> format, BufferedImage picture, A pixels) {
        DeviceImage<A> image = context.image(format, picture.getWidth(), picture.getHeight());
        try {
            image.write(pixels);
            return image;
        } catch (RuntimeException | Error failure) {
            image.close();
            throw failure;
        }
    }

    /**
     * {@return the levels of a grey picture as the format <code>R16</code> holds them} Fewer than 16 bits are scaled, so
     * that white stays white.
     *
     * @param picture a grey picture of up to 16 unsigned bits, without alpha or a palette, such as {@code TYPE_USHORT_GRAY}
     */
    public static short[] grey16(BufferedImage picture) {
        ColorModel model = picture.getColorModel();
        int storage = model.getTransferType();
        if (!isGrey(model)
                || model.hasAlpha()
                || (storage != DataBuffer.TYPE_BYTE && storage != DataBuffer.TYPE_USHORT)) {
            throw new IllegalArgumentException(
                    "only a grey picture of up to 16 unsigned bits, without alpha or a palette, goes into R16 without"
                            + " loss");
        }
        int width = picture.getWidth();
        long white = (1L << model.getComponentSize(0)) - 1;
        Raster raster = picture.getRaster();
        short[] levels = new short[Math.multiplyExact(width, picture.getHeight())];
        int[] row = new int[width];
        for (int y = 0; y < picture.getHeight(); y++) {
            raster.getSamples(0, y, width, 1, 0, row);
            for (int x = 0; x < width; x++) {
                levels[y * width + x] = (short) ((Math.min(row[x], white) * WHITE16 + white / 2) / white);
            }
        }
        return levels;
    }

    /**
     * {@return a picture of <code>TYPE_USHORT_GRAY</code>}
     *
     * @param image a 2D image or region in the format {@link ImageFormat#R16}
     */
    public static BufferedImage downloadGrey16(DeviceImage<short[]> image) {
        if (!image.format().hasPixelsLike(ImageFormat.R16) || image.depth() != 1) {
            throw new IllegalArgumentException("only a 2D image in R16 makes a 16-bit grey picture, not " + image);
        }
        BufferedImage picture = new BufferedImage(image.width(), image.height(), BufferedImage.TYPE_USHORT_GRAY);
        picture.getRaster().setDataElements(0, 0, image.width(), image.height(), image.read());
        return picture;
    }

    /**
     * {@return the pixels of a picture as the format <code>RGBA8</code> holds them, for an image that exists already}
     *
     * @param picture a picture of any type
     */
    public static byte[] rgba(BufferedImage picture) {
        int width = picture.getWidth();
        ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(4L * width * picture.getHeight()));
        int[] row = new int[width];
        for (int y = 0; y < picture.getHeight(); y++) {
            readRow(picture, y, row);
            for (int argb : row) {
                bytes.putInt(Integer.rotateLeft(argb, Byte.SIZE));
            }
        }
        return bytes.array();
    }

    /**
     * {@return a picture of <code>TYPE_INT_ARGB</code>}
     *
     * @param image a 2D image or region in the format {@link ImageFormat#RGBA8}
     */
    public static BufferedImage download(DeviceImage<byte[]> image) {
        if (!image.format().hasPixelsLike(ImageFormat.RGBA8) || image.depth() != 1) {
            throw new IllegalArgumentException("only a 2D image in RGBA8 makes a BufferedImage, not " + image);
        }
        IntBuffer pixels = ByteBuffer.wrap(image.read()).asIntBuffer();
        BufferedImage picture = new BufferedImage(image.width(), image.height(), BufferedImage.TYPE_INT_ARGB);
        int[] row = new int[image.width()];
        for (int y = 0; y < image.height(); y++) {
            for (int x = 0; x < row.length; x++) {
                row[x] = Integer.rotateRight(pixels.get(), Byte.SIZE);
            }
            picture.getRaster().setDataElements(0, y, row.length, 1, row);
        }
        return picture;
    }

    private static boolean isGrey(ColorModel model) {
        return model instanceof ComponentColorModel && model.getColorSpace().getType() == ColorSpace.TYPE_GRAY;
    }

    private static void readRow(BufferedImage picture, int y, int[] argb) {
        ColorModel model = picture.getColorModel();
        if (!isGrey(model)) {
            picture.getRGB(0, y, argb.length, 1, argb, 0, argb.length);
            return;
        }
        // getRGB takes grey for linear light, and so brightens a grey PNG or JPEG: 128 would become 188.
        Object pixel = null;
        float[] grey = new float[model.getNumComponents()];
        for (int x = 0; x < argb.length; x++) {
            pixel = picture.getRaster().getDataElements(x, y, pixel);
            model.getNormalizedComponents(pixel, grey, 0);
            int level = Math.max(0, Math.min(255, Math.round(grey[0] * 255)));
            argb[x] = model.getAlpha(pixel) << 24 | level * 0x010101;
        }
    }
}
