package examples;

import dev.ochre.CommandQueue;
import dev.ochre.Context;
import dev.ochre.Device;
import dev.ochre.ElementType;
import dev.ochre.Event;
import java.util.List;
import java.util.stream.IntStream;

/** Counts the divisors of many numbers. Two devices each fill their half of one buffer, at the same time. */
public final class TwoDevices {
    private static final int COUNT = 200_000;
    private static final String SOURCE = """
        kernel void divisors(int first, global int* counts) {
            int number = first + get_global_id(0), count = 0;
            for (int d = 1; d * d <= number; d++) {
                if (number % d == 0) count += d * d == number ? 1 : 2;
            }
            counts[get_global_id(0)] = count;
        }\
        """;

    private TwoDevices() {}

    public static void main(String[] args) {
        try (var context = Context.create(twoDevices(), CommandQueue.Option.PROFILING)) {
            var divisors = context.build(SOURCE).kernel("divisors");
            var counts = context.buffer(ElementType.INT, COUNT);

            // A kernel takes a slice only if it starts at an aligned byte.
            int step = context.sliceAlignmentBytes() / Integer.BYTES;
            int[] bounds = {0, COUNT / 2 / step * step, COUNT};
            Event[] halves = new Event[2];
            for (int i = 0; i < halves.length; i++) {
                int length = bounds[i + 1] - bounds[i];
                halves[i] =
                        divisors.over(length).on(queue(context, i)).submit(bounds[i], counts.slice(bounds[i], length));
            }

            check(counts.readAsync(halves).get());
            for (int i = 0; i < halves.length; i++) {
                System.out.printf(
                        "TwoDevices: %d to %d in %d ms on %s%n",
                        bounds[i],
                        bounds[i + 1] - 1,
                        halves[i].duration().toMillis(),
                        queue(context, i).device());
            }
        }
    }

    /** The default device and another of its platform; else its two halves; else that device alone. */
    private static List<Device> twoDevices() {
        Device first = Device.preferred();
        for (Device other : first.platform().devices()) {
            if (!other.equals(first)) {
                return List.of(first, other);
            }
        }
        if (first.maxSubDevices() > 1) {
            return first.splitEqually(first.computeUnits() / 2).subList(0, 2);
        }
        System.out.println("TwoDevices: there is only one device, so it does both halves");
        return List.of(first);
    }

    private static CommandQueue queue(Context context, int half) {
        return context.queues().get(half % context.queues().size());
    }

    private static void check(int[] counts) {
        int[] sieve = new int[COUNT];
        for (int divisor = 1; divisor < COUNT; divisor++) {
            for (int multiple = divisor; multiple < COUNT; multiple += divisor) {
                sieve[multiple]++;
            }
        }
        IntStream.range(0, COUNT).filter(n -> counts[n] != sieve[n]).findFirst().ifPresent(n -> {
            throw new AssertionError(n + " has " + sieve[n] + " divisors, but the device says " + counts[n]);
        });
    }
}
