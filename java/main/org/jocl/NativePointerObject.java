package org.jocl;

import dev.ochre.internal.Protocol.Word;
import dev.ochre.internal.result.Tokens;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What handles, pointers and property lists have in common: something that stands for a native address. */
public class NativePointerObject {
    static {
        Tokens.provide(new Handles.Access());
    }

    // Native libraries such as JOCLBlast read and write these four by name.
    private long nativePointer;
    private final long byteOffset;
    private @Nullable Buffer buffer;
    private final NativePointerObject @Nullable [] pointers;

    /** What Ochre last knew {@code nativePointer} to be. Any other value was written from outside. */
    private long seen;

    /** What {@link #getNativePointer} gives while nothing was written from outside. */
    private long reported;

    private long token;

    /** Creates a NULL object. */
    protected NativePointerObject() {
        this(null, null, 0);
    }

    NativePointerObject(@Nullable Buffer buffer, NativePointerObject @Nullable [] pointers, long byteOffset) {
        this.buffer = buffer;
        this.pointers = pointers;
        this.byteOffset = byteOffset;
    }

    /** The same memory or block as {@code other}, further on. */
    NativePointerObject(NativePointerObject other, long moreOffset) {
        this(other.buffer, other.pointers, other.byteOffset + moreOffset);
        if (buffer == null && pointers == null) {
            synchronized (other) {
                nativePointer = other.nativePointer;
                seen = other.seen;
                token = other.token;
            }
        }
    }

    /**
     * Returns the driver's value for this object. Releasing the object does not change it.
     *
     * @return the address, or 0 for a blank handle and for a pointer to Java memory
     */
    public long getNativePointer() {
        return isForeign() ? nativePointer : reported;
    }

    NativePointerObject withByteOffset(long moreOffset) {
        return new NativePointerObject(this, moreOffset);
    }

    /** The kind of OpenCL object that this class stands for, if it is a handle class. */
    @Nullable
    Kind kind() {
        return null;
    }

    final boolean isForeign() {
        return nativePointer != seen && differsUnderLock();
    }

    /** The two fields also differ for a moment while another thread writes them. */
    private synchronized boolean differsUnderLock() {
        return nativePointer != seen;
    }

    /** The token, after adopting an address that another library wrote. */
    final long token() {
        return isForeign() ? adopt() : token;
    }

    /** Under the lock, so that an address which Ochre is just writing is never taken for a foreign one. */
    private synchronized long adopt() {
        Kind kind = kind();
        if (isForeign() && kind != null) {
            long address = nativePointer;
            long adopted = address == 0 ? 0 : Handles.adopt(kind, address);
            if (adopted == Word.DEAD) {
                return adopted;
            }
            bind(address, adopted);
        }
        return isForeign() ? Word.DEAD : token;
    }

    final synchronized void bind(long address, long newToken) {
        token = newToken;
        reported = address;
        seen = address;
        nativePointer = address;
    }

    /** Lets a new object at the same address, written from outside, be told from the dead one. */
    final synchronized void forgetAddress(long deadToken) {
        if (token == deadToken && !isForeign()) {
            seen = 0;
            nativePointer = 0;
        }
    }

    /** The address that a C array of these objects holds. */
    final long address() {
        return nativePointer != 0 ? nativePointer + byteOffset : reported;
    }

    final long byteOffset() {
        return byteOffset;
    }

    final @Nullable Buffer buffer() {
        return buffer;
    }

    final void setBuffer(Buffer contents) {
        buffer = contents;
    }

    final NativePointerObject @Nullable [] pointers() {
        return pointers;
    }

    /** How handles print. */
    final String describeAs(String className) {
        return className + "[0x" + Long.toHexString(getNativePointer()) + "]";
    }

    @Override
    public String toString() {
        String target = buffer != null
                ? "buffer=" + buffer
                : pointers != null
                        ? "pointers=" + Arrays.toString(pointers)
                        : "nativePointer=0x" + Long.toHexString(getNativePointer());
        return "NativePointerObject[" + target + ",byteOffset=" + byteOffset + "]";
    }

    @Override
    public int hashCode() {
        return Objects.hash(address(), byteOffset, buffer, Arrays.hashCode(pointers));
    }

    @Override
    @SuppressWarnings("EqualsGetClass") // Handles of different classes differ, as in JOCL.
    public boolean equals(@Nullable Object object) {
        if (object == null || getClass() != object.getClass()) {
            return false;
        }
        NativePointerObject other = (NativePointerObject) object;
        return address() == other.address()
                && byteOffset == other.byteOffset
                && Objects.equals(buffer, other.buffer)
                && Arrays.equals(pointers, other.pointers)
                && isSameMemory(other);
    }

    /** The part of equality that only a subclass knows. {@code other} has the same class. */
    boolean isSameMemory(NativePointerObject other) {
        return true;
    }
}
