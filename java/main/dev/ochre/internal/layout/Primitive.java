package dev.ochre.internal.layout;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The ways in which the elements of a primitive array are stored. */
public enum Primitive implements Codec {
    BOOLEAN(boolean.class, 1),
    BYTE(byte.class, 1),
    SHORT(short.class, 2),
    CHAR(char.class, 2),
    INT(int.class, 4),
    LONG(long.class, 8),
    HALF(float.class, 2),
    FLOAT(float.class, 4),
    DOUBLE(double.class, 8);

    public final Class<?> javaType;
    public final int bytes;

    Primitive(Class<?> javaType, int bytes) {
        this.javaType = javaType;
        this.bytes = bytes;
    }

    /** Whether an array has the same bytes as the device. */
    public boolean isVerbatim() {
        return this != BOOLEAN && this != HALF;
    }

    @Override
    public void put(ByteBuffer target, int at, Object array, int from, int count) {
        ByteBuffer part = target.slice(at, count * bytes).order(ByteOrder.nativeOrder());
        switch (this) {
            case BOOLEAN -> putBooleans(part, (boolean[]) array, from, count);
            case BYTE -> part.put((byte[]) array, from, count);
            case SHORT -> part.asShortBuffer().put((short[]) array, from, count);
            case CHAR -> part.asCharBuffer().put((char[]) array, from, count);
            case INT -> part.asIntBuffer().put((int[]) array, from, count);
            case LONG -> part.asLongBuffer().put((long[]) array, from, count);
            case HALF -> putHalves(part, (float[]) array, from, count);
            case FLOAT -> part.asFloatBuffer().put((float[]) array, from, count);
            case DOUBLE -> part.asDoubleBuffer().put((double[]) array, from, count);
        }
    }

    @Override
    public void get(ByteBuffer source, int at, Object array, int from, int count) {
        ByteBuffer part = source.slice(at, count * bytes).order(ByteOrder.nativeOrder());
        switch (this) {
            case BOOLEAN -> getBooleans(part, (boolean[]) array, from, count);
            case BYTE -> part.get((byte[]) array, from, count);
            case SHORT -> part.asShortBuffer().get((short[]) array, from, count);
            case CHAR -> part.asCharBuffer().get((char[]) array, from, count);
            case INT -> part.asIntBuffer().get((int[]) array, from, count);
            case LONG -> part.asLongBuffer().get((long[]) array, from, count);
            case HALF -> getHalves(part, (float[]) array, from, count);
            case FLOAT -> part.asFloatBuffer().get((float[]) array, from, count);
            case DOUBLE -> part.asDoubleBuffer().get((double[]) array, from, count);
        }
    }

    private static void putBooleans(ByteBuffer target, boolean[] array, int from, int count) {
        for (int i = 0; i < count; i++) {
            target.put(i, (byte) (array[from + i] ? 1 : 0));
        }
    }

    private static void getBooleans(ByteBuffer source, boolean[] array, int from, int count) {
        for (int i = 0; i < count; i++) {
            array[from + i] = source.get(i) != 0;
        }
    }

    private static void putHalves(ByteBuffer target, float[] array, int from, int count) {
        for (int i = 0; i < count; i++) {
            target.putShort(i * Short.BYTES, Binary16.fromFloat(array[from + i]));
        }
    }

    private static void getHalves(ByteBuffer source, float[] array, int from, int count) {
        for (int i = 0; i < count; i++) {
            array[from + i] = Binary16.toFloat(source.getShort(i * Short.BYTES));
        }
    }
}
