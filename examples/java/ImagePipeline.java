package examples;

import dev.ochre.BufferedImages;
import dev.ochre.Context;
import dev.ochre.DeviceImage;
import dev.ochre.Event;
import dev.ochre.ImageFormat;
import dev.ochre.Source;
import java.awt.image.BufferedImage;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Blurs the frames of a film. Uploads, kernels and downloads each have a queue, so while one frame is blurred, the next
 * goes up and the last comes down. Run it with {@code -Dochre.trace=out.json} to see that.
 */
public final class ImagePipeline {
    private static final int WIDTH = 640;
    private static final int HEIGHT = 360;
    private static final int FRAMES = 12;
    private static final int IN_FLIGHT = 3;

    /** The images of one frame on its way, and the event after which the next frame may have them. */
    private record Slot(DeviceImage<byte[]> sharp, DeviceImage<byte[]> blurred, Event free) {}

    private ImagePipeline() {}

    public static void main(String[] args) {
        try (var context = Context.create()) {
            var blur = context.build(Source.resource(ImagePipeline.class, "/blur.cl"))
                    .kernel("blur")
                    .over(WIDTH, HEIGHT);
            var uploads = context.newQueue();
            var downloads = context.newQueue();
            Slot[] slots = new Slot[IN_FLIGHT];
            for (int i = 0; i < slots.length; i++) {
                slots[i] = new Slot(
                        context.image(ImageFormat.RGBA8, WIDTH, HEIGHT),
                        context.image(ImageFormat.RGBA8, WIDTH, HEIGHT),
                        downloads.marker());
            }

            List<CompletableFuture<Void>> checks = new ArrayList<>();
            for (int frame = 0; frame < FRAMES; frame++) {
                Slot slot = slots[frame % IN_FLIGHT];
                byte[] pixels = BufferedImages.rgba(draw(frame));
                var uploaded = uploads.writeAsync(slot.sharp(), pixels, slot.free());
                var blurred = blur.after(uploaded).submit(slot.sharp(), slot.blurred());
                var downloaded = downloads.readAsync(slot.blurred(), blurred);
                slots[frame % IN_FLIGHT] = new Slot(slot.sharp(), slot.blurred(), downloaded);
                checks.add(downloaded.future().thenAccept(result -> check(pixels, result)));
            }
            checks.forEach(CompletableFuture::join);
            System.out.println("ImagePipeline: blurred " + FRAMES + " frames on " + context.device());
        }
    }

    /** Rings around a moving centre. */
    private static BufferedImage draw(int frame) {
        var picture = new BufferedImage(WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++) {
                int dx = x - frame * WIDTH / FRAMES;
                int dy = y - HEIGHT / 2;
                picture.setRGB(x, y, (int) Math.sqrt(dx * dx + dy * dy) / 8 % 2 == 0 ? 0xCC7722 : 0x203040);
            }
        }
        return picture;
    }

    private static void check(byte[] sharp, byte[] blurred) {
        for (int i = 0; i < sharp.length; i++) {
            int sum = 0;
            for (int neighbour = 0; neighbour < 9; neighbour++) {
                int x = Math.max(0, Math.min(WIDTH - 1, i / 4 % WIDTH + neighbour % 3 - 1));
                int y = Math.max(0, Math.min(HEIGHT - 1, i / 4 / WIDTH + neighbour / 3 - 1));
                sum += Byte.toUnsignedInt(sharp[(y * WIDTH + x) * 4 + i % 4]);
            }
            if (Math.abs(sum / 9.0 - Byte.toUnsignedInt(blurred[i])) > 1) {
                throw new AssertionError("wrong value in pixel " + i / 4);
            }
        }
    }
}
