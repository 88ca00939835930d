package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.Storage;
import dev.ochre.internal.foreign.ForeignMemory;
import dev.ochre.internal.foreign.Views;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Stands for a {@code void*}: to an array, a buffer, an array of handles or shared virtual memory. A pointer knows how
 * much memory is behind it, and every call checks what it needs against that.
 */
@SuppressWarnings("ProtectedMembersInFinalClass") // They are part of JOCL's API.
public final class Pointer extends NativePointerObject {
    /** The array, direct buffer or {@link ForeignMemory} behind the pointer. */
    final @Nullable Object memory;

    /** What {@link Host} makes of that memory, or 0 if there is none. */
    final long extent;

    /** Creates a NULL pointer. */
    public Pointer() {
        this(null, null, null, 0);
    }

    /**
     * Creates a pointer as {@link #to(Buffer)} does.
     *
     * @param buffer the buffer
     */
    protected Pointer(Buffer buffer) {
        this(buffer, null, Host.memoryOf(buffer), Host.extentOf(buffer));
    }

    /**
     * Creates a copy.
     *
     * @param other the pointer to copy
     */
    protected Pointer(Pointer other) {
        this(other, 0);
        if (other.getNativePointer() != 0 && !other.isForeign()) {
            bind(other.getNativePointer(), other.token());
        }
    }

    /**
     * Creates a pointer as {@link #withByteOffset} does.
     *
     * @param other the pointer to start from
     * @param byteOffset the bytes to add
     */
    protected Pointer(Pointer other, long byteOffset) {
        super(other, byteOffset);
        memory = other.memory;
        extent = other.extent;
    }

    private Pointer(
            @Nullable Buffer buffer, NativePointerObject @Nullable [] handles, @Nullable Object memory, long extent) {
        super(buffer, handles, 0);
        this.memory = memory;
        this.extent = extent;
    }

    static Pointer over(ForeignMemory memory) {
        Pointer pointer = new Pointer(null, null, memory, Host.extentOf(memory));
        return memory.isCopied() ? pointer : Handles.bound(pointer, memory.address(), 0);
    }

    /**
     * Returns a pointer to the array itself, not to a copy.
     *
     * @param values the array
     * @return the pointer
     */
    public static Pointer to(byte[] values) {
        return new Pointer(ByteBuffer.wrap(values), null, values, Host.extent(Storage.BYTES, values.length));
    }

    /**
     * Returns a pointer to the array itself, not to a copy.
     *
     * @param values the array
     * @return the pointer
     */
    public static Pointer to(char[] values) {
        return new Pointer(CharBuffer.wrap(values), null, values, Host.extent(Storage.CHARS, values.length));
    }

    /**
     * Returns a pointer to the array itself, not to a copy.
     *
     * @param values the array
     * @return the pointer
     */
    public static Pointer to(short[] values) {
        return new Pointer(ShortBuffer.wrap(values), null, values, Host.extent(Storage.SHORTS, values.length));
    }

    /**
     * Returns a pointer to the array itself, not to a copy.
     *
     * @param values the array
     * @return the pointer
     */
    public static Pointer to(int[] values) {
        return new Pointer(IntBuffer.wrap(values), null, values, Host.extent(Storage.INTS, values.length));
    }

    /**
     * Returns a pointer to the array itself, not to a copy.
     *
     * @param values the array
     * @return the pointer
     */
    public static Pointer to(long[] values) {
        return new Pointer(LongBuffer.wrap(values), null, values, Host.extent(Storage.LONGS, values.length));
    }

    /**
     * Returns a pointer to the array itself, not to a copy.
     *
     * @param values the array
     * @return the pointer
     */
    public static Pointer to(float[] values) {
        return new Pointer(FloatBuffer.wrap(values), null, values, Host.extent(Storage.FLOATS, values.length));
    }

    /**
     * Returns a pointer to the array itself, not to a copy.
     *
     * @param values the array
     * @return the pointer
     */
    public static Pointer to(double[] values) {
        return new Pointer(DoubleBuffer.wrap(values), null, values, Host.extent(Storage.DOUBLES, values.length));
    }

