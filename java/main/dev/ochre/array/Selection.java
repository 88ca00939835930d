package dev.ochre.array;

import dev.ochre.ElementType;

/** The greatest elements, without sorting them all: histograms of the keys' digits, from the highest, find a floor. */
final class Selection {
    private static final int DIGIT_BITS = 11;
    /** Sorting this many candidates more costs less than another histogram. */
    private static final long SPARE_CANDIDATES = 4096;

    private Selection() {}

    static Expression top(Expression values, long count) {
        return ofGreatest(values, values, count);
    }

    static Expression topPositions(Expression values, long count) {
        return ofGreatest(values, values.positions(), count);
    }

    /** The elements of {@code carried} at the positions of the greatest values. */
    private static Expression ofGreatest(Expression values, Expression carried, long count) {
        if (count < 0) {
            throw new IllegalArgumentException("count is negative: " + count);
        }
        long wanted = Math.min(count, values.length);
        Expression keys = values.apply(Scalar.LONG, Operator.KEY.code(values.type()));
        long floor = floorOf(keys, values.type().bytes() * Byte.SIZE, wanted);
        Expression isCandidate = keys.apply(Scalar.BOOLEAN, "(ulong)$0 >= (ulong)$1", keys.constant(floor));
        // This reverses the unsigned order and makes it signed, so that a stable sort keeps equal elements in theirs.
        try (Expression reversed = Scans.filter(keys.apply(Scalar.LONG, "$0 ^ LONG_MAX"), isCandidate);
                Expression candidates = Scans.filter(carried, isCandidate);
                Sorts.Pairs sorted = Sorts.sort(reversed, candidates)) {
            return Stores.stored(sorted.values().slice(0, wanted));
        }
    }

    /** A key that at least {@code wanted} elements reach, and not many more unless they are equal. */
    private static long floorOf(Expression keys, int bits, long wanted) {
        long floor = 0;
        long above = 0;
        long candidates = keys.length;
        for (int shift = bits; shift > 0 && candidates > 2 * wanted + SPARE_CANDIDATES; ) {
            int width = Math.min(DIGIT_BITS, shift);
            shift -= width;
            // A key below the floor wraps around, and so falls into no bin.
            Expression digits = keys.apply(
                    Scalar.LONG, "(long)(((ulong)$0 - (ulong)$1) >> $2)", keys.constant(floor), keys.constant(shift));
            long[] counts;
            try (Expression histogram = Histograms.count(digits, 1 << width)) {
                counts = Stores.read(histogram, ElementType.LONG);
            }
            int digit = counts.length - 1;
            while (digit > 0 && above + counts[digit] < wanted) {
                above += counts[digit--];
            }
            floor += (long) digit << shift;
            candidates = above + counts[digit];
        }
        return floor;
    }
}
