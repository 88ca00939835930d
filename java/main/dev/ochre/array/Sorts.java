package dev.ochre.array;

import dev.ochre.array.Geometry.Split;
import dev.ochre.array.Node.Load;
import org.jspecify.annotations.Nullable;

/** A stable radix sort, a byte at a time from the lowest. */
final class Sorts {
    private static final int DIGITS = 256;
    /** The most keys for a work-item that {@code sort.cl} allows. */
    private static final int MAX_ITEMS = 16;

    private Sorts() {}

    /** Keys and their values. Without values, both are the keys. */
    record Pairs(Expression keys, Expression values) implements AutoCloseable {
        @Override
        public void close() {
            keys.close();
            values.close();
        }
    }

    static Expression sort(Expression keys) {
        return sort(keys, null).keys;
    }

    /** The positions of the elements in their sorted order. */
    static Expression order(Expression keys) {
        // Ints are half as much to move.
        Expression positions = keys.positions().as(keys.length <= Integer.MAX_VALUE ? Scalar.INT : Scalar.LONG);
        Pairs sorted = sort(keys, positions);
        sorted.keys.close();
        return sorted.values.as(Scalar.LONG).takingOver(sorted.values);
    }

    /** The result has memory of its own. */
    static Pairs sort(Expression keys, @Nullable Expression values) {
        if (values != null) {
            keys.requireAlike(values);
        }
        Expression source = Stores.inMemory(keys);
        long varying = varyingBits(source);
        if (varying == 0) {
            try (source) {
                Expression copy = Stores.stored(source);
                return new Pairs(copy, values == null ? copy : Stores.stored(values));
            }
        }
        Pairs pairs = new Pairs(source, values == null ? source : Stores.inMemory(values));
        for (int shift = 0; shift < keys.type().bytes() * Byte.SIZE; shift += Byte.SIZE) {
            if ((varying >>> shift & (DIGITS - 1)) != 0) {
                try (Pairs previous = pairs) {
                    pairs = pass(previous, values != null, shift);
                }
            }
        }
        return pairs;
    }

    /** The bits in which keys differ. Small keys, such as those of groups or cells, then take few passes. */
    private static long varyingBits(Expression keys) {
        Scalar bits = keys.type().bytes() == Long.BYTES ? Scalar.LONG : Scalar.INT;
        long[] seen = Reductions.words(keys.apply(bits, Operator.KEY.code(keys.type())), Fold.of(Fold.Kind.BITS, bits));
        return seen[0] & seen[1];
    }

    private static Pairs pass(Pairs pairs, boolean hasValues, int shift) {
        Engine engine = pairs.keys.engine;
        long length = pairs.keys.length;
        Load keys = pairs.keys.load();
        Load values = pairs.values.load();
        Split split = engine.geometry.split(length);
        Programs.Compiled program = engine.programs.get(
                "sort " + keys.type() + hasValues + values.stride(),
                text -> write(text, keys.type(), hasValues, values.stride()));
        try (Expression counts = Expression.filled(
                        engine,
                        Scalar.LONG,
                        DIGITS * split.groups(),
                        table -> engine.launch(
                                program.kernel("count"),
                                split,
                                null,
                                shift,
                                table.handle(),
                                keys.memory().handle(),
                                keys.offset()));
                Expression places = Scans.scan(counts, Fold.sum(Scalar.LONG), Totals.Sweep.EXCLUSIVE)) {
            Expression keysOut = Expression.filled(engine, keys.type(), length, later -> {});
            Expression valuesOut = hasValues ? Expression.filled(engine, values.type(), length, later -> {}) : keysOut;
            engine.launch(
                    program.kernel("distribute"),
                    split,
                    null,
                    shift,
                    places.load().memory().handle(),
                    keys.memory().handle(),
                    keys.offset(),
                    keysOut.load().memory().handle(),
                    values.memory().handle(),
                    values.offset(),
                    valuesOut.load().memory().handle());
            return new Pairs(keysOut, valuesOut);
        }
    }

    private static void write(ProgramText text, Scalar key, boolean hasValues, int valueBytes) {
        int widest = Math.max(key.bytes(), valueBytes);
        // Besides its tile, a group keeps 36 bytes for each work-item and 12 for each digit.
        Geometry geometry = text.geometry;
        long room = geometry.localBytes() - 40L * geometry.group() - 14L * DIGITS;
        long fitting = room / geometry.group() / (widest + 3);
        text.define("Key", key.bits)
                .define("Value", unsigned(valueBytes))
                .line("typedef " + unsigned(widest) + " Widest;")
                .line("typedef uint Total;")
                .define("combine(x, y)", "((x) + (y))")
                .define("KEY_OF", "key_of_" + key.code)
                .define("HAS_VALUES", hasValues)
                .define("ITEMS", Long.highestOneBit(Math.max(1, Math.min(MAX_ITEMS, fitting))))
                .define("CELLS", "GROUP")
                .include("cells.cl")
                .include("sort.cl");
    }

    private static String unsigned(int bytes) {
        return bytes == 1 ? "uchar" : bytes == Integer.BYTES ? "uint" : "ulong";
    }
}
