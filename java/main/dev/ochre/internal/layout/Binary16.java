package dev.ochre.internal.layout;

/** Conversions of IEEE 754's 16-bit numbers, which Java has only from version 20. */
public final class Binary16 {
    private static final int SIGN = 0x8000;
    private static final int INFINITY = 0x7c00;
    private static final int QUIET = 0x0200;
    private static final int FRACTION = 0x03ff;
    /** How many more bits a float's fraction has. */
    private static final int EXTRA_BITS = 13;
    /** The difference of the exponents' biases, in a float's place for the exponent. */
    private static final int REBIAS = (127 - 15) << 23;

    private static final int FLOAT_INFINITY = 0x7f80_0000;
    private static final float SMALLEST = 0x1p-24f;
    private static final float SMALLEST_NORMAL = 0x1p-14f;
    /** Halfway from the largest half to the next power of two. */
    private static final float OVERFLOW = 65520f;

    private Binary16() {}

    public static float toFloat(short half) {
        int magnitude = half & (SIGN - 1);
        int bits;
        if (magnitude >= INFINITY) {
            bits = FLOAT_INFINITY | (magnitude & FRACTION) << EXTRA_BITS;
        } else if (magnitude > FRACTION) {
            bits = (magnitude << EXTRA_BITS) + REBIAS;
        } else {
            bits = Float.floatToRawIntBits(magnitude * SMALLEST);
        }
        return Float.intBitsToFloat((half & SIGN) << Short.SIZE | bits);
    }

    public static short fromFloat(float value) {
        int bits = Float.floatToRawIntBits(value);
        int magnitude = bits & Integer.MAX_VALUE;
        float size = Math.abs(value);
        int half;
        if (Float.isNaN(value)) {
            int payload = (magnitude >> EXTRA_BITS) & FRACTION;
            half = INFINITY | (payload != 0 ? payload : QUIET);
        } else if (size >= OVERFLOW) {
            half = INFINITY;
        } else if (size >= SMALLEST_NORMAL) {
            // Just under half a step, and the rest of it if the neighbour below is odd. A carry raises the exponent.
            int rounding = (1 << (EXTRA_BITS - 1)) - 1 + ((magnitude >> EXTRA_BITS) & 1);
            half = (magnitude - REBIAS + rounding) >> EXTRA_BITS;
        } else {
            half = (int) Math.rint(size / SMALLEST);
        }
        return (short) (((bits >> Short.SIZE) & SIGN) | half);
    }
}
