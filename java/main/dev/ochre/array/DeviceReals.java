package dev.ochre.array;

import dev.ochre.ElementType;

/**
 * An array of floats or doubles. Its functions are as accurate as OpenCL C's, which is to a few units in the last
 * place. Sums are made in blocks, so their error hardly grows with the length, and have the same bits on every run on
 * one device.
 *
 * @param <A> the type of its Java arrays, such as {@code float[]}
 * @param <S> its own type
 */
public abstract sealed class DeviceReals<A, S extends DeviceReals<A, S>> extends DeviceNumbers<A, S>
        permits DeviceDoubles, DeviceFloats {
    DeviceReals(Expression expression, ElementType<A> type) {
        super(expression, type);
    }

    /** {@return the square roots} */
    public final S sqrt() {
        return apply("sqrt($0)");
    }

    /** {@return the cube roots} */
    public final S cbrt() {
        return apply("cbrt($0)");
    }

    /** {@return the powers of e} */
    public final S exp() {
        return apply("exp($0)");
    }

    /** {@return the natural logarithms} */
    public final S log() {
        return apply("log($0)");
    }

    /** {@return the logarithms to the base 10} */
    public final S log10() {
        return apply("log10($0)");
    }

    /** {@return the sines} */
    public final S sin() {
        return apply("sin($0)");
    }

    /** {@return the cosines} */
    public final S cos() {
        return apply("cos($0)");
    }

    /** {@return the tangents} */
    public final S tan() {
        return apply("tan($0)");
    }

    /** {@return the arc sines} */
    public final S asin() {
        return apply("asin($0)");
    }

    /** {@return the arc cosines} */
    public final S acos() {
        return apply("acos($0)");
    }

    /** {@return the arc tangents} */
    public final S atan() {
        return apply("atan($0)");
    }

    /** {@return the hyperbolic sines} */
    public final S sinh() {
        return apply("sinh($0)");
    }

    /** {@return the hyperbolic cosines} */
    public final S cosh() {
        return apply("cosh($0)");
    }

    /** {@return the hyperbolic tangents} */
    public final S tanh() {
        return apply("tanh($0)");
    }

    /** {@return the values of the error function} */
    public final S erf() {
        return apply("erf($0)");
    }

    /** {@return the elements rounded down} */
    public final S floor() {
        return apply("floor($0)");
    }

    /** {@return the elements rounded up} */
    public final S ceil() {
        return apply("ceil($0)");
    }

    /** {@return the nearest whole numbers, or of two the even one} */
    public final S rint() {
        return apply("rint($0)");
    }

    /**
     * {@return the elements raised to powers}
     *
     * @param other an array of the same length
     */
    public final S pow(S other) {
        return apply("pow($0, $1)", other.expression);
    }

    /**
     * {@return the elements raised to a power}
     *
     * @param number the exponent
     */
    public final S pow(Number number) {
        return pow(filledWith(number));
    }

    /**
     * {@return the angles of the points that have these elements as y}
     *
     * @param x an array of the same length
     */
    public final S atan2(S x) {
        return apply("atan2($0, $1)", x.expression);
    }

    /**
     * {@return the distances of points from the origin}
     *
     * @param other an array of the same length
     */
    public final S hypot(S other) {
        return apply("hypot($0, $1)", other.expression);
    }

    /** {@return where the elements are NaN} */
    public final DeviceBooleans isNaN() {
        return test("$0 != $0");
    }

    /** {@return where the elements are neither infinite nor NaN} */
    public final DeviceBooleans isFinite() {
        return test("fabs($0) < INFINITY");
    }

    /**
     * {@return how many elements fall into each of some equal bins, stored} A bin includes its lower edge, and the last
     * one also its upper. Other elements, and NaNs, are left out. The bin is worked out in the elements' type, so one
     * that is within a rounding error of an inner edge may count on its other side.
     *
     * @param bins the length of the result
     * @param low the lower edge of the first bin
     * @param high the upper edge of the last
     */
    public final DeviceLongs histogram(int bins, double low, double high) {
        return new DeviceLongs(Histograms.count(expression, bins, low, high));
    }
}
