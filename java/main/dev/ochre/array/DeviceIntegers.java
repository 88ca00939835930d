package dev.ochre.array;

import dev.ochre.ElementType;

/**
 * An array of ints or longs. They overflow as in Java, in sums too.
 *
 * @param <A> the type of its Java arrays, such as {@code float[]}
 * @param <S> its own type
 */
public abstract sealed class DeviceIntegers<A, S extends DeviceIntegers<A, S>> extends DeviceNumbers<A, S>
        permits DeviceInts, DeviceLongs {
    DeviceIntegers(Expression expression, ElementType<A> type) {
        super(expression, type);
    }

    /**
     * {@return the bits that are set in both}
     *
     * @param other an array of the same length
     */
    public final S and(S other) {
        return apply("$0 & $1", other.expression);
    }

    /**
     * {@return the bits that are set in both}
     *
     * @param number a value of the elements' type
     */
    public final S and(Number number) {
        return and(filledWith(number));
    }

    /**
     * {@return the bits that are set in either}
     *
     * @param other an array of the same length
     */
    public final S or(S other) {
        return apply("$0 | $1", other.expression);
    }

    /**
     * {@return the bits that are set in either}
     *
     * @param number a value of the elements' type
     */
    public final S or(Number number) {
        return or(filledWith(number));
    }

    /**
     * {@return the bits that are set in just one}
     *
     * @param other an array of the same length
     */
    public final S xor(S other) {
        return apply("$0 ^ $1", other.expression);
    }

    /**
     * {@return the bits that are set in just one}
     *
     * @param number a value of the elements' type
     */
    public final S xor(Number number) {
        return xor(filledWith(number));
    }

    /** {@return the elements with each bit inverted} */
    public final S not() {
        return apply("~$0");
    }

    /**
     * {@return the elements shifted as by <code>&lt;&lt;</code>}
     *
     * @param distance the number of bits, modulo the size of an element
     */
    public final S shiftLeft(int distance) {
        return apply(
                "($T)(($U)$0 << $1)",
                expression.constant(distance & (expression.type().bytes() * Byte.SIZE - 1)));
    }

    /**
     * {@return the elements shifted as by <code>&gt;&gt;</code>}
     *
     * @param distance the number of bits, modulo the size of an element
     */
    public final S shiftRight(int distance) {
        return apply(
                "$0 >> $1", expression.constant(distance & (expression.type().bytes() * Byte.SIZE - 1)));
    }

    /**
     * {@return the elements shifted as by <code>&gt;&gt;&gt;</code>}
     *
     * @param distance the number of bits, modulo the size of an element
     */
    public final S unsignedShiftRight(int distance) {
        return apply(
                "($T)(($U)$0 >> $1)",
                expression.constant(distance & (expression.type().bytes() * Byte.SIZE - 1)));
    }

    /**
     * {@return how often each value from 0 to <code>bins - 1</code> occurs, stored} Other values are left out.
     *
     * @param bins the length of the result
     */
    public final DeviceLongs histogram(int bins) {
        return new DeviceLongs(Histograms.count(expression, bins));
    }
}
