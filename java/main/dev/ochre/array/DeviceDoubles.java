package dev.ochre.array;

import dev.ochre.Context;
import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;

/** An array of doubles on the device. {@link DeviceArray} says when the work is done. */
public final class DeviceDoubles extends DeviceReals<double[], DeviceDoubles> {
    DeviceDoubles(Expression expression) {
        super(expression, ElementType.DOUBLE);
    }

    /**
     * {@return a view of a buffer, without a copy}
     *
     * @param buffer a buffer or any slice
     */
    public static DeviceDoubles of(DeviceBuffer<double[]> buffer) {
        return from(buffer);
    }

    /**
     * {@return a stored copy of a Java array}
     *
     * @param context where it goes
     * @param values the elements
     */
    public static DeviceDoubles of(Context context, double[] values) {
        return new DeviceDoubles(Views.copyOf(context, Scalar.DOUBLE, () -> context.buffer(values)));
    }

    /**
     * {@return a view of elements of another type} They are converted by Java's cast, and unsigned ones by their true
     * value.
     *
     * @param buffer a buffer of any scalar type
     */
    public static DeviceDoubles from(DeviceBuffer<?> buffer) {
        return new DeviceDoubles(Views.of(Scalar.DOUBLE, buffer));
    }

    /**
     * {@return a view of one field of each element, converted if need be}
     *
     * @param buffer a buffer of records or vectors
     * @param field such as {@code "mass"}, {@code "x"} or {@code "position.x"}
     */
    public static DeviceDoubles from(DeviceBuffer<?> buffer, String field) {
        return new DeviceDoubles(Views.ofField(Scalar.DOUBLE, buffer, field));
    }

    /**
     * {@return an array that holds one value throughout} It takes no memory.
     *
     * @param context where it is used
     * @param length the number of elements
     * @param value each element
     */
    public static DeviceDoubles constant(Context context, long length, double value) {
        return new DeviceDoubles(Views.constant(context, Scalar.DOUBLE, length, value));
    }

    /**
     * {@return an array that holds one value throughout} This form is for Kotlin.
     *
     * @param context where it is used
     * @param length the number of elements
     * @param value each element
     */
    public static DeviceDoubles constant(Context context, int length, double value) {
        return constant(context, (long) length, value);
    }

    /**
     * {@return the value of an OpenCL C expression on arrays of any types} See {@link DeviceArray#map}.
     *
     * @param code an expression in {@code a} to {@code h}, and the position {@code i}
     * @param first the array called {@code a}
     * @param others up to 7 arrays, numbers or booleans
     */
    public static DeviceDoubles compute(String code, DeviceArray<?, ?> first, Object... others) {
        return new DeviceDoubles(first.expression.map(Scalar.DOUBLE, code, others));
    }

    /** {@return the sum} */
    public double sum() {
        return Reductions.sum(expression).doubleValue();
    }

    /**
     * {@return the sum of the products}
     *
     * @param other an array of the same length
     */
    public double dot(DeviceDoubles other) {
        return Reductions.dot(expression, other.expression).doubleValue();
    }

    /**
     * {@return the least element; NaN if any is}
     *
     * @throws java.util.NoSuchElementException if there are no elements
     */
    public double min() {
        return Reductions.min(expression).doubleValue();
    }

    /**
     * {@return the greatest element; NaN if any is}
     *
     * @throws java.util.NoSuchElementException if there are no elements
     */
    public double max() {
        return Reductions.max(expression).doubleValue();
    }

    /**
     * {@return all elements, combined in their order}
     *
     * @param operator OpenCL C for {@code a} followed by {@code b}, such as {@code "max(a, b)"}; it must be associative
     * @param identity the value that changes nothing on either side
     */
    public double reduce(String operator, double identity) {
        return Reductions.reduce(expression, operator, identity).doubleValue();
    }

    @Override
    DeviceDoubles like(Expression other) {
        return new DeviceDoubles(other);
    }
}
