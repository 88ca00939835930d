package dev.ochre.array;

import dev.ochre.ElementType;
import java.math.BigDecimal;

/** The types that arrays compute in. */
enum Scalar {
    /** 0 or 1. */
    BOOLEAN("int", "uint"),
    INT("int", "uint"),
    LONG("long", "ulong"),
    FLOAT("float", "uint"),
    DOUBLE("double", "ulong");

    /** Its name in a kernel. */
    final String code;
    /** The unsigned type of the same size. */
    final String bits;

    Scalar(String code, String bits) {
        this.code = code;
        this.bits = bits;
    }

    /** The type that holds every value of a buffer's elements; of {@code ulong}, the bits. */
    static Scalar holding(ElementType<?> stored) {
        Class<?> java = stored.javaType();
        if (!java.isPrimitive() || stored.width() != 1) {
            throw new IllegalArgumentException(
                    "an array holds single numbers, not " + stored + "; name a field, or use DeviceBuffer.viewAs");
        }
        if (java == boolean.class) {
            return BOOLEAN;
        }
        if (java == float.class || java == double.class) {
            return java == float.class ? FLOAT : DOUBLE;
        }
        return java == long.class || stored == ElementType.UINT ? LONG : INT;
    }

    /** How results of this type are stored. */
    ElementType<?> element() {
        return switch (this) {
            case BOOLEAN -> ElementType.BOOLEAN;
            case INT -> ElementType.INT;
            case LONG -> ElementType.LONG;
            case FLOAT -> ElementType.FLOAT;
            case DOUBLE -> ElementType.DOUBLE;
        };
    }

    int bytes() {
        return element().bytes();
    }

    boolean isReal() {
        return this == FLOAT || this == DOUBLE;
    }

    /** A number as a kernel's argument of this type. Reals round it; integers must hold it exactly. */
    Number argument(Number value) {
        return switch (this) {
            case FLOAT -> Float.valueOf(value.floatValue());
            case DOUBLE -> Double.valueOf(value.doubleValue());
            case LONG -> Long.valueOf(exactly(value, Long.MIN_VALUE, Long.MAX_VALUE));
            case INT, BOOLEAN -> Integer.valueOf((int) exactly(value, Integer.MIN_VALUE, Integer.MAX_VALUE));
        };
    }

    private long exactly(Number value, long least, long most) {
        long whole = value.longValue();
        boolean isWhole = value instanceof Integer
                || value instanceof Long
                || (Double.isFinite(value.doubleValue()) && decimal(value).compareTo(BigDecimal.valueOf(whole)) == 0);
        if (!isWhole || whole < least || whole > most) {
            throw new IllegalArgumentException(
                    "an array of " + element() + "s cannot hold " + value + "; convert it first, as with toDoubles()");
        }
        return whole;
    }

    private static BigDecimal decimal(Number value) {
        return value instanceof Float || value instanceof Double
                ? new BigDecimal(value.doubleValue())
                : new BigDecimal(value.toString());
    }

    Number fromBits(long word) {
        return switch (this) {
            case FLOAT -> Float.valueOf(Float.intBitsToFloat((int) word));
            case DOUBLE -> Double.valueOf(Double.longBitsToDouble(word));
            case LONG -> Long.valueOf(word);
            case INT, BOOLEAN -> Integer.valueOf((int) word);
        };
    }

    Number least() {
        return isReal()
                ? argument(Double.NEGATIVE_INFINITY)
                : argument(this == LONG ? Long.MIN_VALUE : Integer.MIN_VALUE);
    }

    Number greatest() {
        return isReal()
                ? argument(Double.POSITIVE_INFINITY)
                : argument(this == LONG ? Long.MAX_VALUE : Integer.MAX_VALUE);
    }
}