    /**
     * Returns a pointer to a buffer, whatever its position and limit. It starts at element 0 of a direct buffer, and at
     * index 0 of a heap buffer's whole array.
     *
     * @param buffer a direct buffer, or one with an accessible array
     * @return the pointer
     * @throws IllegalArgumentException if the buffer is null or of neither kind
     */
    public static Pointer to(Buffer buffer) {
        return new Pointer(buffer);
    }

    /**
     * Returns a pointer to a buffer's current position, which is left as it is.
     *
     * @param buffer a direct buffer, or one with an accessible array
     * @return the pointer
     * @throws IllegalArgumentException if the buffer is null, of neither kind, or a {@code CharBuffer}
     */
    public static Pointer toBuffer(Buffer buffer) {
        if (buffer instanceof CharBuffer) {
            throw new IllegalArgumentException(
                    "Unknown buffer type: " + buffer.getClass().getName());
        }
        Pointer start = to(buffer);
        long elements = buffer.position() + (buffer.isDirect() ? 0L : buffer.arrayOffset());
        return start.withByteOffset(elements * Host.elementSize(Host.elementKind(buffer)));
    }

    /**
     * Returns a pointer to one handle, such as a kernel's buffer argument.
     *
     * @param pointer the handle, which is read at each call
     * @return the pointer
     * @throws IllegalArgumentException if the handle is null
     */
    public static Pointer to(NativePointerObject pointer) {
        if (pointer == null) {
            throw new IllegalArgumentException("Pointer may not point to null objects");
        }
        return new Pointer(null, new NativePointerObject[] {pointer}, null, 0);
    }

    /**
     * Returns a pointer to a C array of handles or of pointers. Null elements are NULL. A query for handles fills the
     * elements in place, and creates the missing ones.
     *
     * @param pointers the array, which is shared and read at each call
     * @return the pointer
     * @throws IllegalArgumentException if the array is null
     */
    public static Pointer to(NativePointerObject... pointers) {
        if (pointers == null) {
            throw new IllegalArgumentException("Pointer may not point to null objects");
        }
        return new Pointer(null, pointers, null, 0);
    }

    /**
     * Returns a new pointer that is further on in the same memory. The offset is checked when the pointer is used.
     *
     * @param byteOffset the bytes to add, which may be negative
     * @return the pointer
     */
    @Override
    public Pointer withByteOffset(long byteOffset) {
        return new Pointer(this, byteOffset);
    }

    /**
     * Returns a big-endian window on the memory, if this points to a {@code byte[]}, a {@code ByteBuffer} or shared
     * memory that the host can touch. Windows reach all of a shared block that is larger than 2 GiB.
     *
     * @param byteOffset where the window starts, counted from this pointer
     * @param byteSize the window's size
     * @return the window, or null for a pointer to anything else
     * @throws IllegalArgumentException if the range reaches outside the memory
     */
    public ByteBuffer getByteBuffer(long byteOffset, long byteSize) {
        boolean isShared = Host.isShared(this);
        if (!isShared && !(buffer() instanceof ByteBuffer)) {
            return null;
        }
        long start = byteOffset() + byteOffset;
        long capacity = isShared ? Long.MAX_VALUE : Host.capacity(extent);
        if (start < 0 || byteSize < 0 || byteSize > Integer.MAX_VALUE || start > capacity - byteSize) {
            throw new IllegalArgumentException(
                    "No ByteBuffer can show " + byteSize + " bytes at offset " + start + " of this memory");
        }
        if (isShared) {
            long[] view = new long[1];
            ByteBuffer window = Native.sharedWindow(token(), start, (int) byteSize, view);
            return window == null ? null : Views.track(window, view[0]);
        }
        ByteBuffer whole = memory instanceof byte[] bytes
                ? ByteBuffer.wrap(bytes)
                : ((ByteBuffer) memory).duplicate().clear();
        return whole.slice((int) start, (int) byteSize);
    }

    @Override
    boolean isSameMemory(NativePointerObject other) {
        return buffer() != null || Objects.equals(memory, ((Pointer) other).memory);
    }
}
