package examples;

import dev.ochre.CommandQueue;
import dev.ochre.Context;
import dev.ochre.Device;
import dev.ochre.ElementType;
import dev.ochre.ProgramCache;
import dev.ochre.Source;
import java.util.Random;

/** Multiplies two matrices tile by tile through local memory. Their sizes need not be multiples of the tile's. */
public final class MatrixProduct {
    private static final int ROWS = 500;
    private static final int INNER = 300;
    private static final int COLUMNS = 410;

    private MatrixProduct() {}

    public static void main(String[] args) {
        Random random = new Random(1);
        float[] a = randomMatrix(random, ROWS * INNER);
        float[] b = randomMatrix(random, INNER * COLUMNS);

        try (var context = Context.create(Device.preferred(), CommandQueue.Option.PROFILING)) {
            var source = Source.resource(MatrixProduct.class, "/matrix.cl").define("TILE", 8);
            var multiply = context.build(source, ProgramCache.forUser()).kernel("multiply");
            var c = context.buffer(ElementType.FLOAT, ROWS * COLUMNS);
            Object[] arguments = {ROWS, INNER, COLUMNS, context.buffer(a), context.buffer(b), c};

            // Only the first run on a device times the tiles; the cache keeps the choice.
            var best = multiply.covering(COLUMNS, ROWS)
                    .tuner()
                    .define("TILE", 8, 16, 32)
                    .fastest(arguments);
            var done = best.launch().submit(arguments);

            check(a, b, c.readAsync(done).get());
            System.out.printf(
                    "MatrixProduct: %dx%d by %dx%d with %s in %.2f ms on %s%n",
                    ROWS, INNER, INNER, COLUMNS, best.defines(), done.duration().toNanos() / 1e6, context.device());
        }
    }

    /** Small whole numbers, whose products and sums are exact in a float. */
    private static float[] randomMatrix(Random random, int size) {
        float[] matrix = new float[size];
        for (int i = 0; i < size; i++) {
            matrix[i] = (float) random.nextInt(-9, 10);
        }
        return matrix;
    }

    private static void check(float[] a, float[] b, float[] c) {
        for (int row = 0; row < ROWS; row++) {
            for (int column = 0; column < COLUMNS; column++) {
                float expected = 0;
                for (int k = 0; k < INNER; k++) {
                    expected += a[row * INNER + k] * b[k * COLUMNS + column];
                }
                if (c[row * COLUMNS + column] != expected) {
                    throw new AssertionError("wrong product in row " + row + ", column " + column);
                }
            }
        }
    }
}
