package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.foreign.ForeignMemory;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import java.util.Objects;
import org.jspecify.annotations.NullMarked;

/** Handles and memory from other libraries. Ochre cannot check that an address is what it is said to be. */
@NullMarked
public final class Interop {
    private Interop() {}

    /**
     * Wraps another library's handle, and retains it: release the result as usual. The other library's own reference is
     * left alone.
     *
     * @param <T> the handle's class
     * @param type the class of a core object, such as {@code cl_mem.class}
     * @param address the driver's handle
     * @return the handle
     * @throws CLException if it cannot be wrapped, whatever the exceptions switch says
     */
    public static <T extends NativePointerObject> T wrap(Class<T> type, long address) {
        NativePointerObject handle = Kind.blankOf(type);
        Kind kind = handle.kind();
        if (kind == null) {
            throw new IllegalArgumentException(type.getName() + " is not a handle class");
        }
        long result = Native.adopt(kind.code(), address, true);
        if (!Tokens.isMarked(result)) {
            Failures.note();
            throw (CLException) Objects.requireNonNull(Failures.last());
        }
        return type.cast(Handles.bound(handle, result));
    }

    /**
     * Returns a pointer to native memory. Calls check their ranges against the size. The memory must stay valid for as
     * long as any command or memory object uses it.
     *
     * @param address the first byte's address
     * @param size the number of bytes
     * @return the pointer
     */
    public static Pointer pointer(long address, long size) {
        if (address == 0 || size < 0) {
            throw new IllegalArgumentException(
                    "No memory has " + size + " bytes at address 0x" + Long.toHexString(address));
        }
        return Pointer.over(ForeignMemory.at(address, size));
    }

    /**
     * Returns a pointer to a {@code java.lang.foreign.MemorySegment} of any size, on Java 22 or later.
     *
     * <p>A segment of the global or an automatic arena is used in place, like a direct buffer. One that can be closed is
     * copied: blocking transfers and non-blocking writes work, while non-blocking reads and {@code CL_MEM_USE_HOST_PTR}
     * are refused. So is any use after its arena is closed. {@code CL_MEM_USE_HOST_PTR} copies a read-only segment.
     *
     * @param memorySegment the segment
     * @return the pointer
     */
    public static Pointer pointer(Object memorySegment) {
        return Pointer.over(ForeignMemory.of(memorySegment));
    }
}
