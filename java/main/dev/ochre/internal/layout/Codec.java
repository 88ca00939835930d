package dev.ochre.internal.layout;

import java.nio.ByteBuffer;

/**
 * Copies elements between a Java array and bytes in native order. In both methods {@code at} counts bytes, {@code from}
 * is an index of the array, and {@code count} counts elements, of which a vector is one.
 */
public interface Codec {
    void put(ByteBuffer target, int at, Object array, int from, int count);

    void get(ByteBuffer source, int at, Object array, int from, int count);
}
