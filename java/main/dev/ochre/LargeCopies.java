package dev.ochre;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.Extent;
import dev.ochre.internal.Protocol.Storage;
import dev.ochre.internal.layout.Primitive;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Copies between arrays and the driver's host memory on several threads, since one cannot keep a GPU's link busy. */
final class LargeCopies {
    /** Below these the core copies on one thread too. */
    private static final int LEAST_BYTES = 4 << 20;

    private static final int LEAST_BYTES_FOR_GPU = 256 << 10;

    private LargeCopies() {}

    /**
     * Copies {@code bytes} up to its limit, from or to {@code array[from]} and what follows.
     *
     * @return false if the copy is still to be made, since it is small, converts, or would fail
     */
    static boolean tryCopy(
            @Nullable Primitive primitive,
            Object array,
            int from,
            ByteBuffer bytes,
            boolean toArray,
            boolean isForGpu) {
        if (bytes.limit() < (isForGpu ? LEAST_BYTES_FOR_GPU : LEAST_BYTES)
                || primitive == null
                || !primitive.isVerbatim()
                || !bytes.isDirect()) {
            return false;
        }
        // The core trusts the extent, and cannot tell that a buffer is read-only.
        if (array.getClass().getComponentType() != primitive.javaType || (!toArray && bytes.isReadOnly())) {
            return false;
        }
        int storage = switch (primitive) {
            case SHORT -> Storage.SHORTS;
            case CHAR -> Storage.CHARS;
            case INT -> Storage.INTS;
            case LONG -> Storage.LONGS;
            case FLOAT -> Storage.FLOATS;
            case DOUBLE -> Storage.DOUBLES;
            default -> Storage.BYTES;
        };
        long extent = (((long) Array.getLength(array) * primitive.bytes) << Extent.PAYLOAD_SHIFT) | storage;
        return Native.copyArray(array, (long) from * primitive.bytes, extent, bytes, bytes.limit(), toArray, isForGpu);
    }
}
