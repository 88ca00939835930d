package examples;

import dev.ochre.CommandQueue;
import dev.ochre.Context;
import dev.ochre.ElementType;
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

        try (var context = Context.create()) {
            int tile = context.device().maxWorkGroupSize() >= 256 ? 16 : 4;
            var source = Source.resource(MatrixProduct.class, "/matrix.cl").define("TILE", tile);
            var c = context.buffer(ElementType.FLOAT, ROWS * COLUMNS);

            var done = context.build(source)
                    .kernel("multiply")
                    .over(roundUp(COLUMNS, tile), roundUp(ROWS, tile))
                    .local(tile, tile)
                    .on(context.newQueue(CommandQueue.Option.PROFILING))
                    .submit(ROWS, INNER, COLUMNS, context.buffer(a), context.buffer(b), c);

            check(a, b, c.readAsync(done).get());
            System.out.printf(
                    "MatrixProduct: %dx%d by %dx%d in %.2f ms on %s%n",
                    ROWS, INNER, INNER, COLUMNS, done.duration().toNanos() / 1e6, context.device());
        }
    }

    private static int roundUp(int size, int step) {
        return (size + step - 1) / step * step;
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
