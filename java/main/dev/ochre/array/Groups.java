package dev.ochre.array;

import dev.ochre.ElementType;
import dev.ochre.array.Sorts.Pairs;

/** Sums by key. They sort and scan, since atomic additions would round differently on each run. */
final class Groups {
    private Groups() {}

    static Pairs sums(Expression keys, Expression values) {
        keys.requireAlike(values);
        long length = keys.length;
        if (length <= 1) {
            return new Pairs(Stores.stored(keys), Stores.stored(values));
        }
        boolean isSorted = Reductions.count(compareNeighbours(keys, "$0 > $1")) == 0;
        try (Pairs sorted = isSorted ? new Pairs(keys.borrowed(), values.borrowed()) : Sorts.sort(keys, values);
                Expression borders = borders(sorted.keys());
                Expression running = Scans.sumSegments(sorted.values(), borders.slice(0, length))) {
            Expression ends = borders.slice(1, length);
            return new Pairs(Scans.filter(sorted.keys(), ends), Scans.filter(running, ends));
        }
    }

    /** For the gap before each key, and the one after the last, whether a group starts or ends there. */
    private static Expression borders(Expression keys) {
        Expression borders = Stores.stored(Views.constant(keys.engine.context, Scalar.BOOLEAN, keys.length + 1, 1));
        Stores.store(compareNeighbours(keys, "$0 != $1"), borders.load().memory(), 1, ElementType.BOOLEAN);
        return borders;
    }

    private static Expression compareNeighbours(Expression keys, String comparison) {
        return keys.slice(0, keys.length - 1).apply(Scalar.BOOLEAN, comparison, keys.slice(1, keys.length - 1));
    }
}
