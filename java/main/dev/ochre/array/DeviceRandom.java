package dev.ochre.array;

import dev.ochre.Context;
import dev.ochre.Source;
import dev.ochre.array.Node.RandomBits;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Random arrays, from the generator Philox4x32-10. Each array that is drawn is the next <em>stream</em> of the seed, and
 * its elements depend only on the seed, the stream and their position. It takes no memory, and gives the same elements
 * each time it is consumed. The numbers are not fit for cryptography.
 */
public final class DeviceRandom {
    private final Engine engine;
    private final long seed;
    private final AtomicLong nextStream;

    /**
     * Starts at the stream 0.
     *
     * @param context where the arrays are used
     * @param seed any number
     */
    public DeviceRandom(Context context, long seed) {
        this(context, seed, 0);
    }

    /**
     * Starts at a given stream.
     *
     * @param context where the arrays are used
     * @param seed any number
     * @param firstStream the stream of the first array, from 0 on
     */
    public DeviceRandom(Context context, long seed, long firstStream) {
        // Where an element needs 128 bits, half come from the stream with the inverted number.
        if (firstStream < 0) {
            throw new IllegalArgumentException("firstStream is negative: " + firstStream);
        }
        this.engine = Engine.of(context);
        this.seed = seed;
        this.nextStream = new AtomicLong(firstStream);
    }

    /**
     * {@return a source in which <code>#include &lt;ochre/philox.h&gt;</code> gives kernels this generator}
     *
     * @param source the kernels
     */
    public static Source include(Source source) {
        return source.include(DeviceRandom.class, "include");
    }

    /**
     * {@return uniform floats from 0 up to but not including 1}
     *
     * @param length the number of elements
     */
    public DeviceFloats floats(long length) {
        Expression bits = draw(Scalar.FLOAT, Scalar.INT, length);
        return new DeviceFloats(bits.apply(Scalar.FLOAT, "philox_to_float($0)"));
    }

    /**
     * {@return uniform floats from 0 up to but not including 1} This form is for Kotlin.
     *
     * @param length the number of elements
     */
    public DeviceFloats floats(int length) {
        return floats((long) length);
    }

    /**
     * {@return uniform doubles from 0 up to but not including 1}
     *
     * @param length the number of elements
     */
    public DeviceDoubles doubles(long length) {
        Expression bits = draw(Scalar.DOUBLE, Scalar.LONG, length);
        return new DeviceDoubles(bits.apply(Scalar.DOUBLE, "philox_to_double($0)"));
    }

    /**
     * {@return uniform doubles from 0 up to but not including 1} This form is for Kotlin.
     *
     * @param length the number of elements
     */
    public DeviceDoubles doubles(int length) {
        return doubles((long) length);
    }

    /**
     * {@return normal floats with the mean 0 and the variance 1}
     *
     * @param length the number of elements
     */
    public DeviceFloats normalFloats(long length) {
        Expression bits = draw(Scalar.FLOAT, Scalar.LONG, length);
        return new DeviceFloats(bits.apply(Scalar.FLOAT, "philox_to_normal_float($0)"));
    }

    /**
     * {@return normal floats with the mean 0 and the variance 1} This form is for Kotlin.
     *
     * @param length the number of elements
     */
    public DeviceFloats normalFloats(int length) {
        return normalFloats((long) length);
    }

    /**
     * {@return normal doubles with the mean 0 and the variance 1}
     *
     * @param length the number of elements
     */
    public DeviceDoubles normalDoubles(long length) {
        Expression bits = draw(Scalar.DOUBLE, Scalar.LONG, length);
        return new DeviceDoubles(bits.apply(Scalar.DOUBLE, "philox_to_normal_double($0, $1)", moreBits(bits)));
    }

    /**
     * {@return normal doubles with the mean 0 and the variance 1} This form is for Kotlin.
     *
     * @param length the number of elements
     */
    public DeviceDoubles normalDoubles(int length) {
        return normalDoubles((long) length);
    }

    /**
     * {@return uniform ints of any value}
     *
     * @param length the number of elements
     */
    public DeviceInts ints(long length) {
        return new DeviceInts(draw(Scalar.INT, Scalar.INT, length));
    }

    /**
     * {@return uniform ints of any value} This form is for Kotlin.
     *
     * @param length the number of elements
     */
    public DeviceInts ints(int length) {
        return ints((long) length);
    }

    /**
     * {@return uniform longs of any value}
     *
     * @param length the number of elements
     */
    public DeviceLongs longs(long length) {
        return new DeviceLongs(draw(Scalar.LONG, Scalar.LONG, length));
    }

    /**
     * {@return uniform longs of any value} This form is for Kotlin.
     *
     * @param length the number of elements
     */
    public DeviceLongs longs(int length) {
        return longs((long) length);
    }

    /**
     * {@return uniform ints in a range}
     *
     * @param length the number of elements
     * @param origin the least value
     * @param bound the value after the greatest
     */
    public DeviceInts ints(long length, int origin, int bound) {
        requireRange(origin, bound);
        Expression bits = draw(Scalar.INT, Scalar.LONG, length);
        Expression range = bits.constant(Scalar.INT, bound - origin);
        return new DeviceInts(bits.apply(Scalar.INT, "philox_to_uint_below($0, $1)", range)).plus(origin);
    }

    /**
     * {@return uniform ints in a range} This form is for Kotlin.
     *
     * @param length the number of elements
     * @param origin the least value
     * @param bound the value after the greatest
     */
    public DeviceInts ints(int length, int origin, int bound) {
        return ints((long) length, origin, bound);
    }

    /**
     * {@return uniform longs in a range}
     *
     * @param length the number of elements
     * @param origin the least value
     * @param bound the value after the greatest
     */
    public DeviceLongs longs(long length, long origin, long bound) {
        requireRange(origin, bound);
        Expression bits = draw(Scalar.LONG, Scalar.LONG, length);
        Expression range = bits.constant(bound - origin);
        return new DeviceLongs(bits.apply(Scalar.LONG, "philox_to_ulong_below($0, $1, $2)", moreBits(bits), range))
                .plus(origin);
    }

    /**
     * {@return uniform longs in a range} This form is for Kotlin.
     *
     * @param length the number of elements
     * @param origin the least value
     * @param bound the value after the greatest
     */
    public DeviceLongs longs(int length, long origin, long bound) {
        return longs((long) length, origin, bound);
    }

    /** A refusal uses up no stream. */
    private Expression draw(Scalar result, Scalar bits, long length) {
        engine.requireSupport(result);
        Expression.requireLength(length);
        return Expression.of(engine, length, new RandomBits(bits, seed, nextStream.getAndIncrement(), 0));
    }

    private Expression moreBits(Expression bits) {
        long stream = ((RandomBits) bits.node).stream();
        return Expression.of(engine, bits.length, new RandomBits(Scalar.LONG, seed, ~stream, 0));
    }

    private static void requireRange(long origin, long bound) {
        if (origin >= bound) {
            throw new IllegalArgumentException("the bound " + bound + " must be greater than the origin " + origin);
        }
    }
}
