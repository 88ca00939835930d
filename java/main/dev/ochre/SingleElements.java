package dev.ochre;

import dev.ochre.internal.layout.Primitive;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One element as a Java value, to and from an array that holds just that element. No conversion changes a number. */
final class SingleElements {
    private static final Set<ElementType<?>> UNSIGNED =
            Set.of(ElementType.UCHAR, ElementType.USHORT, ElementType.UINT, ElementType.ULONG, ElementType.CHAR);

    private SingleElements() {}

    /** A number stands for each component of a vector. */
    @SuppressWarnings("unchecked") // The array's class has just been compared.
    static <A> A arrayOf(ElementType<A> type, Object value) {
        Objects.requireNonNull(value, "value");
        if (type.places() > 1 && value.getClass().getComponentType() == type.javaType()) {
            if (Array.getLength(value) != type.places()) {
                throw new IllegalArgumentException(
                        "a " + type + " has " + type.places() + " components, not " + Array.getLength(value));
            }
            return (A) value;
        }
        Object converted = converted(type, value);
        if (converted == null) {
            boolean isNumber = value instanceof Number && type.primitive != null;
            throw new IllegalArgumentException("an element of type " + type + " cannot hold "
                    + (isNumber ? "exactly the " : "the ") + value.getClass().getSimpleName() + " " + value);
        }
        A array = type.newArray(1);
        for (int i = 0; i < type.places(); i++) {
            Array.set(array, i, converted);
        }
        return array;
    }

    private static @Nullable Object converted(ElementType<?> type, Object value) {
        if (boxed(type.javaType()).isInstance(value)) {
            return value;
        }
        Primitive primitive = type.primitive;
        if (primitive == null || primitive == Primitive.BOOLEAN) {
            return null;
        }
        if (value instanceof Float || value instanceof Double) {
            double real = ((Number) value).doubleValue();
            if (!type.scalar().isIntegral()) {
                return real(primitive, real);
            }
            long whole = (long) real;
            boolean isWhole = (double) whole == real && whole != Long.MAX_VALUE;
            return isWhole ? integer(primitive, UNSIGNED.contains(type.scalar()), whole) : null;
        }
        if (!(value instanceof Byte || value instanceof Short || value instanceof Integer || value instanceof Long)) {
            return null;
        }
        long integer = ((Number) value).longValue();
        if (type.scalar().isIntegral()) {
            return integer(primitive, UNSIGNED.contains(type.scalar()), integer);
        }
        // 2^63 comes back from a double as the largest long.
        boolean isExact = (long) (double) integer == integer && integer != Long.MAX_VALUE;
        return isExact ? real(primitive, (double) integer) : null;
    }

    private static @Nullable Object real(Primitive primitive, double value) {
        if (primitive == Primitive.DOUBLE) {
            return Double.valueOf(value);
        }
        return (float) value == value || Double.isNaN(value) ? Float.valueOf((float) value) : null;
    }

    /** Java's types also stand for their unsigned twins, and so take both ranges. */
    private static @Nullable Object integer(Primitive primitive, boolean isUnsigned, long value) {
        int bits = primitive.bytes * Byte.SIZE;
        boolean fits = value < 0 ? !isUnsigned && value >> (bits - 1) == -1 : value >> (bits - 1) <= 1;
        if (!fits) {
            return null;
        }
        return switch (primitive) {
            case BYTE -> Byte.valueOf((byte) value);
            case SHORT -> Short.valueOf((short) value);
            case CHAR -> Character.valueOf((char) value);
            case INT -> Integer.valueOf((int) value);
            default -> Long.valueOf(value);
        };
    }

    static <A> Object valueOf(ElementType<A> type, A array) {
        return type.places() > 1 ? array : Array.get(array, 0);
    }

    /** As {@code wanted}, which may be wider than the element. An unsigned one then has its true value. */
    @SuppressWarnings("unchecked") // The class of a primitive type has its box for E.
    static <A, E> E valueOf(ElementType<A> type, A array, Class<E> wanted) {
        Object value = valueOf(type, array);
        Class<?> box = boxed(wanted);
        if (box.isInstance(value)) {
            return (E) value;
        }
        if (value instanceof Float real && box == Double.class) {
            return (E) Double.valueOf(real.doubleValue());
        }
        if (type.isIntegral() && type != ElementType.BOOLEAN && type.bytes() < Long.BYTES) {
            long mask = UNSIGNED.contains(type) ? (1L << (type.bytes() * Byte.SIZE)) - 1 : -1;
            long integer = Array.getLong(array, 0) & mask;
            if (box == Long.class) {
                return (E) Long.valueOf(integer);
            }
            if (box == Integer.class) {
                return (E) Integer.valueOf((int) integer);
            }
            if (box == Double.class) {
                return (E) Double.valueOf((double) integer);
            }
        }
        throw new IllegalArgumentException(
                "an element of type " + type + " cannot be given as " + wanted.getSimpleName());
    }

    private static Class<?> boxed(Class<?> type) {
        return MethodType.methodType(type).wrap().returnType();
    }
}
