package dev.ochre;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jocl.Pointer;
import org.jspecify.annotations.Nullable;

/**
 * One of Java's primitive types, as the element of device memory. Each integer type also stands for its unsigned twin.
 *
 * @param <A> the type of its arrays, such as {@code float[]}
 */
public final class ElementType<A> {
    /** {@code boolean}, stored as a {@code uchar} of 0 or 1; any other value reads as true. */
    public static final ElementType<boolean[]> BOOLEAN =
            new ElementType<>(1, boolean[]::new, null, ElementType::putBooleans, ElementType::getBooleans);

    /** {@code byte}: OpenCL's {@code char} and {@code uchar}. */
    public static final ElementType<byte[]> BYTE = new ElementType<>(
            1,
            byte[]::new,
            Pointer::to,
            (b, a, from) -> b.put(0, a, from, b.limit()),
            (b, a, from) -> b.get(0, a, from, b.limit()));

    /** {@code short}: OpenCL's {@code short} and {@code ushort}, and the bits of a {@code half}. */
    public static final ElementType<short[]> SHORT = new ElementType<>(
            2,
            short[]::new,
            Pointer::to,
            (b, a, from) -> b.asShortBuffer().put(a, from, b.limit() / Short.BYTES),
            (b, a, from) -> b.asShortBuffer().get(a, from, b.limit() / Short.BYTES));

    /** {@code char}: OpenCL's {@code ushort}. */
    public static final ElementType<char[]> CHAR = new ElementType<>(
            2,
            char[]::new,
            Pointer::to,
            (b, a, from) -> b.asCharBuffer().put(a, from, b.limit() / Character.BYTES),
            (b, a, from) -> b.asCharBuffer().get(a, from, b.limit() / Character.BYTES));

    /** {@code int}: OpenCL's {@code int} and {@code uint}. */
    public static final ElementType<int[]> INT = new ElementType<>(
            4,
            int[]::new,
            Pointer::to,
            (b, a, from) -> b.asIntBuffer().put(a, from, b.limit() / Integer.BYTES),
            (b, a, from) -> b.asIntBuffer().get(a, from, b.limit() / Integer.BYTES));

    /** {@code long}: OpenCL's {@code long} and {@code ulong}. */
    public static final ElementType<long[]> LONG = new ElementType<>(
            8,
            long[]::new,
            Pointer::to,
            (b, a, from) -> b.asLongBuffer().put(a, from, b.limit() / Long.BYTES),
            (b, a, from) -> b.asLongBuffer().get(a, from, b.limit() / Long.BYTES));

    /** {@code float}. */
    public static final ElementType<float[]> FLOAT = new ElementType<>(
            4,
            float[]::new,
            Pointer::to,
            (b, a, from) -> b.asFloatBuffer().put(a, from, b.limit() / Float.BYTES),
            (b, a, from) -> b.asFloatBuffer().get(a, from, b.limit() / Float.BYTES));

    /** {@code double}. */
    public static final ElementType<double[]> DOUBLE = new ElementType<>(
            8,
            double[]::new,
            Pointer::to,
            (b, a, from) -> b.asDoubleBuffer().put(a, from, b.limit() / Double.BYTES),
            (b, a, from) -> b.asDoubleBuffer().get(a, from, b.limit() / Double.BYTES));

    private static final List<ElementType<?>> ALL = List.of(FLOAT, INT, DOUBLE, LONG, BYTE, SHORT, CHAR, BOOLEAN);

    /** Copies between all of a buffer and the elements of an array that start at an index. */
    @FunctionalInterface
    private interface Copy<A> {
        void run(ByteBuffer buffer, A array, int from);
    }

    private final int bytes;
    private final IntFunction<A> newArray;
    private final Class<?> arrayClass;
    private final @Nullable Function<A, Pointer> pointer;
    private final Copy<A> put;
    private final Copy<A> get;

    private ElementType(
            int bytes, IntFunction<A> newArray, @Nullable Function<A, Pointer> pointer, Copy<A> put, Copy<A> get) {
        this.bytes = bytes;
        this.newArray = newArray;
        this.arrayClass = newArray.apply(0).getClass();
        this.pointer = pointer;
        this.put = put;
        this.get = get;
    }

    /** The type of the elements of {@code value}, if it is a primitive array. */
    @SuppressWarnings("unchecked") // The array's class has just been compared.
    static <A> @Nullable ElementType<A> ofArray(A value) {
        for (int i = 0; i < ALL.size(); i++) {
            if (ALL.get(i).arrayClass == value.getClass()) {
                return (ElementType<A>) ALL.get(i);
            }
        }
        return null;
    }

    /** {@return the size of one element} */
    public int bytes() {
        return bytes;
    }

    long bytes(long length) {
        if (length < 0 || length > Long.MAX_VALUE / bytes) {
            throw new IllegalArgumentException("a length of " + length + " elements is impossible");
        }
        return length * bytes;
    }

    A newArray(long length) {
        if (length > Integer.MAX_VALUE - 8) {
            throw new IllegalArgumentException(length + " elements do not fit in an array; read slices");
        }
        return newArray.apply((int) length);
    }

    /** Points at {@code array[from]}; null for booleans, which must be copied. */
    @Nullable
    Pointer pointer(A array, int from) {
        return pointer == null ? null : pointer.apply(array).withByteOffset(bytes(from));
    }

    /** Fills {@code target}, which is in native order and at position 0, from {@code array[from]} on. */
    void put(ByteBuffer target, A array, int from) {
        put.run(target, array, from);
    }

    /** The reverse of {@link #put}. */
    void get(ByteBuffer source, A array, int from) {
        get.run(source, array, from);
    }

    /** Also guards against erased generics, as in a call from Scala or through a raw type. */
    int lengthOf(A array) {
        if (array.getClass() != arrayClass) {
            throw new IllegalArgumentException(
                    "expected " + this + "[], but was given " + array.getClass().getSimpleName());
        }
        return Array.getLength(array);
    }

    boolean isIntegral() {
        return this != FLOAT && this != DOUBLE;
    }

    private static void putBooleans(ByteBuffer target, boolean[] array, int from) {
        for (int i = 0; i < target.limit(); i++) {
            target.put(i, (byte) (array[from + i] ? 1 : 0));
        }
    }

    private static void getBooleans(ByteBuffer source, boolean[] array, int from) {
        for (int i = 0; i < source.limit(); i++) {
            array[from + i] = source.get(i) != 0;
        }
    }

    /** {@return the name of the Java type} */
    @Override
    public String toString() {
        return arrayClass.getComponentType().getName();
    }
}
