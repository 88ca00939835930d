package examples;

import dev.ochre.Context;
import dev.ochre.DeviceBuffer;
import dev.ochre.Source;
import dev.ochre.array.DeviceFloats;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Solves Poisson's equation on a grid. A kernel of its own and device arrays work on the same buffers. */
public final class ConjugateGradient {
    private static final int SIDE = 100;
    private static final int SIZE = SIDE * SIDE;

    /** A matrix in compressed rows. */
    private record Matrix(DeviceBuffer<int[]> starts, DeviceBuffer<int[]> columns, DeviceBuffer<float[]> values) {}

    private ConjugateGradient() {}

    private static float[] solve(Context context, Matrix a, float[] b) {
        var program = context.build(Source.resource(ConjugateGradient.class, "/sparse.cl"));
        var multiply = program.kernel("multiply").over(b.length);
        DeviceBuffer<float[]> xs = context.buffer(new float[b.length]), rs = context.buffer(b);
        DeviceBuffer<float[]> ps = context.buffer(b), qs = context.buffer(b);
        DeviceFloats x = DeviceFloats.of(xs), r = DeviceFloats.of(rs), p = DeviceFloats.of(ps), q = DeviceFloats.of(qs);
        for (float error = r.dot(r), last = error; error > 1e-10f; last = error) {
            multiply.run(a.starts, a.columns, a.values, ps, qs);
            float step = error / p.dot(q);
            x.plus(p.times(step)).into(xs);
            r.minus(q.times(step)).into(rs);
            error = r.dot(r);
            r.plus(p.times(error / last)).into(ps);
        }
        return x.read();
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        float[] expected = new float[SIZE];
        for (int i = 0; i < SIZE; i++) {
            expected[i] = random.nextFloat();
        }
        int[] starts = new int[SIZE + 1];
        int[] columns = new int[5 * SIZE];
        float[] values = new float[5 * SIZE];
        float[] b = new float[SIZE];
        for (int row = 0, count = 0; row < SIZE; starts[++row] = count) {
            for (int column : pointAndNeighbours(row)) {
                columns[count] = column;
                values[count] = column == row ? 4 : -1;
                b[row] += values[count++] * expected[column];
            }
        }

        try (var context = Context.create()) {
            float[] x = solve(
                    context, new Matrix(context.buffer(starts), context.buffer(columns), context.buffer(values)), b);

            for (int i = 0; i < SIZE; i++) {
                if (!(Math.abs(x[i] - expected[i]) < 1e-3)) {
                    throw new AssertionError("x[" + i + "] is " + expected[i] + ", but the device says " + x[i]);
                }
            }
            System.out.println("ConjugateGradient: solved for " + SIZE + " unknowns on " + context.device());
        }
    }

    private static List<Integer> pointAndNeighbours(int point) {
        return Stream.of(point - SIDE, point - 1, point, point + 1, point + SIDE)
                .filter(other -> other >= 0 && other < SIZE)
                .filter(other -> other / SIDE == point / SIDE || other % SIDE == point % SIDE)
                .toList();
    }
}
