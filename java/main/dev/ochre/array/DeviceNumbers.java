package dev.ochre.array;

import dev.ochre.ElementType;

/**
 * An array of numbers. Its arithmetic is Java's, and its methods are operators in Kotlin. A {@link Number} that is
 * given to it becomes one of its own type: floats and doubles round it, and integers refuse what they cannot hold
 * exactly.
 *
 * @param <A> the type of its Java arrays, such as {@code float[]}
 * @param <S> its own type
 */
public abstract sealed class DeviceNumbers<A, S extends DeviceNumbers<A, S>> extends DeviceArray<A, S>
        permits DeviceIntegers, DeviceReals {
    DeviceNumbers(Expression expression, ElementType<A> type) {
        super(expression, type);
    }

    /**
     * {@return an array of this type and length that holds one number throughout} It takes no memory.
     *
     * @param number a value of the elements' type
     */
    public final S filledWith(Number number) {
        return like(expression.constant(number));
    }

    /**
     * {@return the sums}
     *
     * @param other an array of the same length
     */
    public final S plus(S other) {
        return like(expression.apply(Operator.PLUS, other.expression));
    }

    /**
     * {@return the sums}
     *
     * @param number a value of the elements' type
     */
    public final S plus(Number number) {
        return plus(filledWith(number));
    }

    /**
     * {@return the differences}
     *
     * @param other an array of the same length
     */
    public final S minus(S other) {
        return like(expression.apply(Operator.MINUS, other.expression));
    }

    /**
     * {@return the differences}
     *
     * @param number a value of the elements' type
     */
    public final S minus(Number number) {
        return minus(filledWith(number));
    }

    /**
     * {@return the products}
     *
     * @param other an array of the same length
     */
    public final S times(S other) {
        return like(expression.apply(Operator.TIMES, other.expression));
    }

    /**
     * {@return the products}
     *
     * @param number a value of the elements' type
     */
    public final S times(Number number) {
        return times(filledWith(number));
    }

    /**
     * {@return the quotients} Where an integer divisor is 0, the result is 0.
     *
     * @param other an array of the same length
     */
    public final S div(S other) {
        return like(expression.apply(Operator.DIV, other.expression));
    }

    /**
     * {@return the quotients}
     *
     * @param number a value of the elements' type
     * @throws ArithmeticException if it is an integer divisor of 0
     */
    public final S div(Number number) {
        return div(divisor(number));
    }

    /**
     * {@return the remainders, as <code>%</code> gives them} Where an integer divisor is 0, the result is 0.
     *
     * @param other an array of the same length
     */
    public final S rem(S other) {
        return like(expression.apply(Operator.REM, other.expression));
    }

    /**
     * {@return the remainders, as <code>%</code> gives them}
     *
     * @param number a value of the elements' type
     * @throws ArithmeticException if it is an integer divisor of 0
     */
    public final S rem(Number number) {
        return rem(divisor(number));
    }

    /**
     * {@return the smaller of each pair, as <code>Math.min</code> gives it}
     *
     * @param other an array of the same length
     */
    public final S min(S other) {
        return like(expression.apply(Operator.MIN, other.expression));
    }

    /**
     * {@return the smaller of each pair, as <code>Math.min</code> gives it}
     *
     * @param number a value of the elements' type
     */
    public final S min(Number number) {
        return min(filledWith(number));
    }

    /**
     * {@return the greater of each pair, as <code>Math.max</code> gives it}
     *
     * @param other an array of the same length
     */
    public final S max(S other) {
        return like(expression.apply(Operator.MAX, other.expression));
    }

    /**
     * {@return the greater of each pair, as <code>Math.max</code> gives it}
     *
     * @param number a value of the elements' type
     */
    public final S max(Number number) {
        return max(filledWith(number));
    }

    /** {@return the negated elements} */
    public final S unaryMinus() {
        return like(expression.apply(Operator.NEGATE));
    }

    /** {@return the absolute values} */
    public final S abs() {
        return like(expression.apply(Operator.ABS));
    }

    /**
     * {@return where the elements equal a number}
     *
     * @param number a value of the elements' type
     */
    public final DeviceBooleans equalTo(Number number) {
        return equalTo(filledWith(number));
    }

    /**
     * {@return where the elements differ from a number}
     *
     * @param number a value of the elements' type
     */
    public final DeviceBooleans notEqualTo(Number number) {
        return notEqualTo(filledWith(number));
    }

    /**
     * {@return where these elements are less}
     *
     * @param other an array of the same length
     */
    public final DeviceBooleans lessThan(S other) {
        return test("$0 < $1", other.expression);
    }

    /**
     * {@return where these elements are less}
     *
     * @param number a value of the elements' type
     */
    public final DeviceBooleans lessThan(Number number) {
        return lessThan(filledWith(number));
    }

    /**
     * {@return where these elements are less or equal}
     *
     * @param other an array of the same length
     */
    public final DeviceBooleans atMost(S other) {
        return test("$0 <= $1", other.expression);
    }

    /**
     * {@return where these elements are less or equal}
     *
     * @param number a value of the elements' type
     */
    public final DeviceBooleans atMost(Number number) {
        return atMost(filledWith(number));
    }

    /**
     * {@return where these elements are greater}
     *
     * @param other an array of the same length
     */
    public final DeviceBooleans greaterThan(S other) {
        return test("$0 > $1", other.expression);
    }

    /**
     * {@return where these elements are greater}
     *
     * @param number a value of the elements' type
     */
    public final DeviceBooleans greaterThan(Number number) {
        return greaterThan(filledWith(number));
    }

    /**
     * {@return where these elements are greater or equal}
     *
     * @param other an array of the same length
     */
    public final DeviceBooleans atLeast(S other) {
        return test("$0 >= $1", other.expression);
    }

    /**
     * {@return where these elements are greater or equal}
     *
     * @param number a value of the elements' type
     */
    public final DeviceBooleans atLeast(Number number) {
        return atLeast(filledWith(number));
    }

    /**
     * {@return the first position of the minimum} That is the first NaN, if there is one.
     *
     * @throws java.util.NoSuchElementException if there are no elements
     */
    public final long minPosition() {
        return Reductions.positionOf(expression, Reductions.min(expression));
    }

    /**
     * {@return the first position of the maximum} That is the first NaN, if there is one.
     *
     * @throws java.util.NoSuchElementException if there are no elements
     */
    public final long maxPosition() {
        return Reductions.positionOf(expression, Reductions.max(expression));
    }

    /**
     * {@return the mean} Integers do not overflow; for longs, the device needs doubles.
     *
     * @throws java.util.NoSuchElementException if there are no elements
     */
    public final double mean() {
        return Reductions.mean(expression);
    }

    /**
     * {@return the mean of the squared distances from the mean} For integers, the device needs doubles.
     *
     * @throws java.util.NoSuchElementException if there are no elements
     */
    public final double variance() {
        return Reductions.variance(expression);
    }

    /** {@return the sum of the elements up to and including each, stored} */
    public final S prefixSum() {
        return like(Scans.scan(expression, Fold.sum(expression.type()), Totals.Sweep.INCLUSIVE));
    }

    /** {@return the sum of the elements before each, stored} */
    public final S exclusivePrefixSum() {
        return like(Scans.scan(expression, Fold.sum(expression.type()), Totals.Sweep.EXCLUSIVE));
    }

    /**
     * {@return the elements up to and including each, combined in their order, stored}
     *
     * @param operator OpenCL C for {@code a} followed by {@code b}, such as {@code "max(a, b)"}; it must be associative
     * @param identity the value that changes nothing on either side
     */
    public final S scan(String operator, Number identity) {
        return like(Scans.scan(expression, Fold.users(operator, expression.type(), identity), Totals.Sweep.INCLUSIVE));
    }

    /**
     * {@return the elements before each, combined in their order, stored}
     *
     * @param operator OpenCL C for {@code a} followed by {@code b}, such as {@code "max(a, b)"}; it must be associative
     * @param identity the value that changes nothing on either side
     */
    public final S exclusiveScan(String operator, Number identity) {
        return like(Scans.scan(expression, Fold.users(operator, expression.type(), identity), Totals.Sweep.EXCLUSIVE));
    }

    /**
     * {@return the elements in the order of <code>Arrays.sort</code>, stored} So -0.0 precedes 0.0, and NaNs are last.
     */
    public final S sort() {
        return like(Sorts.sort(expression));
    }

    /**
     * {@return the position of each element of <code>sort()</code> in this array, stored} Equal ones keep their order.
     */
    public final DeviceLongs sortingOrder() {
        return new DeviceLongs(Sorts.order(expression));
    }

    /**
     * {@return the greatest elements, the greatest first, stored} The order is the reverse of {@link #sort()}.
     *
     * @param count how many; if there are fewer, all are given
     */
    public final S top(int count) {
        return like(Selection.top(expression, count));
    }

    /**
     * {@return the positions of the greatest elements, stored} Of equal ones, the earlier comes first.
     *
     * @param count how many; if there are fewer, all are given
     */
    public final DeviceLongs topPositions(int count) {
        return new DeviceLongs(Selection.topPositions(expression, count));
    }

    /**
     * {@return each key that occurs, in ascending order, with the sum of its elements, stored}
     *
     * @param <K> the type of the keys
     * @param keys one for each element, in any order; sorted ones are fastest
     */
    public final <K extends DeviceIntegers<?, K>> Keyed<K, S> sumByKey(K keys) {
        return keyed(keys, Groups.sums(keys.expression, expression));
    }

    private S divisor(Number number) {
        S divisor = filledWith(number);
        if (!expression.type().isReal() && number.longValue() == 0) {
            throw new ArithmeticException("/ by zero");
        }
        return divisor;
    }
}
