package dev.ochre.array;

import dev.ochre.Context;
import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;

/** An array of floats on the device. {@link DeviceArray} says when the work is done. */
public final class DeviceFloats extends DeviceReals<float[], DeviceFloats> {
    DeviceFloats(Expression expression) {
        super(expression, ElementType.FLOAT);
    }

    /**
     * {@return a view of a buffer, without a copy}
     *
     * @param buffer a buffer or any slice, of floats or halves
     */
    public static DeviceFloats of(DeviceBuffer<float[]> buffer) {
        return from(buffer);
    }

    /**
     * {@return a stored copy of a Java array}
     *
     * @param context where it goes
     * @param values the elements
     */
    public static DeviceFloats of(Context context, float[] values) {
        return new DeviceFloats(Views.copyOf(context, Scalar.FLOAT, () -> context.buffer(values)));
    }

    /**
     * {@return a view of elements of another type} They are converted by Java's cast, and unsigned ones by their true
     * value.
     *
     * @param buffer a buffer of any scalar type
     */
    public static DeviceFloats from(DeviceBuffer<?> buffer) {
        return new DeviceFloats(Views.of(Scalar.FLOAT, buffer));
    }

    /**
     * {@return a view of one field of each element, converted if need be}
     *
     * @param buffer a buffer of records or vectors
     * @param field such as {@code "mass"}, {@code "x"} or {@code "position.x"}
     */
    public static DeviceFloats from(DeviceBuffer<?> buffer, String field) {
        return new DeviceFloats(Views.ofField(Scalar.FLOAT, buffer, field));
    }

    /**
     * {@return an array that holds one value throughout} It takes no memory.
     *
     * @param context where it is used
     * @param length the number of elements
     * @param value each element
     */
    public static DeviceFloats constant(Context context, long length, float value) {
        return new DeviceFloats(Views.constant(context, Scalar.FLOAT, length, value));
    }

    /**
     * {@return an array that holds one value throughout} This form is for Kotlin.
     *
     * @param context where it is used
     * @param length the number of elements
     * @param value each element
     */
    public static DeviceFloats constant(Context context, int length, float value) {
        return constant(context, (long) length, value);
    }

    /**
     * {@return the value of an OpenCL C expression on arrays of any types} See {@link DeviceArray#map}.
     *
     * @param code an expression in {@code a} to {@code h}, and the position {@code i}
     * @param first the array called {@code a}
     * @param others up to 7 arrays, numbers or booleans
     */
    public static DeviceFloats compute(String code, DeviceArray<?, ?> first, Object... others) {
        return new DeviceFloats(first.expression.map(Scalar.FLOAT, code, others));
    }

    /** {@return the sum} */
    public float sum() {
        return Reductions.sum(expression).floatValue();
    }

    /**
     * {@return the sum of the products}
     *
     * @param other an array of the same length
     */
    public float dot(DeviceFloats other) {
        return Reductions.dot(expression, other.expression).floatValue();
    }

    /**
     * {@return the least element; NaN if any is}
     *
     * @throws java.util.NoSuchElementException if there are no elements
     */
    public float min() {
        return Reductions.min(expression).floatValue();
    }

    /**
     * {@return the greatest element; NaN if any is}
     *
     * @throws java.util.NoSuchElementException if there are no elements
     */
    public float max() {
        return Reductions.max(expression).floatValue();
    }

    /**
     * {@return all elements, combined in their order}
     *
     * @param operator OpenCL C for {@code a} followed by {@code b}, such as {@code "max(a, b)"}; it must be associative
     * @param identity the value that changes nothing on either side
     */
    public float reduce(String operator, float identity) {
        return Reductions.reduce(expression, operator, identity).floatValue();
    }

    @Override
    DeviceFloats like(Expression other) {
        return new DeviceFloats(other);
    }
}
