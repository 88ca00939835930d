package app;

import dev.ochre.Context;
import java.util.Arrays;

/** The future is completed from a driver's thread, which has no bundle's class loader. */
public final class Doubles {
    public static void main(String[] args) {
        try (var context = Context.create()) {
            var numbers = context.buffer(new int[] {1, 2, 3});
            context.build("kernel void twice(global int* a) { a[get_global_id(0)] *= 2; }")
                    .kernel("twice")
                    .over(3)
                    .run(numbers);
            System.out.println(
                    "doubles " + Arrays.toString(numbers.readAsync().future().join()));
        }
    }
}
