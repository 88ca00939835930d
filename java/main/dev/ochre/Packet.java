package dev.ochre;

import dev.ochre.internal.Protocol.PacketBits;
import dev.ochre.internal.Protocol.PacketWord;
import dev.ochre.internal.Protocol.Tag;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A launch and its arguments in the words that {@code Native.launch} reads. Each thread reuses one. */
final class Packet {
    private static final ThreadLocal<Packet> OF_THREAD = ThreadLocal.withInitial(Packet::new);

    long[] words = new long[64];
    int size;
    /** Whether the argument being added is another Java object than the kernel's root for it. */
    boolean givesNewObject;

    private Packet() {}

    static Packet startedWith(long[] range) {
        Packet packet = OF_THREAD.get();
        System.arraycopy(range, 0, packet.words, 0, PacketWord.ARGUMENT_COUNT);
        packet.size = PacketWord.ARGUMENT_COUNT;
        return packet;
    }

    void add(long word) {
        if (size == words.length) {
            words = Arrays.copyOf(words, 2 * size);
        }
        words[size++] = word;
    }

    void keep() {
        header(Tag.KEEP, 0);
    }

    void local(long bytes) {
        header(Tag.LOCAL, bytes);
    }

    void handle(long token) {
        header(givesNewObject ? Tag.HANDLE_OF_NEW_OBJECT : Tag.HANDLE, Long.BYTES);
        add(token);
    }

    /** Appends the low {@code bytes} bytes of {@code bits}. */
    void scalar(long bits, int bytes) {
        header(Tag.VALUE, bytes);
        add(bits & mask(bytes));
    }

    /** Appends a primitive array as one value of {@code length} elements; those that it lacks are zero. */
    void vector(Object array, int elementBytes, int length) {
        int start = blankValue(Math.multiplyExact(elementBytes, length));
        for (int i = Array.getLength(array) - 1; i >= 0; i--) {
            insert(start, i * elementBytes, bitsAt(array, i) & mask(elementBytes));
        }
    }

    /** Appends the bytes from the position to the limit as one value. */
    void struct(ByteBuffer bytes) {
        int start = blankValue(bytes.remaining());
        for (int i = 0; i < bytes.remaining(); i++) {
            insert(start, i, bytes.get(bytes.position() + i) & mask(1));
        }
    }

    private int blankValue(int bytes) {
        header(Tag.VALUE, bytes);
        int start = size;
        for (int filled = 0; filled < bytes; filled += Long.BYTES) {
            add(0);
        }
        return start;
    }

    private void insert(int start, int byteOffset, long bits) {
        words[start + byteOffset / Long.BYTES] |= bits << (byteOffset % Long.BYTES * Byte.SIZE);
    }

    private void header(int tag, long bytes) {
        add(tag | bytes << PacketBits.TAG_WIDTH);
    }

    private static long mask(int bytes) {
        return -1L >>> (Long.SIZE - bytes * Byte.SIZE);
    }

    private static long bitsAt(Object array, int index) {
        if (array instanceof float[] floats) {
            return Float.floatToRawIntBits(floats[index]);
        }
        if (array instanceof double[] doubles) {
            return Double.doubleToRawLongBits(doubles[index]);
        }
        if (array instanceof int[] ints) {
            return ints[index];
        }
        if (array instanceof boolean[] booleans) {
            return booleans[index] ? 1 : 0;
        }
        return Array.getLong(array, index);
    }
}
