package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.Extent;
import dev.ochre.internal.Protocol.Storage;
import dev.ochre.internal.foreign.ForeignMemory;
import dev.ochre.internal.result.Tokens;
import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/** Flattens a {@link Pointer} into what {@code src/pointer/flat.rs} reads: an object, a byte offset and an {@link Extent}. */
@NullMarked
final class Host {
    private Host() {}

    static int elementSize(int kind) {
        return switch (kind) {
            case Storage.BYTES -> 1;
            case Storage.SHORTS, Storage.CHARS -> 2;
            case Storage.INTS, Storage.FLOATS -> 4;
            default -> 8;
        };
    }

    static int elementKind(Buffer buffer) {
        if (buffer instanceof ByteBuffer) {
            return Storage.BYTES;
        } else if (buffer instanceof FloatBuffer) {
            return Storage.FLOATS;
        } else if (buffer instanceof IntBuffer) {
            return Storage.INTS;
        } else if (buffer instanceof ShortBuffer) {
            return Storage.SHORTS;
        } else if (buffer instanceof CharBuffer) {
            return Storage.CHARS;
        }
        return buffer instanceof LongBuffer ? Storage.LONGS : Storage.DOUBLES;
    }

    private static long pack(int kind, long payload) {
        return payload << Extent.PAYLOAD_SHIFT | kind;
    }

    static long capacity(long extent) {
        return extent >> Extent.PAYLOAD_SHIFT;
    }

    /** The extent of an array. */
    static long extent(int kind, int length) {
        return pack(kind, (long) length * elementSize(kind));
    }

    /** Whether the extent is of an array that has a first element of {@code size} bytes. */
    static boolean startsWithElement(long extent, long size) {
        int kind = (int) (extent & Extent.STORAGE_MASK);
        return kind >= Storage.BYTES && kind <= Storage.DOUBLES && size == elementSize(kind) && capacity(extent) > 0;
    }

    static Object memoryOf(@Nullable Buffer buffer) {
        if (buffer == null) {
            throw new IllegalArgumentException("The buffer may not be null");
        }
        if (!buffer.isDirect() && !buffer.hasArray()) {
            throw new IllegalArgumentException("The buffer must be direct or have an accessible array");
        }
        return buffer.isDirect() ? buffer : buffer.array();
    }

    static long extentOf(Buffer buffer) {
        int kind = elementKind(buffer);
        if (!buffer.isDirect()) {
            return extent(kind, Array.getLength(buffer.array()));
        }
        return pack(Storage.DIRECT, (long) buffer.capacity() * elementSize(kind))
                | (buffer.isReadOnly() ? Extent.READ_ONLY : 0);
    }

    static long extentOf(ForeignMemory memory) {
        return pack(memory.isCopied() ? Storage.FOREIGN_COPIED : Storage.FOREIGN, memory.size())
                | (memory.isReadOnly() ? Extent.READ_ONLY : 0);
    }

    static boolean isShared(Pointer pointer) {
        return pointer.extent == 0 && pointer.pointers() == null && Tokens.isMarked(pointer.token());
    }

    static @Nullable Object base(@Nullable Pointer pointer) {
        if (pointer == null || pointer.memory != null) {
            return pointer == null ? null : pointer.memory;
        }
        NativePointerObject[] handles = pointer.pointers();
        if (handles != null) {
            // The addresses, then room for the tokens of a query's answer.
            long[] words = new long[2 * handles.length];
            for (int i = 0; i < handles.length; i++) {
                words[i] = addressOf(handles[i]);
            }
            return words;
        }
        return pointer.isForeign() ? ForeignMemory.at(pointer.getNativePointer(), ForeignMemory.UNBOUNDED) : null;
    }

    private static long addressOf(@Nullable NativePointerObject element) {
        if (element instanceof Pointer pointer && pointer.memory instanceof Buffer direct) {
            return Native.directAddress(direct) + pointer.byteOffset();
        }
        return element == null ? 0 : element.address();
    }

    static long offset(@Nullable Pointer pointer) {
        return pointer == null ? 0 : pointer.byteOffset();
    }

    static long extent(@Nullable Pointer pointer) {
        if (pointer == null) {
            return 0;
        }
        long extent = pointer.extent;
        return extent != 0 && (extent & Extent.STORAGE_MASK) != Storage.FOREIGN_COPIED
                ? extent
                : changingExtent(pointer);
    }

    private static long changingExtent(Pointer pointer) {
        if (pointer.memory instanceof ForeignMemory memory) {
            return memory.isAccessible() ? pointer.extent : Storage.CLOSED;
        }
        NativePointerObject[] handles = pointer.pointers();
        if (handles != null) {
            int kind = Storage.HANDLES;
            for (NativePointerObject element : handles) {
                kind = element instanceof Pointer inner && hasNoAddress(inner) ? Storage.NESTED_HEAP : kind;
            }
            return pack(kind, (long) handles.length * Long.BYTES);
        }
        if (pointer.isForeign()) {
            return pack(Storage.FOREIGN, ForeignMemory.UNBOUNDED);
        }
        long token = pointer.token();
        return token == 0 ? 0 : Tokens.isMarked(token) ? pack(Storage.SHARED, token) : Storage.UNKNOWN;
    }

    private static boolean hasNoAddress(Pointer pointer) {
        long kind = pointer.extent & Extent.STORAGE_MASK;
        return (kind >= Storage.BYTES && kind <= Storage.DOUBLES)
                || kind == Storage.FOREIGN_COPIED
                || pointer.pointers() != null;
    }

    /** Blanks a pointer whose shared block was freed, and returns the status. */
    static int freed(int status, @Nullable Pointer pointer) {
        if (status == CL.CL_SUCCESS && pointer != null && isShared(pointer)) {
            pointer.bind(0, 0);
        }
        return status;
    }

    /** Several pointers: their objects, and a pair of an offset and an extent for each. */
    static final class Many {
        final @Nullable Object @Nullable [] bases;
        final long @Nullable [] shapes;

        /** As in JOCL, a short array and a null element throw. */
        static Many of(int count, Pointer @Nullable [] pointers) {
            for (int i = 0; pointers != null && i < Handles.requireLength(count, pointers); i++) {
                Handles.requireElement(pointers, i);
            }
            return new Many(pointers, 0, Math.max(count, 0));
        }

        /** Elements that are not pointers count as memory that Ochre does not know. */
        Many(@Nullable NativePointerObject @Nullable [] elements, int first, int count) {
            if (elements == null) {
                bases = null;
                shapes = null;
                return;
            }
            bases = new Object[count];
            shapes = new long[2 * count];
            for (int i = 0; i < count; i++) {
                NativePointerObject element = elements[first + i];
                if (element instanceof Pointer pointer) {
                    bases[i] = base(pointer);
                    shapes[2 * i] = offset(pointer);
                    shapes[2 * i + 1] = extent(pointer);
                } else if (element != null) {
                    shapes[2 * i + 1] = Storage.UNKNOWN;
                }
            }
        }
    }
}
