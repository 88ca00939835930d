package dev.ochre;

import java.util.ArrayList;
import java.util.List;

/** A copy between buffers or images of different contexts, by way of host memory. */
final class CrossCopy {
    /** In parts, so that one is written while the next is read, and no size is too large for a Java buffer. */
    static final long PART_BYTES = 32L << 20;

    private CrossCopy() {}

    /** Enqueues the reads and the writes, and gives the end of all the writes. */
    static <A> Event start(
            CommandQueue reader, DeviceMemory<A> source, CommandQueue writer, DeviceMemory<A> target, Event... after) {
        Copies.requireAlike(source, target);
        if (source.bytes() > PART_BYTES
                && source instanceof DeviceBuffer<A> from
                && target instanceof DeviceBuffer<A> to) {
            try (DeviceBuffer<A> alike = to.viewAs(from.type())) {
                return inParts(reader, from, writer, alike, after);
            }
        }
        return reader.stagedCopy(source, writer, target, after);
    }

    private static <A> Event inParts(
            CommandQueue reader, DeviceBuffer<A> source, CommandQueue writer, DeviceBuffer<A> target, Event... after) {
        long partLength = Math.max(1, PART_BYTES / source.type().bytes());
        List<Event> writes = new ArrayList<>();
        try {
            for (long start = 0; start < source.length(); start += partLength) {
                long length = Math.min(partLength, source.length() - start);
                try (DeviceBuffer<A> from = source.slice(start, length);
                        DeviceBuffer<A> to = target.slice(start, length)) {
                    writes.add(reader.stagedCopy(from, writer, to, after));
                }
            }
            // The writes fail together, and a driver may crash if two events of one wait list do.
            try (Event written = Event.endOfAll(writes, writer)) {
                return writer.marker(written);
            }
        } finally {
            writes.forEach(Event::close);
        }
    }
}
