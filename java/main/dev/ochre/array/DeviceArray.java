package dev.ochre.array;

import dev.ochre.Context;
import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;
import dev.ochre.ProgramCache;
import java.util.Objects;

/**
 * A one-dimensional array on the device. Arrays never change, and threads may share them. They are of three kinds.
 *
 * <ul>
 *   <li>A <em>view</em> shows a {@link DeviceBuffer}, without a copy.
 *   <li>An <em>expression</em>, such as {@code x.times(2).plus(y)}, takes no memory. It is computed anew, in the same
 *       kernel, by each operation that consumes it.
 *   <li>A <em>stored</em> array has memory of its own. {@linkplain #close() Close} it to have that reused at once;
 *       otherwise the collector frees it.
 * </ul>
 *
 * <p>So a view's buffer is read when an operation consumes it, at that place in the default queue. The one exception is
 * an expression that outgrows a kernel, with 100 operations or about 28 buffers or 56 numbers: its largest part is
 * stored, and so read, at that moment.
 *
 * <p>Operands of different lengths or contexts give an {@link IllegalArgumentException}, and closed ones an {@link
 * IllegalStateException}. Doubles on a device without them give an {@link UnsupportedOperationException}.
 *
 * @param <A> the type of its Java arrays, such as {@code float[]}
 * @param <S> its own type
 */
public abstract sealed class DeviceArray<A, S extends DeviceArray<A, S>> implements AutoCloseable
        permits DeviceBooleans, DeviceNumbers {
    final Expression expression;
    private final ElementType<A> type;

    DeviceArray(Expression expression, ElementType<A> type) {
        this.expression = expression;
        this.type = type;
    }

    /** An array of this one's class. */
    abstract S like(Expression other);

    /**
     * Has the arrays of a context load their programs from a cache, and store new ones there.
     *
     * @param context the context
     * @param cache where binaries are kept
     */
    public static void useCache(Context context, ProgramCache cache) {
        Engine.of(context).programs.use(Objects.requireNonNull(cache, "cache"));
    }

    /** {@return the context whose default queue does the work} */
    public final Context context() {
        return expression.engine.context;
    }

    /** {@return the number of elements} */
    public final long length() {
        return expression.length;
    }

    /** {@return the elements, in a new Java array} */
    public final A read() {
        return Stores.read(expression, type);
    }

    /** {@return the elements as they are now, stored} */
    public final S store() {
        return like(Stores.stored(expression));
    }

    /** {@return the elements, in a new buffer} */
    public final DeviceBuffer<A> toBuffer() {
        return Stores.newBuffer(expression.engine, type, length(), this::into);
    }

    /**
     * Enqueues storing the elements. The target may be a buffer that they are computed from, or overlap one.
     *
     * @param target a buffer or any slice, of the same length
     */
    public final void into(DeviceBuffer<A> target) {
        castInto(target);
    }

    /**
     * Enqueues storing the elements as another type, by Java's casts. What is not zero is true.
     *
     * @param target a buffer of any scalar type, of the same length
     */
    public final void castInto(DeviceBuffer<?> target) {
        Stores.into(expression, target);
    }

    /**
     * {@return a range of the elements, without a copy}
     *
     * @param start the position of its first element
     * @param length the number of elements
     */
    public final S slice(long start, long length) {
        return like(expression.slice(start, length));
    }

    /**
     * {@return a range of the elements} This form is for Kotlin, which does not widen an {@code Int}.
     *
     * @param start the position of its first element
     * @param length the number of elements
     */
    public final S slice(int start, int length) {
        return slice((long) start, (long) length);
    }

    /**
     * {@return the value of an OpenCL C expression for each element} An error in it is an {@link
     * IllegalArgumentException} from the operation that consumes the result.
     *
     * @param code such as {@code "a * b + i"}; {@code a} is the element, and {@code i} its position, as a {@code long}
     * @param operands up to 7 arrays, numbers or booleans, which are called {@code b} to {@code h}
     */
    public final S map(String code, Object... operands) {
        return like(expression.map(expression.type(), code, operands));
    }

    /**
     * {@return where the elements are equal, as <code>==</code> has it}
     *
     * @param other an array of the same length
     */
    public final DeviceBooleans equalTo(S other) {
        return test("$0 == $1", other.expression);
    }

    /**
     * {@return where the elements differ, as <code>!=</code> has it}
     *
     * @param other an array of the same length
     */
    public final DeviceBooleans notEqualTo(S other) {
        return test("$0 != $1", other.expression);
    }

    /** {@return the elements as ints, by Java's cast} True is 1. */
    public final DeviceInts toInts() {
        return new DeviceInts(expression.as(Scalar.INT));
    }

    /** {@return the elements as longs, by Java's cast} True is 1. */
    public final DeviceLongs toLongs() {
        return new DeviceLongs(expression.as(Scalar.LONG));
    }

    /** {@return the elements as floats, by Java's cast} True is 1. */
    public final DeviceFloats toFloats() {
        return new DeviceFloats(expression.as(Scalar.FLOAT));
    }

    /** {@return the elements as doubles, by Java's cast} True is 1. */
    public final DeviceDoubles toDoubles() {
        return new DeviceDoubles(expression.as(Scalar.DOUBLE));
    }

    /**
     * {@return the elements for which a mask is true, in their order, stored} It waits for their number.
     *
     * @param mask an array of the same length
     */
    public final S filter(DeviceBooleans mask) {
        return like(Scans.filter(expression, mask.expression));
    }

    /**
     * {@return the element at each index, stored} It waits for a check of the indices. If this is an expression, all of
     * it is stored meanwhile.
     *
     * @param indices positions in this array
     * @throws IndexOutOfBoundsException if an index is negative or too large
     */
    public final S gather(DeviceIntegers<?, ?> indices) {
        expression.requireContextOf(indices.expression.engine);
        Moves.requireWithin(indices.expression, length());
        return like(Moves.gather(expression, indices.expression));
    }

    /**
     * Enqueues writing each element to its index, after waiting for a check of the indices. Of elements with the same
     * index, any one is kept.
     *
     * @param indices positions in the target, one for each element
     * @param target a buffer or any slice
     * @throws IndexOutOfBoundsException if an index is negative or too large; nothing is written then
     */
    public final void scatter(DeviceIntegers<?, ?> indices, DeviceBuffer<A> target) {
        Moves.scatter(expression, indices.expression, target);
    }

    /**
     * {@return keys in their sorted order, and these elements with them, stored} Those with equal keys keep their
     * order.
     *
     * @param <K> the type of the keys
     * @param keys one for each element
     */
    public final <K extends DeviceNumbers<?, K>> Keyed<K, S> sortByKey(K keys) {
        return keyed(keys, Sorts.sort(keys.expression, expression));
    }

    /** Gives the memory of a stored array back; what was enqueued still runs. For a view or an expression, does nothing. */
    @Override
    public final void close() {
        expression.close();
    }

    /** {@return the type and the length} */
    @Override
    public final String toString() {
        return "device array " + type + "[" + length() + "]";
    }

    final DeviceBooleans test(String code, Expression... others) {
        return new DeviceBooleans(expression.apply(Scalar.BOOLEAN, code, others));
    }

    final S apply(String code, Expression... others) {
        return like(expression.apply(expression.type(), code, others));
    }

    final <K extends DeviceNumbers<?, K>> Keyed<K, S> keyed(K keys, Sorts.Pairs pairs) {
        return new Keyed<>(keys.like(pairs.keys()), like(pairs.values()));
    }
}
