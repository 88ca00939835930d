package dev.ochre;

import static org.jocl.CL.clEnqueueCopyBuffer;
import static org.jocl.CL.clEnqueueFillBuffer;
import static org.jocl.CL.clEnqueueFillImage;

import dev.ochre.CommandQueue.Command;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jocl.Pointer;

/** Repeats a pattern of any size over a buffer or an image. */
final class Fills {
    /** The driver takes the powers of two up to this. */
    private static final int MAX_PATTERN_BYTES = 128;
    /** How much of any other pattern the host repeats, to save commands. */
    private static final int SEED_BYTES = 4 << 10;
    /** The most device memory that filling an image takes, unless one row is larger. */
    private static final long BAND_BYTES = 8 << 20;

    private Fills() {}

    static <A> ByteBuffer bytesOf(ElementType<A> type, A pattern) {
        int size = Math.multiplyExact(type.lengthOf(pattern), type.bytes());
        ByteBuffer bytes = ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
        type.put(bytes, pattern, 0);
        return bytes;
    }

    static Command zeros(DeviceBuffer<?> buffer) {
        int size =
                Math.min(MAX_PATTERN_BYTES, Integer.lowestOneBit(buffer.type().bytes()));
        return command(buffer, ByteBuffer.allocate(size));
    }

    /** {@code queue} runs in order. */
    static void fill(CommandQueue queue, DeviceBuffer<?> buffer, ByteBuffer pattern) {
        int size = pattern.limit();
        long bytes = buffer.bytes();
        if (size == 0 || bytes % size != 0) {
            throw new IllegalArgumentException(
                    "a pattern of " + size / buffer.type().bytes() + " elements does not divide " + buffer);
        }
        if (bytes == 0 || (Integer.bitCount(size) == 1 && size <= MAX_PATTERN_BYTES && buffer.byteOffset % size == 0)) {
            queue.run(command(buffer, pattern));
            return;
        }
        int seed = (int) Math.min(bytes, Math.max(1, SEED_BYTES / size) * (long) size);
        try (DeviceBuffer<?> start = buffer.slice(0, seed / buffer.type().bytes())) {
            queue.stagedWrite(start, staging -> repeat(pattern, staging)).close();
        }
        for (long done = seed; done < bytes; done *= 2) {
            queue.run(copyStart(buffer, done, Math.min(done, bytes - done)));
        }
    }

    static void fill(CommandQueue queue, DeviceImage<?> image, ByteBuffer pixel) {
        // A CPU's driver copies faster than it fills, and a GPU's may block in the fill of a volume.
        Pointer colour = image.context.hasGpu && !image.isVolume() ? FillColours.of(image.format(), pixel) : null;
        if (colour == null) {
            fillFromBuffer(queue, image, pixel);
        } else {
            queue.run((handle, count, waits, event) -> clEnqueueFillImage(
                    handle, image.openHandle(), colour, image.origin(), image.sizes(), count, waits, event));
        }
    }

    private static <A> void fillFromBuffer(CommandQueue queue, DeviceImage<A> image, ByteBuffer pixel) {
        int width = image.width();
        long rowBytes = (long) width * pixel.limit();
        int rows = (int) Math.max(1, Math.min(image.height(), BAND_BYTES / rowBytes));
        int planes = (int) Math.max(1, Math.min(image.depth(), BAND_BYTES / rowBytes / image.height()));
        long length = image.type().elementsIn(rowBytes * rows * planes);
        try (DeviceBuffer<A> band = DeviceBuffer.undefined(image.context, image.type(), length)) {
            fill(queue, band, pixel);
            for (int z = 0; z < image.depth(); z += planes) {
                for (int y = 0; y < image.height(); y += rows) {
                    int height = Math.min(rows, image.height() - y);
                    int depth = Math.min(planes, image.depth() - z);
                    try (DeviceImage<A> part = image.region(0, y, z, width, height, depth)) {
                        queue.run(Copies.command(band, part));
                    }
                }
            }
        }
    }

    private static void repeat(ByteBuffer pattern, ByteBuffer target) {
        for (int at = 0; at < target.limit(); at += pattern.limit()) {
            target.put(at, pattern, 0, pattern.limit());
        }
    }

    private static Command command(DeviceBuffer<?> buffer, ByteBuffer pattern) {
        Pointer start = Pointer.to(pattern);
        return buffer.unlessEmpty((queue, count, waits, event) -> clEnqueueFillBuffer(
                queue,
                buffer.openHandle(),
                start,
                pattern.limit(),
                buffer.byteOffset,
                buffer.bytes(),
                count,
                waits,
                event));
    }

    private static Command copyStart(DeviceBuffer<?> buffer, long to, long bytes) {
        long start = buffer.byteOffset;
        return (queue, count, waits, event) -> clEnqueueCopyBuffer(
                queue, buffer.openHandle(), buffer.openHandle(), start, start + to, bytes, count, waits, event);
    }
}
