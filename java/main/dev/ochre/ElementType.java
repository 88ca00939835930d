package dev.ochre;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BiConsumer;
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
    public static final ElementType<byte[]> BYTE =
            new ElementType<>(1, byte[]::new, Pointer::to, (b, a) -> b.put(0, a), (b, a) -> b.get(0, a));

    /** {@code short}: OpenCL's {@code short} and {@code ushort}, and the bits of a {@code half}. */
    public static final ElementType<short[]> SHORT = new ElementType<>(
            2,
            short[]::new,
            Pointer::to,
            (b, a) -> b.asShortBuffer().put(a),
            (b, a) -> b.asShortBuffer().get(a));

    /** {@code char}: OpenCL's {@code ushort}. */
    public static final ElementType<char[]> CHAR = new ElementType<>(
            2,
            char[]::new,
            Pointer::to,
            (b, a) -> b.asCharBuffer().put(a),
            (b, a) -> b.asCharBuffer().get(a));

    /** {@code int}: OpenCL's {@code int} and {@code uint}. */
    public static final ElementType<int[]> INT = new ElementType<>(
            4,
            int[]::new,
            Pointer::to,
            (b, a) -> b.asIntBuffer().put(a),
            (b, a) -> b.asIntBuffer().get(a));

    /** {@code long}: OpenCL's {@code long} and {@code ulong}. */
    public static final ElementType<long[]> LONG = new ElementType<>(
            8,
            long[]::new,
            Pointer::to,
            (b, a) -> b.asLongBuffer().put(a),
            (b, a) -> b.asLongBuffer().get(a));

    /** {@code float}. */
    public static final ElementType<float[]> FLOAT = new ElementType<>(
            4,
            float[]::new,
            Pointer::to,
            (b, a) -> b.asFloatBuffer().put(a),
            (b, a) -> b.asFloatBuffer().get(a));

    /** {@code double}. */
    public static final ElementType<double[]> DOUBLE = new ElementType<>(
            8,
            double[]::new,
            Pointer::to,
            (b, a) -> b.asDoubleBuffer().put(a),
            (b, a) -> b.asDoubleBuffer().get(a));

    private static final List<ElementType<?>> ALL = List.of(FLOAT, INT, DOUBLE, LONG, BYTE, SHORT, CHAR, BOOLEAN);

    private final int bytes;
    private final IntFunction<A> newArray;
    private final Class<?> arrayClass;
    private final @Nullable Function<A, Pointer> pointer;
    private final BiConsumer<ByteBuffer, A> put;
    private final BiConsumer<ByteBuffer, A> get;

    private ElementType(
            int bytes,
            IntFunction<A> newArray,
            @Nullable Function<A, Pointer> pointer,
            BiConsumer<ByteBuffer, A> put,
            BiConsumer<ByteBuffer, A> get) {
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

    /** Copies all of {@code array} to the start of {@code target}, which is in native order and at position 0. */
    void put(ByteBuffer target, A array) {
        put.accept(target, array);
    }

    /** The reverse of {@link #put}. */
    void get(ByteBuffer source, A array) {
        get.accept(source, array);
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

    private static void putBooleans(ByteBuffer target, boolean[] array) {
        for (int i = 0; i < array.length; i++) {
            target.put(i, (byte) (array[i] ? 1 : 0));
        }
    }

    private static void getBooleans(ByteBuffer source, boolean[] array) {
        for (int i = 0; i < array.length; i++) {
            array[i] = source.get(i) != 0;
        }
    }

    /** {@return the name of the Java type} */
    @Override
    public String toString() {
        return arrayClass.getComponentType().getName();
    }
}
