package dev.ochre;

import dev.ochre.internal.foreign.ForeignMemory;
import dev.ochre.internal.layout.NioBuffers;
import dev.ochre.internal.layout.Primitive;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.function.Function;
import org.jocl.Interop;
import org.jocl.Pointer;
import org.jspecify.annotations.Nullable;

/**
 * An NIO buffer, a mapped file or a {@code MemorySegment}, as the source or the target of a transfer. It holds elements as
 * the device does: a {@code float3} has its padding, and a {@code half} is 16 bits.
 */
public final class HostMemory {
    /** The user's own, since a mapping's view keeps it from being collected, and is emptied when it is closed. */
    private final @Nullable Buffer original;

    /** Set if the original is a view of a {@link HostBuffer}. */
    private final @Nullable MappedRegion mapping;

    private final int limit;
    /** The part of the original that is transferred; null for a segment. */
    private final @Nullable Buffer buffer;
    /** Also set for a buffer that is a view of a segment which can be closed. */
    private final @Nullable ForeignMemory segment;

    private final ByteOrder order;
    private final long bytes;
    private final boolean isReadOnly;
    /** Null if the core cannot reach the bytes, or they must be swapped. */
    final @Nullable Pointer pointer;
    /** Whether a command may use the memory after the call that enqueued it. */
    final boolean isFixed;

    private HostMemory(Buffer original) {
        Buffer slice = original.slice();
        int width = NioBuffers.elementOf(slice).bytes;
        Object closable = slice.isDirect() ? ForeignMemory.closableSegmentOf(slice) : null;
        this.original = original;
        this.mapping = MappedRegion.behind(original);
        this.limit = original.limit();
        this.buffer = slice;
        this.segment = closable == null ? null : ForeignMemory.of(closable);
        this.order = NioBuffers.orderOf(original);
        this.bytes = (long) slice.remaining() * width;
        this.isReadOnly = slice.isReadOnly();
        if (width > 1 && order != ByteOrder.nativeOrder()) {
            this.pointer = null;
        } else if (closable != null) {
            this.pointer = Interop.pointer(closable);
        } else if (slice.isDirect()) {
            this.pointer = Pointer.to(original).withByteOffset((long) original.position() * width);
        } else {
            this.pointer =
                    slice.hasArray() ? Pointer.to(slice).withByteOffset((long) slice.arrayOffset() * width) : null;
        }
        this.isFixed = pointer != null && slice.isDirect() && closable == null;
    }

    private HostMemory(ForeignMemory segment, Pointer pointer) {
        this.original = null;
        this.mapping = null;
        this.limit = 0;
        this.buffer = null;
        this.segment = segment;
        this.order = ByteOrder.nativeOrder();
        this.bytes = segment.size();
        this.isReadOnly = segment.isReadOnly();
        this.pointer = pointer;
        this.isFixed = !segment.isCopied();
    }

    /**
     * {@return the part of a buffer from its present position to its limit} Transfers change neither, and the limit must
     * not be lowered before them. A {@link ByteBuffer} holds any type, and must be in native order unless that type has
     * only bytes. Any other buffer holds scalars and vectors of its own type, in either order.
     *
     * @param buffer a direct or heap buffer, or a mapped file
     */
    public static HostMemory of(Buffer buffer) {
        return new HostMemory(buffer);
    }

    /**
     * {@return all of a segment, of any size} It holds any type, in native order.
     *
     * @param memorySegment a {@code java.lang.foreign.MemorySegment}, on Java 22 or later
     */
    public static HostMemory ofSegment(Object memorySegment) {
        return new HostMemory(ForeignMemory.of(memorySegment), Interop.pointer(memorySegment));
    }

    /** Whether the core can reach the bytes where they are, and they cannot be closed under a call. */
    boolean isReachable() {
        return isFixed || (pointer != null && segment == null);
    }

    /** The number of elements, if this can hold their type. */
    long lengthAs(ElementType<?> type) {
        if (buffer instanceof ByteBuffer) {
            if (order != ByteOrder.nativeOrder() && type.hasByteOrder()) {
                throw new IllegalArgumentException("the ByteBuffer is " + order + ", but the device's " + type
                        + "s are " + ByteOrder.nativeOrder() + "; call order(ByteOrder.nativeOrder()) if its bytes"
                        + " are too, or give a view such as asFloatBuffer() to have them swapped");
            }
        } else if (buffer != null && NioBuffers.elementOf(buffer) != type.storedComponent()) {
            Primitive given = NioBuffers.elementOf(buffer);
            throw new IllegalArgumentException(
                    "an NIO buffer of " + given.javaType + "s cannot hold " + type + "s as the device stores them");
        }
        return type.elementsIn(bytes);
    }

    void requireSourceOf(DeviceMemory<?> target) {
        requireAccessible();
        target.requireLength(lengthAs(target.type()));
    }

    void requireTargetOf(DeviceMemory<?> source) {
        if (isReadOnly) {
            throw new IllegalArgumentException("cannot read " + source + " into read-only memory");
        }
        requireSourceOf(source);
    }

    /** Starts a command that outlasts its call. A mapping stays until that has ended. */
    Event lend(Function<Pointer, Event> transfer) {
        if (!isFixed) {
            throw new IllegalArgumentException("an asynchronous transfer needs memory that can neither move nor be"
                    + " closed: a direct buffer in native order, or a segment of an automatic or the global arena;"
                    + " use a blocking transfer for this one");
        }
        Pointer start = Objects.requireNonNull(pointer);
        return mapping == null ? transfer.apply(start) : mapping.lend(whole -> transfer.apply(start));
    }

    /** Copies everything to {@code staging}, which is in native order. */
    void copyTo(ByteBuffer staging) {
        if (buffer != null) {
            NioBuffers.copy(buffer, NioBuffers.viewLike(buffer, staging));
        } else {
            exchange(staging, false);
        }
    }

    void copyFrom(ByteBuffer staging) {
        if (buffer != null) {
            NioBuffers.copy(NioBuffers.viewLike(buffer, staging), buffer);
        } else {
            exchange(staging, true);
        }
    }

    void requireAccessible() {
        if (original != null && original.limit() < limit) {
            throw new IllegalStateException("the NIO buffer's limit has fallen from " + limit + " to "
                    + original.limit() + ", as it does when a HostBuffer is closed");
        }
        if (segment != null && !segment.isAccessible()) {
            throw new IllegalStateException("the memory segment's arena is closed or belongs to another thread");
        }
    }

    private void exchange(ByteBuffer staging, boolean toSegment) {
        if (!Objects.requireNonNull(segment).copy(0, staging, toSegment)) {
            throw new IllegalStateException("the memory segment's arena was closed during the transfer");
        }
    }

    /** {@return its kind and size} */
    @Override
    public String toString() {
        return (buffer == null ? "segment" : buffer.isDirect() ? "direct buffer" : "heap buffer") + " of " + bytes
                + " bytes";
    }
}
