package dev.ochre;

import static org.jocl.CL.clEnqueueCopyBuffer;
import static org.jocl.CL.clEnqueueCopyBufferToImage;
import static org.jocl.CL.clEnqueueCopyImage;
import static org.jocl.CL.clEnqueueCopyImageToBuffer;

import dev.ochre.CommandQueue.Command;
import java.util.Arrays;

/** Copies on the device, between any two of buffers and images. */
final class Copies {
    private Copies() {}

    /** Both must hold the same arrays in the same way, and two images must also agree in format and sizes. */
    static void requireAlike(DeviceMemory<?> source, DeviceMemory<?> target) {
        boolean isAlike = source.type().hasArraysLike(target.type()) && source.bytes() == target.bytes();
        if (source instanceof DeviceImage<?> from && target instanceof DeviceImage<?> to) {
            isAlike &= from.format().hasPixelsLike(to.format()) && Arrays.equals(from.sizes(), to.sizes());
        }
        if (!isAlike) {
            throw new IllegalArgumentException("cannot copy " + source + " to " + target);
        }
    }

    /** An image decides how much is copied. */
    static Command command(DeviceMemory<?> source, DeviceMemory<?> target) {
        if (source instanceof DeviceImage<?> from) {
            return target instanceof DeviceImage<?> to ? between(from, to) : between(from, (DeviceBuffer<?>) target);
        }
        DeviceBuffer<?> from = (DeviceBuffer<?>) source;
        return target instanceof DeviceImage<?> to ? between(from, to) : between(from, (DeviceBuffer<?>) target);
    }

    private static Command between(DeviceBuffer<?> from, DeviceBuffer<?> to) {
        return from.unlessEmpty((queue, count, waits, event) -> clEnqueueCopyBuffer(
                queue,
                from.openHandle(),
                to.openHandle(),
                from.byteOffset,
                to.byteOffset,
                from.bytes(),
                count,
                waits,
                event));
    }

    private static Command between(DeviceBuffer<?> from, DeviceImage<?> to) {
        return to.unlessEmpty((queue, count, waits, event) -> clEnqueueCopyBufferToImage(
                queue,
                from.openHandle(),
                to.openHandle(),
                from.byteOffset,
                to.origin(),
                to.sizes(),
                count,
                waits,
                event));
    }

    private static Command between(DeviceImage<?> from, DeviceBuffer<?> to) {
        return from.unlessEmpty((queue, count, waits, event) -> clEnqueueCopyImageToBuffer(
                queue,
                from.openHandle(),
                to.openHandle(),
                from.origin(),
                from.sizes(),
                to.byteOffset,
                count,
                waits,
                event));
    }

    private static Command between(DeviceImage<?> from, DeviceImage<?> to) {
        return from.unlessEmpty((queue, count, waits, event) -> clEnqueueCopyImage(
                queue,
                from.openHandle(),
                to.openHandle(),
                from.origin(),
                to.origin(),
                from.sizes(),
                count,
                waits,
                event));
    }
}
