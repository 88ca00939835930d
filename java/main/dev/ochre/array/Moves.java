package dev.ochre.array;

import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;
import dev.ochre.array.Node.Load;

/** Gathering and scattering. */
final class Moves {
    /** By the logarithm of their size. */
    private static final String[] WORDS = {"uchar", "ushort", "uint", "ulong", "uint4"};

    private Moves() {}

    /** Looks at all indices before anything is moved, so that a wrong one changes nothing. */
    static void requireWithin(Expression indices, long length) {
        Expression wide = indices.as(Scalar.LONG);
        long position =
                Reductions.firstWhere(wide.apply(Scalar.BOOLEAN, "(ulong)$0 >= (ulong)$1", wide.constant(length)));
        if (position < indices.length) {
            long index = Stores.read(wide.slice(position, 1), ElementType.LONG)[0];
            throw new IndexOutOfBoundsException(
                    "the index " + index + ", at position " + position + ", is out of bounds for length " + length);
        }
    }

    static Expression gather(Expression values, Expression indices) {
        try (Expression source = Stores.inMemory(values)) {
            return Expression.filled(
                    values.engine,
                    values.type(),
                    indices.length,
                    out -> gather(source.load(), values.length, indices, out));
        }
    }

    static <A> DeviceBuffer<A> gather(DeviceBuffer<A> source, Expression indices) {
        ElementType<A> type = source.type();
        Load elements = new Load(Scalar.LONG, type, Memory.borrowing(source), source.offsetBytes(), type.bytes());
        return Stores.newBuffer(
                indices.engine,
                type,
                indices.length,
                out -> gather(elements, source.length(), indices, Memory.borrowing(out)));
    }

    /** Moves whole elements, as the widest words that their size and address allow. */
    private static void gather(Load source, long length, Expression indices, Memory out) {
        Engine engine = indices.engine;
        Fusion fusion = new Fusion(indices);
        // On a CPU, a buffer may lie in the program's own memory, which is aligned for single numbers only.
        int widest = engine.geometry.isSerial() ? Long.BYTES : 1 << (WORDS.length - 1);
        int logarithm = Long.numberOfTrailingZeros(source.offset() | source.stride() | widest);
        int words = source.stride() >> logarithm;
        Programs.Compiled program = engine.programs.get(
                "gather " + words + WORDS[logarithm] + fusion.shape(),
                text -> fusion.writeTo(text)
                        .define("WORD", WORDS[logarithm])
                        .define("WORDS", words)
                        .include("gather.cl"));
        engine.launch(
                program.kernel("gather"),
                engine.geometry.splitFinely(indices.length),
                fusion,
                source.memory().handle(),
                source.offset(),
                length,
                out.handle());
    }

    static void scatter(Expression values, Expression indices, DeviceBuffer<?> target) {
        values.requireAlike(indices);
        Memory memory = Stores.targetFor(values, target);
        ElementType<?> type = target.type();
        Expression converted = values.as(Scalar.holding(type));
        requireWithin(indices, target.length());
        Engine engine = values.engine;
        try (Expression safeValues = Stores.apartFrom(target, converted, load -> false);
                Expression safeIndices = Stores.apartFrom(target, indices, load -> false)) {
            Fusion fusion = new Fusion(safeValues, safeIndices);
            Programs.Compiled program = engine.programs.get(
                    "scatter " + type + fusion.shape(),
                    text -> fusion.writeTo(text).putting(type, false).include("scatter.cl"));
            engine.launch(
                    program.kernel("scatter"),
                    engine.geometry.splitFinely(values.length),
                    fusion,
                    memory.handle(),
                    target.offsetBytes(),
                    target.length());
        }
    }
}
