package dev.ochre.array;

import dev.ochre.array.Geometry.Split;

/** The passes of a reduction, a scan or a filter, and the total of each chunk, which they share. */
final class Totals implements AutoCloseable {
    /** The second pass that the program has. */
    enum Sweep {
        NONE,
        INCLUSIVE,
        EXCLUSIVE,
        FILTER
    }

    /** The size of the largest {@code Total}, and of what {@code publish} writes. */
    private static final int TOTAL_BYTES = 16;

    private final Engine engine;
    private final Fusion fusion;
    private final Fold fold;
    private final boolean isStaggered;
    private final Split split;
    private final Programs.Compiled program;
    private final Memory chunks;
    private final Memory result;

    Totals(Expression a, Expression b, Fold fold, Sweep sweep) {
        this.engine = a.engine;
        this.fusion = new Fusion(a, b);
        this.fold = fold;
        this.isStaggered = engine.geometry.isSerial() && (sweep == Sweep.INCLUSIVE || sweep == Sweep.EXCLUSIVE);
        this.split = isStaggered ? engine.geometry.splitStaggered(a.length) : engine.geometry.split(a.length);
        this.program =
                engine.programs.get(sweep + " " + fold.shape() + fusion.shape(), text -> write(text, a.type(), sweep));
        this.chunks = engine.blocks.take(split.groups(), TOTAL_BYTES);
        this.result = engine.blocks.take(1, TOTAL_BYTES);
    }

    private void write(ProgramText text, Scalar type, Sweep sweep) {
        fold.writeTo(fusion.writeTo(text), type);
        if (sweep != Sweep.NONE || !fold.isCommutative()) {
            text.define("IS_FILTER", sweep == Sweep.FILTER)
                    .define("IS_EXCLUSIVE", sweep == Sweep.EXCLUSIVE)
                    .define("CELLS", "(GROUP * ROUNDS)")
                    .putting(type.element(), true)
                    .include("cells.cl")
                    .include("sweep.cl");
        }
    }

    /** Waits for the total of all elements, as the two words that its kind publishes. */
    long[] reduce() {
        addUpChunks();
        if (split.groups() != 1) {
            engine.launch(
                    program.kernel("finish"), 1, fold.identity(), chunks.handle(), split.groups(), result.handle());
        }
        return (long[]) result.root().read();
    }

    void scanInto(Memory out) {
        if (!isStaggered) {
            addUpChunks();
            sweepInto(out);
            return;
        }
        for (int pass = 0; pass < Math.min(2, split.groups()); pass++) {
            Object[] arguments = Engine.arguments(split, fusion, pass, fold.identity(), chunks.handle(), out.handle());
            engine.launch(program.kernel("staggered"), Math.max(1, split.groups() - 1), arguments);
        }
    }

    /** A filter does this after {@link #reduce}. */
    void sweepInto(Memory out) {
        engine.launch(program.kernel("sweep"), split, fusion, fold.identity(), chunks.handle(), out.handle());
    }

    private void addUpChunks() {
        engine.launch(program.kernel("totals"), split, fusion, fold.identity(), chunks.handle(), result.handle());
    }

    @Override
    public void close() {
        chunks.close();
        result.close();
    }
}
