package examples;

import dev.ochre.Context;
import dev.ochre.ElementType;
import dev.ochre.LocalMemory;
import dev.ochre.Source;
import java.util.Arrays;
import java.util.Random;

/** Sums ten million numbers: each work-group adds up its share in local memory, then one group adds up those sums. */
public final class Reduction {
    private static final int GROUPS = 256;

    private Reduction() {}

    public static void main(String[] args) {
        long[] values = new Random(1).longs(10_000_001, -1_000_000, 1_000_000).toArray();

        try (var context = Context.create()) {
            var sum = context.build(Source.resource(Reduction.class, "/reduction.cl"))
                    .kernel("sum");
            int group = Integer.highestOneBit(Math.min(256, sum.maxWorkGroupSize()));
            var scratch = LocalMemory.of(ElementType.LONG, group);
            var partial = context.buffer(ElementType.LONG, GROUPS);
            var total = context.buffer(ElementType.LONG, 1);

            sum.over(GROUPS * group).local(group).run(context.buffer(values), values.length, scratch, partial);
            sum.over(group).local(group).run(partial, GROUPS, scratch, total);

            long result = total.read()[0];
            long expected = Arrays.stream(values).sum();
            if (result != expected) {
                throw new AssertionError("the sum is " + expected + ", but the device says " + result);
            }
            System.out.println(
                    "Reduction: " + values.length + " numbers add up to " + result + " on " + context.device());
        }
    }
}
