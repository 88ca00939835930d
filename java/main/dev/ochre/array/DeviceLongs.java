package dev.ochre.array;

import dev.ochre.Context;
import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;

/** An array of longs on the device. {@link DeviceArray} says when the work is done. */
public final class DeviceLongs extends DeviceIntegers<long[], DeviceLongs> {
    DeviceLongs(Expression expression) {
        super(expression, ElementType.LONG);
    }

    /**
     * {@return a view of a buffer, without a copy}
     *
     * @param buffer a buffer or any slice
     */
    public static DeviceLongs of(DeviceBuffer<long[]> buffer) {
        return from(buffer);
    }

    /**
     * {@return a stored copy of a Java array}
     *
     * @param context where it goes
     * @param values the elements
     */
    public static DeviceLongs of(Context context, long[] values) {
        return new DeviceLongs(Views.copyOf(context, Scalar.LONG, () -> context.buffer(values)));
    }

    /**
     * {@return a view of elements of another type} They are converted by Java's cast, and unsigned ones by their true
     * value.
     *
     * @param buffer a buffer of any scalar type
     */
    public static DeviceLongs from(DeviceBuffer<?> buffer) {
        return new DeviceLongs(Views.of(Scalar.LONG, buffer));
    }

    /**
     * {@return a view of one field of each element, converted if need be}
     *
     * @param buffer a buffer of records or vectors
     * @param field such as {@code "mass"}, {@code "x"} or {@code "position.x"}
     */
    public static DeviceLongs from(DeviceBuffer<?> buffer, String field) {
        return new DeviceLongs(Views.ofField(Scalar.LONG, buffer, field));
    }

    /**
     * {@return an array that holds one value throughout} It takes no memory.
     *
     * @param context where it is used
     * @param length the number of elements
     * @param value each element
     */
    public static DeviceLongs constant(Context context, long length, long value) {
        return new DeviceLongs(Views.constant(context, Scalar.LONG, length, value));
    }

    /**
     * {@return an array that holds one value throughout} This form is for Kotlin.
     *
     * @param context where it is used
     * @param length the number of elements
     * @param value each element
     */
    public static DeviceLongs constant(Context context, int length, long value) {
        return constant(context, (long) length, value);
    }

    /**
     * {@return the numbers of a range, in ascending order} It takes no memory.
     *
     * @param context where it is used
     * @param start the first
     * @param end the one after the last
     */
    public static DeviceLongs range(Context context, long start, long end) {
        return new DeviceLongs(Views.range(context, start, end));
    }

    /**
     * {@return the value of an OpenCL C expression on arrays of any types} See {@link DeviceArray#map}.
     *
     * @param code an expression in {@code a} to {@code h}, and the position {@code i}
     * @param first the array called {@code a}
     * @param others up to 7 arrays, numbers or booleans
     */
    public static DeviceLongs compute(String code, DeviceArray<?, ?> first, Object... others) {
        return new DeviceLongs(first.expression.map(Scalar.LONG, code, others));
    }

    /** {@return the sum} */
    public long sum() {
        return Reductions.sum(expression).longValue();
    }

    /**
     * {@return the sum of the products}
     *
     * @param other an array of the same length
     */
    public long dot(DeviceLongs other) {
        return Reductions.dot(expression, other.expression).longValue();
    }

    /**
     * {@return the least element}
     *
     * @throws java.util.NoSuchElementException if there are no elements
     */
    public long min() {
        return Reductions.min(expression).longValue();
    }

    /**
     * {@return the greatest element}
     *
     * @throws java.util.NoSuchElementException if there are no elements
     */
    public long max() {
        return Reductions.max(expression).longValue();
    }

    /**
     * {@return all elements, combined in their order}
     *
     * @param operator OpenCL C for {@code a} followed by {@code b}, such as {@code "max(a, b)"}; it must be associative
     * @param identity the value that changes nothing on either side
     */
    public long reduce(String operator, long identity) {
        return Reductions.reduce(expression, operator, identity).longValue();
    }

    @Override
    DeviceLongs like(Expression other) {
        return new DeviceLongs(other);
    }
}
