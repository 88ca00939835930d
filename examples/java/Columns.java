package examples;

import dev.ochre.Context;
import dev.ochre.array.DeviceInts;
import dev.ochre.array.DeviceLongs;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Queries a table of two million sales: the shops that took most in large sales, and how the amounts are spread. */
public final class Columns {
    private static final int ROWS = 2_000_000;
    private static final int SHOPS = 1000;
    private static final int LARGE_CENTS = 50_000;
    private static final int BAND_CENTS = 10_000;
    private static final int BANDS = 10;
    private static final int BEST = 5;

    private Columns() {}

    /** The best shops, their takings, and the number of sales in each band. */
    private static List<long[]> query(Context context, int[] shopColumn, long[] centsColumn) {
        var shops = DeviceInts.of(context, shopColumn);
        var cents = DeviceLongs.of(context, centsColumn);
        var isLarge = cents.atLeast(LARGE_CENTS);
        var takings = cents.filter(isLarge).sumByKey(shops.filter(isLarge));
        var best = takings.values().topPositions(BEST);
        var bestShops = takings.keys().gather(best).toLongs();
        var bands = cents.div(BAND_CENTS).histogram(BANDS);
        return List.of(bestShops.read(), takings.values().gather(best).read(), bands.read());
    }

    public static void main(String[] args) {
        int[] shops = new Random(1).ints(ROWS, 0, SHOPS).toArray();
        long[] cents = new Random(2).longs(ROWS, 0, BANDS * BAND_CENTS).toArray();

        try (var context = Context.create()) {
            String answer = Arrays.deepToString(query(context, shops, cents).toArray());

            String expected = Arrays.deepToString(queryInJava(shops, cents).toArray());
            if (!answer.equals(expected)) {
                throw new AssertionError("the answer is " + expected + ", but the device says " + answer);
            }
            System.out.println("Columns: " + answer + " on " + context.device());
        }
    }

    private static List<long[]> queryInJava(int[] shops, long[] cents) {
        long[] takings = new long[SHOPS];
        long[] bands = new long[BANDS];
        for (int row = 0; row < ROWS; row++) {
            takings[shops[row]] += cents[row] >= LARGE_CENTS ? cents[row] : 0;
            bands[(int) (cents[row] / BAND_CENTS)]++;
        }
        long[] best = IntStream.range(0, SHOPS)
                .boxed()
                .sorted(Comparator.comparingLong(shop -> -takings[shop]))
                .limit(BEST)
                .mapToLong(shop -> shop)
                .toArray();
        return List.of(
                best, Arrays.stream(best).map(shop -> takings[(int) shop]).toArray(), bands);
    }
}
