package dev.ochre.array;

/** Counts of small integers. */
final class Histograms {
    /** Up to this many, a work-group counts in local memory first. */
    private static final int OWN_BINS = 4096;

    private Histograms() {}

    /** Values outside 0 to {@code bins - 1} are left out. */
    static Expression count(Expression values, int bins) {
        requireBins(bins);
        Engine engine = values.engine;
        Fusion fusion = new Fusion(values);
        long room = Math.min(OWN_BINS, engine.geometry.localBytes() / 2 / Integer.BYTES);
        long ownBins = bins <= room ? room : 0;
        Programs.Compiled program = engine.programs.get(
                "histogram " + ownBins + fusion.shape(),
                text -> fusion.writeTo(text)
                        .define("OWN_BINS", ownBins)
                        .define("UNSIGNED", values.type().bits)
                        .define("IS_LOAD", values.node instanceof Node.Load)
                        .include("histogram.cl"));
        Expression counts = Stores.stored(Views.constant(engine.context, Scalar.LONG, bins, 0));
        engine.launch(
                program.kernel("histogram"),
                engine.geometry.split(values.length),
                fusion,
                bins,
                counts.load().memory().handle());
        return counts;
    }

    static Expression count(Expression reals, int bins, double low, double high) {
        requireBins(bins);
        Scalar type = reals.type();
        double from = type.argument(low).doubleValue();
        double to = type.argument(high).doubleValue();
        if (!(from < to) || Double.isInfinite(type.argument((to - from) * bins).doubleValue())) {
            throw new IllegalArgumentException("cannot cut the range from " + low + " to " + high + " into bins");
        }
        // Multiplying before dividing puts a whole number on an edge into the right bin.
        String bin = "$0 >= $1 && $0 <= $2 ? min((int)(($0 - $1) * ($T)$3 / ($2 - $1)), $3 - 1) : -1";
        return count(
                reals.apply(
                        Scalar.INT, bin, reals.constant(low), reals.constant(high), reals.constant(Scalar.INT, bins)),
                bins);
    }

    private static void requireBins(int bins) {
        if (bins < 1 || bins > 1 << 30) {
            throw new IllegalArgumentException("a histogram has from 1 to 2^30 bins, not " + bins);
        }
    }
}
