package examples;

import dev.ochre.Context;
import dev.ochre.array.DeviceRandom;

/** Prices a call option from four million random paths, with the standard error. No path is ever stored. */
public final class MonteCarlo {
    private static final int PATHS = 1 << 22;
    private static final double SPOT = 100;
    private static final double STRIKE = 100;
    private static final double RATE = 0.05;
    private static final double VOLATILITY = 0.2;
    /** By Black and Scholes's formula, for one year. */
    private static final double EXACT_PRICE = 10.450584;

    private record Estimate(double price, double error) {}

    private MonteCarlo() {}

    private static Estimate price(Context context) {
        var shocks = new DeviceRandom(context, 42).normalFloats(PATHS);
        var returns = shocks.times(VOLATILITY).plus(RATE - VOLATILITY * VOLATILITY / 2);
        var payoffs = returns.exp().times(SPOT).minus(STRIKE).max(0);
        var values = payoffs.times(Math.exp(-RATE));
        return new Estimate(values.mean(), Math.sqrt(values.variance() / PATHS));
    }

    public static void main(String[] args) {
        try (var context = Context.create()) {
            Estimate estimate = price(context);

            if (!(estimate.error < 0.01 && Math.abs(estimate.price - EXACT_PRICE) < 4 * estimate.error)) {
                throw new AssertionError("the price is " + EXACT_PRICE + ", but the device says " + estimate);
            }
            System.out.printf(
                    "MonteCarlo: the price is %.4f +- %.4f on %s%n", estimate.price, estimate.error, context.device());
        }
    }
}
