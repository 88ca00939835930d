package org.jocl;

import dev.ochre.internal.Native;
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

/**
 * Flattens a {@link Pointer} into what {@code src/transfer/host.rs} reads: an object, a byte offset and an extent. The
 * extent has a kind in its low four bits, then a read-only flag, then the capacity in bytes or a block's token.
 */
@NullMarked
final class Host {
    static final int BYTES = 1;
    static final int SHORTS = 2;
    static final int CHARS = 3;
    static final int INTS = 4;
    static final int LONGS = 5;
    static final int FLOATS = 6;
    static final int DOUBLES = 7;
    private static final int DIRECT = 8;
    private static final int SHARED = 9;
    private static final int FOREIGN = 10;
    private static final int FOREIGN_COPIED = 11;
    private static final int HANDLES = 12;
    private static final int NESTED_HEAP = 13;
    private static final int CLOSED = 14;
    private static final int UNKNOWN = 15;

    private static final int KIND = 0xf;
    private static final int READ_ONLY = 0x10;
    private static final int PAYLOAD_SHIFT = 5;

    private Host() {}

    static int elementSize(int kind) {
        return switch (kind) {
            case BYTES -> 1;
            case SHORTS, CHARS -> 2;
            case INTS, FLOATS -> 4;
            default -> 8;
        };
    }

    static int elementKind(Buffer buffer) {
        if (buffer instanceof ByteBuffer) {
            return BYTES;
        } else if (buffer instanceof FloatBuffer) {
            return FLOATS;
        } else if (buffer instanceof IntBuffer) {
            return INTS;
        } else if (buffer instanceof ShortBuffer) {
            return SHORTS;
        } else if (buffer instanceof CharBuffer) {
            return CHARS;
        }
        return buffer instanceof LongBuffer ? LONGS : DOUBLES;
    }

    private static long pack(int kind, long payload) {
        return payload << PAYLOAD_SHIFT | kind;
    }

    static long capacity(long extent) {
        return extent >> PAYLOAD_SHIFT;
    }

    /** The extent of an array. */
    static long extent(int kind, int length) {
        return pack(kind, (long) length * elementSize(kind));
    }

    /** Whether the extent is of an array that has a first element of {@code size} bytes. */
    static boolean startsWithElement(long extent, long size) {
        int kind = (int) (extent & KIND);
        return kind >= BYTES && kind <= DOUBLES && size == elementSize(kind) && capacity(extent) > 0;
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
        return pack(DIRECT, (long) buffer.capacity() * elementSize(kind)) | (buffer.isReadOnly() ? READ_ONLY : 0);
    }

    static long extentOf(ForeignMemory memory) {
        return pack(memory.isCopied() ? FOREIGN_COPIED : FOREIGN, memory.size())
                | (memory.isReadOnly() ? READ_ONLY : 0);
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
        return extent != 0 && (extent & KIND) != FOREIGN_COPIED ? extent : changingExtent(pointer);
    }

    private static long changingExtent(Pointer pointer) {
        if (pointer.memory instanceof ForeignMemory memory) {
            return memory.isAccessible() ? pointer.extent : CLOSED;
        }
        NativePointerObject[] handles = pointer.pointers();
        if (handles != null) {
            int kind = HANDLES;
            for (NativePointerObject element : handles) {
                kind = element instanceof Pointer inner && hasNoAddress(inner) ? NESTED_HEAP : kind;
            }
            return pack(kind, (long) handles.length * Long.BYTES);
        }
        if (pointer.isForeign()) {
            return pack(FOREIGN, ForeignMemory.UNBOUNDED);
        }
        long token = pointer.token();
        return token == 0 ? 0 : Tokens.isMarked(token) ? pack(SHARED, token) : UNKNOWN;
    }

    private static boolean hasNoAddress(Pointer pointer) {
        long kind = pointer.extent & KIND;
        return (kind >= BYTES && kind <= DOUBLES) || kind == FOREIGN_COPIED || pointer.pointers() != null;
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
                    shapes[2 * i + 1] = UNKNOWN;
                }
            }
        }
    }
}
