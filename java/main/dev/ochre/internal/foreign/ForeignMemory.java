package dev.ochre.internal.foreign;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Memory that is neither an array nor a buffer: another library's address, or a {@code MemorySegment}. */
public final class ForeignMemory {
    /** The size given to an address that came with none. */
    public static final long UNBOUNDED = 1L << 57;

    private final long address;
    private final long size;
    private final @Nullable Object segment;
    private final boolean isCopied;

    private ForeignMemory(long address, long size, @Nullable Object segment, boolean isCopied) {
        this.address = address;
        this.size = Math.min(size, UNBOUNDED);
        this.segment = segment;
        this.isCopied = isCopied;
    }

    public static ForeignMemory at(long address, long size) {
        return new ForeignMemory(address, size, null, false);
    }

    public static ForeignMemory of(Object segment) {
        Segments segments = Segments.forObject(segment);
        boolean isFixed = segments.isNative(segment) && !segments.canBeClosed(segment);
        return new ForeignMemory(segments.address(segment), segments.size(segment), segment, !isFixed);
    }

    /** The segment behind a direct buffer, if that is a view of memory whose arena can be closed. */
    public static @Nullable Object closableSegmentOf(Buffer direct) {
        return Segments.closableBehind(direct);
    }

    public long address() {
        return address;
    }

    public long size() {
        return size;
    }

    /** Whether the memory can move or be closed, so that the driver must never be given its address. */
    public boolean isCopied() {
        return isCopied;
    }

    public boolean isReadOnly() {
        return segment != null && Segments.forObject(segment).isReadOnly(segment);
    }

    public boolean isAccessible() {
        return !isCopied || segment == null || Segments.forObject(segment).isAccessible(segment);
    }

    /** Called by the native library. Returns false if the segment has been closed. */
    public boolean copy(long position, ByteBuffer other, boolean toSegment) {
        return segment != null && Segments.forObject(segment).copy(segment, position, other, toSegment);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ForeignMemory memory
                && address == memory.address
                && size == memory.size
                && Objects.equals(segment, memory.segment);
    }

    @Override
    public int hashCode() {
        return Long.hashCode(address);
    }
}
