package dev.ochre.array;

import dev.ochre.Context;
import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;

/** An array of ints on the device. {@link DeviceArray} says when the work is done. */
public final class DeviceInts extends DeviceIntegers<int[], DeviceInts> {
    DeviceInts(Expression expression) {
        super(expression, ElementType.INT);
    }

    /**
     * {@return a view of a buffer, without a copy}
     *
     * @param buffer a buffer or any slice
     */
    public static DeviceInts of(DeviceBuffer<int[]> buffer) {
        return from(buffer);
    }

    /**
     * {@return a stored copy of a Java array}
     *
     * @param context where it goes
     * @param values the elements
     */
    public static DeviceInts of(Context context, int[] values) {
        return new DeviceInts(Views.copyOf(context, Scalar.INT, () -> context.buffer(values)));
    }

    /**
     * {@return a view of elements of another type} They are converted by Java's cast, and unsigned ones by their true
     * value.
     *
     * @param buffer a buffer of any scalar type
     */
    public static DeviceInts from(DeviceBuffer<?> buffer) {
        return new DeviceInts(Views.of(Scalar.INT, buffer));
    }

    /**
     * {@return a view of one field of each element, converted if need be}
     *
     * @param buffer a buffer of records or vectors
     * @param field such as {@code "mass"}, {@code "x"} or {@code "position.x"}
     */
    public static DeviceInts from(DeviceBuffer<?> buffer, String field) {
        return new DeviceInts(Views.ofField(Scalar.INT, buffer, field));
    }

    /**
     * {@return an array that holds one value throughout} It takes no memory.
     *
     * @param context where it is used
     * @param length the number of elements
     * @param value each element
     */
    public static DeviceInts constant(Context context, long length, int value) {
        return new DeviceInts(Views.constant(context, Scalar.INT, length, value));
    }

    /**
     * {@return an array that holds one value throughout} This form is for Kotlin.
     *
     * @param context where it is used
     * @param length the number of elements
     * @param value each element
     */
    public static DeviceInts constant(Context context, int length, int value) {
        return constant(context, (long) length, value);
    }

    /**
     * {@return the numbers of a range, in ascending order} It takes no memory.
     *
     * @param context where it is used
     * @param start the first
     * @param end the one after the last
     */
    public static DeviceInts range(Context context, int start, int end) {
        return new DeviceInts(Views.range(context, start, end).as(Scalar.INT));
    }

    /**
     * {@return the value of an OpenCL C expression on arrays of any types} See {@link DeviceArray#map}.
     *
     * @param code an expression in {@code a} to {@code h}, and the position {@code i}
     * @param first the array called {@code a}
     * @param others up to 7 arrays, numbers or booleans
     */
    public static DeviceInts compute(String code, DeviceArray<?, ?> first, Object... others) {
        return new DeviceInts(first.expression.map(Scalar.INT, code, others));
    }

    /** {@return the sum} If it may overflow, use {@code toLongs().sum()}. */
    public int sum() {
        return Reductions.sum(expression).intValue();
    }

    /**
     * {@return the sum of the products}
     *
     * @param other an array of the same length
     */
    public int dot(DeviceInts other) {
        return Reductions.dot(expression, other.expression).intValue();
    }

    /**
     * {@return the least element}
     *
     * @throws java.util.NoSuchElementException if there are no elements
     */
    public int min() {
        return Reductions.min(expression).intValue();
    }

    /**
     * {@return the greatest element}
     *
     * @throws java.util.NoSuchElementException if there are no elements
     */
    public int max() {
        return Reductions.max(expression).intValue();
    }

    /**
     * {@return all elements, combined in their order}
     *
     * @param operator OpenCL C for {@code a} followed by {@code b}, such as {@code "max(a, b)"}; it must be associative
     * @param identity the value that changes nothing on either side
     */
    public int reduce(String operator, int identity) {
        return Reductions.reduce(expression, operator, identity).intValue();
    }

    @Override
    DeviceInts like(Expression other) {
        return new DeviceInts(other);
    }
}
