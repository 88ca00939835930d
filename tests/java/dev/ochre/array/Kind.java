package dev.ochre.array;

import dev.ochre.Context;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A type of numbers, so that one test serves all four. Boxed numbers compare as {@code Arrays.sort} orders them. */
record Kind<A, S extends DeviceNumbers<A, S>>(
        Class<?> primitive,
        BiFunction<Context, A, S> upload,
        UnaryOperator<Number> cast,
        Function<Random, Number> anyBits,
        List<Number> edges) {
    static final Kind<int[], DeviceInts> INT = new Kind<>(
            int.class,
            DeviceInts::of,
            Number::intValue,
            Random::nextInt,
            List.of(0, 1, -1, 2, -7, Integer.MIN_VALUE, Integer.MAX_VALUE));
    static final Kind<long[], DeviceLongs> LONG = new Kind<>(
            long.class,
            DeviceLongs::of,
            Number::longValue,
            Random::nextLong,
            List.of(0, 1, -1, 2, -7, 1L << 32, Long.MIN_VALUE, Long.MAX_VALUE));
    private static final List<Number> REAL_EDGES = List.of(
            0.0, -0.0, 1, -1, 2.5, -7, 3e9, -1e19, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);
    static final Kind<float[], DeviceFloats> FLOAT = new Kind<>(
            float.class,
            DeviceFloats::of,
            Number::floatValue,
            random -> Float.intBitsToFloat(random.nextInt()),
            REAL_EDGES);
    static final Kind<double[], DeviceDoubles> DOUBLE = new Kind<>(
            double.class,
            DeviceDoubles::of,
            Number::doubleValue,
            random -> Double.longBitsToDouble(random.nextLong()),
            REAL_EDGES);

    static final String ALL = "dev.ochre.array.Kind#all";

    @SuppressWarnings("unchecked") // Both are of one class.
    static final Comparator<Number> ORDER = (x, y) -> ((Comparable<Number>) x).compareTo(y);

    static List<Kind<?, ?>> all() {
        return List.of(INT, LONG, FLOAT, DOUBLE);
    }

    boolean isReal() {
        return primitive == float.class || primitive == double.class;
    }

    Number of(Number value) {
        return cast.apply(value);
    }

    /** Any bits, and a quarter from the edges, which so also repeat. */
    List<Number> any(Random random, int length) {
        return Stream.generate(() ->
                        random.nextInt(4) == 0 ? of(edges.get(random.nextInt(edges.size()))) : anyBits.apply(random))
                .limit(length)
                .toList();
    }

    /** Values whose sums do not depend on the order: any integers, and reals that are small and whole. */
    List<Number> summable(Random random, int length) {
        return isReal() ? random.ints(length, -50, 51).mapToObj(this::of).toList() : any(random, length);
    }

    @SuppressWarnings("unchecked") // A is an array of the primitive.
    S upload(Context context, List<Number> values) {
        Object array = Array.newInstance(primitive, values.size());
        for (int i = 0; i < values.size(); i++) {
            Array.set(array, i, of(values.get(i)));
        }
        return upload.apply(context, (A) array);
    }

    /** Reads an array, and closes it. */
    static List<Number> drain(DeviceNumbers<?, ?> array) {
        try (array) {
            Object read = array.read();
            List<Number> values = new ArrayList<>();
            for (int i = 0; i < array.length(); i++) {
                values.add((Number) Array.get(read, i));
            }
            return values;
        }
    }

    @Override
    public String toString() {
        return primitive.getName();
    }
}
