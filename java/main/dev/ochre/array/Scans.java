package dev.ochre.array;

import dev.ochre.array.Totals.Sweep;

/** Scans and filters, in two passes, so that no work-group waits for another. */
final class Scans {
    private Scans() {}

    static Expression scan(Expression values, Fold fold, Sweep sweep) {
        return scan(values, values, fold, sweep);
    }

    /** Running sums that start again wherever {@code starts} is true. */
    static Expression sumSegments(Expression values, Expression starts) {
        return scan(values, starts, Fold.of(Fold.Kind.SEGMENTS, values.type()), Sweep.INCLUSIVE);
    }

    private static Expression scan(Expression a, Expression b, Fold fold, Sweep sweep) {
        return Expression.filled(a.engine, a.type(), a.length, out -> {
            try (Totals totals = new Totals(a, b, fold, sweep)) {
                totals.scanInto(out);
            }
        });
    }

    static Expression filter(Expression values, Expression mask) {
        try (Totals kept = new Totals(values, mask, Fold.of(Fold.Kind.COUNT, values.type()), Sweep.FILTER)) {
            return Expression.filled(values.engine, values.type(), kept.reduce()[0], kept::sweepInto);
        }
    }
}
