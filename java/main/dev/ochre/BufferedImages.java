package dev.ochre;

import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferUShort;
import java.awt.image.Raster;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.ShortBuffer;

/** Moves pictures between {@link BufferedImage} and the device. Nothing else needs the module {@code java.desktop}. */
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
        return upload(context, ImageFormat.RGBA8, picture, ByteBuffer.wrap(rgba(picture)));
    }

    /**
     * {@return an image in the format <code>R16</code>, with every level of a grey picture}
     *
     * @param context where to make it
     * @param picture a picture that {@link #grey16} takes
     */
    public static DeviceImage<short[]> uploadGrey16(Context context, BufferedImage picture) {
        short[] own = Pictures.ownGrey16(picture);
        return upload(context, ImageFormat.R16, picture, ShortBuffer.wrap(own != null ? own : grey16(picture)));
    }

    private static <A> DeviceImage<A> upload(
            Context context, ImageFormat<A> format, BufferedImage picture, Buffer pixels) {
        return context.image(format, picture.getWidth(), picture.getHeight(), HostMemory.of(pixels));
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
        if (!Pictures.isGrey(model)
                || model.hasAlpha()
                || (storage != DataBuffer.TYPE_BYTE && storage != DataBuffer.TYPE_USHORT)) {
            throw new IllegalArgumentException(
                    "only a grey picture of up to 16 unsigned bits, without alpha or a palette, goes into R16 without"
                            + " loss");
        }
        if (Pictures.typeOf(picture) == BufferedImage.TYPE_USHORT_GRAY) {
            return (short[]) picture.getRaster().getDataElements(0, 0, picture.getWidth(), picture.getHeight(), null);
        }
        int width = picture.getWidth();
        long white = (1L << model.getComponentSize(0)) - 1;
        Raster raster = picture.getRaster();
        short[] levels = new short[Math.multiplyExact(width, picture.getHeight())];
        Object pixel = null;
        int[] level = new int[1];
        for (int y = 0; y < picture.getHeight(); y++) {
            for (int x = 0; x < width; x++) {
                // As getRGB finds it. getSamples looks elsewhere if the buffer has an offset.
                pixel = raster.getDataElements(x, y, pixel);
                model.getComponents(pixel, level, 0);
                levels[y * width + x] = (short) ((Math.min(level[0], white) * WHITE16 + white / 2) / white);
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
        image.readInto(((DataBufferUShort) picture.getRaster().getDataBuffer()).getData());
        return picture;
    }

    /**
     * {@return the pixels of a picture as the format <code>RGBA8</code> holds them, for an image that exists already}
     *
     * @param picture a picture of any type
     */
    public static byte[] rgba(BufferedImage picture) {
        int width = picture.getWidth();
        byte[] bytes = new byte[Math.toIntExact(4L * width * picture.getHeight())];
        IntBuffer pixels = asPixels(ByteBuffer.wrap(bytes));
        Pictures.Rows rows = Pictures.rowsOf(picture);
        int[] row = new int[width];
        for (int y = 0; y < picture.getHeight(); y++) {
            rows.read(y, row);
            pixels.put(swapRedAndBlue(row));
        }
        return bytes;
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
        image.requireOpen();
        BufferedImage picture = new BufferedImage(image.width(), image.height(), BufferedImage.TYPE_INT_ARGB);
        image.context.queue().readThroughStaging(image, rgba -> {
            IntBuffer pixels = asPixels(rgba);
            int[] row = new int[picture.getWidth()];
            for (int y = 0; y < picture.getHeight(); y++) {
                pixels.get(row);
                picture.getRaster().setDataElements(0, y, row.length, 1, swapRedAndBlue(row));
            }
        });
        return picture;
    }

    /** Each int is ABGR. */
    private static IntBuffer asPixels(ByteBuffer rgba) {
        return rgba.order(ByteOrder.LITTLE_ENDIAN).asIntBuffer();
    }

    private static int[] swapRedAndBlue(int[] row) {
        for (int x = 0; x < row.length; x++) {
            row[x] = (row[x] & 0xff00ff00) | Integer.rotateLeft(row[x] & 0x00ff00ff, 16);
        }
        return row;
    }
}
