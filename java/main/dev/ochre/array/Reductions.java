package dev.ochre.array;

/** Single numbers from arrays. Each waits for the device. */
final class Reductions {
    /** Below this, squares may have been too small for a float. */
    private static final double LEAST_FLOAT_VARIANCE = 0x1p-100;

    private Reductions() {}

    static long[] words(Expression values, Fold fold) {
        try (Totals totals = new Totals(values, values, fold, Totals.Sweep.NONE)) {
            return totals.reduce();
        }
    }

    static Number reduce(Expression values, Fold fold) {
        return values.type().fromBits(words(values, fold)[0]);
    }

    static Number sum(Expression values) {
        return reduce(values, Fold.sum(values.type()));
    }

    static Number dot(Expression x, Expression y) {
        return sum(x.apply(Operator.TIMES, y));
    }

    static Number reduce(Expression values, String operator, Number identity) {
        return reduce(values, Fold.users(operator, values.type(), identity));
    }

    static Number min(Expression values) {
        values.requireElements("minimum");
        return reduce(values, Fold.of(Operator.MIN, values.type(), values.type().greatest()));
    }

    static Number max(Expression values) {
        values.requireElements("maximum");
        return reduce(values, Fold.of(Operator.MAX, values.type(), values.type().least()));
    }

    static long count(Expression mask) {
        return words(mask, Fold.of(Fold.Kind.COUNT, Scalar.BOOLEAN))[0];
    }

    /** The first position at which a mask is true, or else the length. */
    static long firstWhere(Expression mask) {
        Expression positions = mask.positions();
        Expression candidates = mask.apply(Scalar.LONG, "$0 ? $1 : $2", positions, positions.constant(mask.length));
        return reduce(candidates, Fold.of(Operator.MIN, Scalar.LONG, mask.length))
                .longValue();
    }

    static long positionOf(Expression values, Number value) {
        return firstWhere(values.apply(Scalar.BOOLEAN, Operator.SAME.code(values.type()), values.constant(value)));
    }

    static double mean(Expression values) {
        values.requireElements("mean");
        // A long holds the sum of 2^32 ints.
        boolean isExact = values.type() == Scalar.INT && values.length <= 1L << 32;
        double sum = sum(isExact ? values.as(Scalar.LONG) : asReals(values)).doubleValue();
        return !Double.isFinite(sum) && canWiden(values)
                ? mean(values.as(Scalar.DOUBLE))
                : sum / (double) values.length;
    }

    /** Two passes, since the mean of the squares less the square of the mean would cancel. */
    static double variance(Expression values) {
        values.requireElements("variance");
        Expression reals = asReals(values);
        Expression deviations = reals.apply(Operator.MINUS, reals.constant(mean(values)));
        long[] moments = words(deviations, Fold.of(Fold.Kind.MOMENTS, reals.type()));
        double count = (double) values.length;
        // What the deviations average is the rounding error of the mean.
        double error = reals.type().fromBits(moments[0]).doubleValue() / count;
        double variance = Math.max(0, reals.type().fromBits(moments[1]).doubleValue() / count - error * error);
        boolean fitsFloats = Double.isFinite(variance) && variance >= LEAST_FLOAT_VARIANCE;
        return !fitsFloats && canWiden(values) ? variance(values.as(Scalar.DOUBLE)) : variance;
    }

    /** A mean or a variance is a double, so it may be right where the sums of floats leave their range. */
    private static boolean canWiden(Expression values) {
        return values.type() == Scalar.FLOAT && values.engine.hasDoubles;
    }

    private static Expression asReals(Expression values) {
        return values.type().isReal() ? values : values.as(Scalar.DOUBLE);
    }
}
