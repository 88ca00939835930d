package dev.ochre.array;

import dev.ochre.Context;
import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;

/** An array of booleans on the device. Comparisons give them. {@link DeviceArray} says when the work is done. */
public final class DeviceBooleans extends DeviceArray<boolean[], DeviceBooleans> {
    DeviceBooleans(Expression expression) {
        super(expression, ElementType.BOOLEAN);
    }

    /**
     * {@return a view of a buffer, without a copy}
     *
     * @param buffer a buffer or any slice
     */
    public static DeviceBooleans of(DeviceBuffer<boolean[]> buffer) {
        return from(buffer);
    }

    /**
     * {@return a stored copy of a Java array}
     *
     * @param context where it goes
     * @param values the elements
     */
    public static DeviceBooleans of(Context context, boolean[] values) {
        return new DeviceBooleans(Views.copyOf(context, Scalar.BOOLEAN, () -> context.buffer(values)));
    }

    /**
     * {@return a view of elements of another type} What is not zero is true.
     *
     * @param buffer a buffer of any scalar type
     */
    public static DeviceBooleans from(DeviceBuffer<?> buffer) {
        return new DeviceBooleans(Views.of(Scalar.BOOLEAN, buffer));
    }

    /**
     * {@return a view of one field of each element, converted if need be}
     *
     * @param buffer a buffer of records or vectors
     * @param field such as {@code "mass"}, {@code "x"} or {@code "position.x"}
     */
    public static DeviceBooleans from(DeviceBuffer<?> buffer, String field) {
        return new DeviceBooleans(Views.ofField(Scalar.BOOLEAN, buffer, field));
    }

    /**
     * {@return an array that holds one value throughout} It takes no memory.
     *
     * @param context where it is used
     * @param length the number of elements
     * @param value each element
     */
    public static DeviceBooleans constant(Context context, long length, boolean value) {
        return new DeviceBooleans(Views.constant(context, Scalar.BOOLEAN, length, value ? 1 : 0));
    }

    /**
     * {@return an array that holds one value throughout} This form is for Kotlin.
     *
     * @param context where it is used
     * @param length the number of elements
     * @param value each element
     */
    public static DeviceBooleans constant(Context context, int length, boolean value) {
        return constant(context, (long) length, value);
    }

    /**
     * {@return the value of an OpenCL C expression on arrays of any types} See {@link DeviceArray#map}.
     *
     * @param code an expression in {@code a} to {@code h}, and the position {@code i}
     * @param first the array called {@code a}
     * @param others up to 7 arrays, numbers or booleans
     */
    public static DeviceBooleans compute(String code, DeviceArray<?, ?> first, Object... others) {
        return new DeviceBooleans(first.expression.map(Scalar.BOOLEAN, code, others));
    }

    /**
     * {@return where both are true}
     *
     * @param other an array of the same length
     */
    public DeviceBooleans and(DeviceBooleans other) {
        return apply("$0 & $1", other.expression);
    }

    /**
     * {@return where either is true}
     *
     * @param other an array of the same length
     */
    public DeviceBooleans or(DeviceBooleans other) {
        return apply("$0 | $1", other.expression);
    }

    /**
     * {@return where just one is true}
     *
     * @param other an array of the same length
     */
    public DeviceBooleans xor(DeviceBooleans other) {
        return apply("$0 ^ $1", other.expression);
    }

    /** {@return where the elements are false} */
    public DeviceBooleans not() {
        return apply("$0 ^ 1");
    }

    /**
     * {@return the elements of one array where this is true, and of another elsewhere}
     *
     * @param <R> the type of the result
     * @param ifTrue an array of the same length
     * @param ifFalse another
     */
    public <R extends DeviceArray<?, R>> R select(R ifTrue, R ifFalse) {
        Expression first = ifTrue.expression;
        return ifTrue.like(expression.apply(first.type(), "$0 ? $1 : $2", first, ifFalse.expression));
    }

    /**
     * {@return the elements of an array where this is true, and a number elsewhere}
     *
     * @param <R> the type of the result
     * @param ifTrue an array of the same length
     * @param ifFalse a value of its type
     */
    public <R extends DeviceNumbers<?, R>> R select(R ifTrue, Number ifFalse) {
        return select(ifTrue, ifTrue.filledWith(ifFalse));
    }

    /**
     * {@return a number where this is true, and the elements of an array elsewhere}
     *
     * @param <R> the type of the result
     * @param ifTrue a value of the array's type
     * @param ifFalse an array of the same length
     */
    public <R extends DeviceNumbers<?, R>> R select(Number ifTrue, R ifFalse) {
        return select(ifFalse.filledWith(ifTrue), ifFalse);
    }

    /** {@return how many elements are true} */
    public long count() {
        return Reductions.count(expression);
    }

    /** {@return whether an element is true} */
    public boolean any() {
        return count() > 0;
    }

    /** {@return whether no element is false} */
    public boolean all() {
        return count() == length();
    }

    /** {@return the positions at which this is true, in ascending order, stored} */
    public DeviceLongs positions() {
        return new DeviceLongs(Scans.filter(expression.positions(), expression));
    }

    @Override
    DeviceBooleans like(Expression other) {
        return new DeviceBooleans(other);
    }
}
