package dev.ochre;

import dev.ochre.internal.layout.Binary16;

/** Converts OpenCL's 16-bit {@code half}, held as the bits of a {@code short}. {@link ElementType#HALF} does so itself. */
public final class Half {
    private Half() {}

    /**
     * {@return the float of exactly the same value}
     *
     * @param bits a half
     */
    public static float toFloat(short bits) {
        return Binary16.toFloat(bits);
    }

    /**
     * {@return the nearest half, and of two the even one} From 65520 on, that is infinity. A NaN stays a NaN.
     *
     * @param value any float
     */
    public static short fromFloat(float value) {
        return Binary16.fromFloat(value);
    }
}
