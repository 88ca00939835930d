package dev.ochre.internal.layout;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The leaves of a {@link Storage}, which finds them by the name of their {@link Primitive}. Unlike a buffer's own methods,
 * views cost the same however many classes of buffer have passed through them.
 */
final class Scalars {
    private static final VarHandle SHORTS = view(short[].class);
    private static final VarHandle INTS = view(int[].class);
    private static final VarHandle LONGS = view(long[].class);

    private Scalars() {}

    private static VarHandle view(Class<?> arrayClass) {
        return MethodHandles.byteBufferViewVarHandle(arrayClass, ByteOrder.nativeOrder());
    }

    static void putBoolean(ByteBuffer target, int at, boolean value) {
        target.put(at, (byte) (value ? 1 : 0));
    }

    static boolean getBoolean(ByteBuffer source, int at) {
        return source.get(at) != 0;
    }

    static void putByte(ByteBuffer target, int at, byte value) {
        target.put(at, value);
    }

    static byte getByte(ByteBuffer source, int at) {
        return source.get(at);
    }

    static void putShort(ByteBuffer target, int at, short value) {
        SHORTS.set(target, at, value);
    }

    static short getShort(ByteBuffer source, int at) {
        return (short) SHORTS.get(source, at);
    }

    static void putChar(ByteBuffer target, int at, char value) {
        putShort(target, at, (short) value);
    }

    static char getChar(ByteBuffer source, int at) {
        return (char) getShort(source, at);
    }

    static void putInt(ByteBuffer target, int at, int value) {
        INTS.set(target, at, value);
    }

    static int getInt(ByteBuffer source, int at) {
        return (int) INTS.get(source, at);
    }

    static void putLong(ByteBuffer target, int at, long value) {
        LONGS.set(target, at, value);
    }

    static long getLong(ByteBuffer source, int at) {
        return (long) LONGS.get(source, at);
    }

    static void putHalf(ByteBuffer target, int at, float value) {
        putShort(target, at, Binary16.fromFloat(value));
    }

    static float getHalf(ByteBuffer source, int at) {
        return Binary16.toFloat(getShort(source, at));
    }

    static void putFloat(ByteBuffer target, int at, float value) {
        putInt(target, at, Float.floatToRawIntBits(value));
    }

    static float getFloat(ByteBuffer source, int at) {
        return Float.intBitsToFloat(getInt(source, at));
    }

    static void putDouble(ByteBuffer target, int at, double value) {
        putLong(target, at, Double.doubleToRawLongBits(value));
    }

    static double getDouble(ByteBuffer source, int at) {
        return Double.longBitsToDouble(getLong(source, at));
    }
}
