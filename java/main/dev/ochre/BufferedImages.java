package dev.ochre;

import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;

/** Moves pictures between {@link BufferedImage} and the device. No other class needs the module {@code java.desktop}. */
@SuppressWarnings("exports") // java.desktop is optional, and whoever calls this reads it already.
public final class BufferedImages {
    private BufferedImages() {}

    /**
     * {@return an image in the format <code>RGBA8</code>, with alpha not premultiplied}
     *
     * @param context where to make it
     * @param picture a picture of any type
     */
    public static DeviceImage<byte[]> upload(Context context, BufferedImage picture) {
        DeviceImage<byte[]> image = context.image(ImageFormat.RGBA8, picture.getWidth(), picture.getHeight());
        try {
            image.write(rgba(picture));
            return image;
        } catch (RuntimeException failure) {
            image.close();
            throw failure;
        }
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
     * @param image a 2D image in the format {@link ImageFormat#RGBA8}
     */
    public static BufferedImage download(DeviceImage<byte[]> image) {
        if (!image.format().equals(ImageFormat.RGBA8) || image.depth() != 1) {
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

    private static void readRow(BufferedImage picture, int y, int[] argb) {
        ColorModel model = picture.getColorModel();
        if (!(model instanceof ComponentColorModel) || model.getColorSpace().getType() != ColorSpace.TYPE_GRAY) {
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
