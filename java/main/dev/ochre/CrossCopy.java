package dev.ochre;

import java.util.ArrayList;
import java.util.List;

/** A copy between buffers of different contexts, by way of host memory. */
final class CrossCopy {
    /** In parts, so that one is written while the next is read, and no size is too large for a Java buffer. */
    static final long PART_BYTES = 32L << 20;

    private CrossCopy() {}

    /** Enqueues the reads and the writes, and gives the end of all the writes. */
    static <A> Event start(
            CommandQueue reader, DeviceBuffer<A> source, CommandQueue writer, DeviceBuffer<A> target, Event... after) {
        source.requireCopyableTo(target);
        long partLength = Math.max(1, PART_BYTES / source.type().bytes());
        if (source.length() <= partLength) {
            return reader.stagedCopy(source, writer, target, after);
        }
        List<Event> writes = new ArrayList<>();
        try {
            for (long start = 0; start < source.length(); start += partLength) {
                long length = Math.min(partLength, source.length() - start);
                try (DeviceBuffer<A> from = source.slice(start, length);
                        DeviceBuffer<A> to = target.slice(start, length)) {
                    writes.add(reader.stagedCopy(from, writer, to, after));
                }
            }
            return writer.marker(writes.toArray(Event[]::new));
        } finally {
            writes.forEach(Event::close);
        }
    }
}
