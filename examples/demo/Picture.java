package demo;

import java.awt.Color;
import java.awt.GradientPaint;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import javax.imageio.ImageIO;

/** A grey picture, one byte to a pixel, with the two filters of filters.cl in plain Java. */
final class Picture {
    private static final int[] BINOMIAL = {1, 4, 6, 4, 1};

    final int width;
    final int height;
    final byte[] pixels;

    Picture(int width, int height) {
        this.width = width;
        this.height = height;
        this.pixels = new byte[Math.multiplyExact(width, height)];
    }

    static Picture read(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new IOException(Files.exists(file) ? "not a file" : "no such file");
        }
        BufferedImage image = ImageIO.read(file.toFile());
        if (image == null) {
            throw new IOException("not a PNG or JPEG image");
        }
        return of(image);
    }

    /** Overlapping discs and boxes on a gradient. */
    static Picture draw() {
        BufferedImage image = new BufferedImage(1920, 1080, BufferedImage.TYPE_INT_RGB);
        Graphics2D canvas = image.createGraphics();
        canvas.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        canvas.setPaint(new GradientPaint(0, 0, new Color(0xCC7722), 1920, 1080, Color.DARK_GRAY));
        canvas.fillRect(0, 0, 1920, 1080);
        Random random = new Random(1);
        for (int shape = 0; shape < 60; shape++) {
            int size = 60 + random.nextInt(300);
            int corner = shape % 2 == 0 ? size : 30;
            canvas.setColor(new Color(random.nextInt(1 << 24)));
            canvas.fillRoundRect(random.nextInt(1800) - 60, random.nextInt(1000) - 60, size, size, corner, corner);
        }
        canvas.dispose();
        return of(image);
    }

    /** The image's brightness, as seen on white paper where it is transparent. */
    private static Picture of(BufferedImage image) {
        Picture picture = new Picture(image.getWidth(), image.getHeight());
        int[] row = new int[picture.width];
        for (int y = 0; y < picture.height; y++) {
            image.getRGB(0, y, row.length, 1, row, 0, row.length);
            for (int x = 0; x < row.length; x++) {
                int alpha = row[x] >>> 24;
                int luma = (77 * ((row[x] >> 16) & 255) + 150 * ((row[x] >> 8) & 255) + 29 * (row[x] & 255)) / 256;
                picture.pixels[y * row.length + x] = (byte) (luma * alpha / 255 + 255 - alpha);
            }
        }
        return picture;
    }

    void write(Path file) throws IOException {
        BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_BYTE_GRAY);
        image.getRaster().setDataElements(0, 0, width, height, pixels);
        try (OutputStream png = Files.newOutputStream(file)) {
            ImageIO.write(image, "png", png);
        }
    }

    Picture blur() {
        Picture result = new Picture(width, height);
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                int sum = 0;
                for (int dy = -2; dy <= 2; dy++) {
                    for (int dx = -2; dx <= 2; dx++) {
                        sum += BINOMIAL[dy + 2] * BINOMIAL[dx + 2] * pixel(x + dx, y + dy);
                    }
                }
                result.pixels[y * width + x] = (byte) ((sum + 128) / 256);
            }
        }
        return result;
    }

    Picture edges() {
        Picture result = new Picture(width, height);
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                int across = 0;
                int down = 0;
                for (int d = -1; d <= 1; d++) {
                    int weight = d == 0 ? 2 : 1;
                    across += weight * (pixel(x + 1, y + d) - pixel(x - 1, y + d));
                    down += weight * (pixel(x + d, y + 1) - pixel(x + d, y - 1));
                }
                result.pixels[y * width + x] = (byte) Math.min(Math.abs(across) + Math.abs(down), 255);
            }
        }
        return result;
    }

    private int pixel(int x, int y) {
        int column = Math.max(0, Math.min(x, width - 1));
        int row = Math.max(0, Math.min(y, height - 1));
        return Byte.toUnsignedInt(pixels[row * width + column]);
    }
}
