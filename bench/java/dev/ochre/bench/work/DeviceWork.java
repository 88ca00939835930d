package dev.ochre.bench.work;

import dev.ochre.Context;
import dev.ochre.ElementType;
import dev.ochre.Platform;
import dev.ochre.array.DeviceFloats;
import dev.ochre.array.DeviceInts;
import dev.ochre.array.DeviceRandom;
import java.util.HashMap;
import java.util.Map;

/** The work of the group {@code arrays} with device arrays. Each run waits until the device has ended it. */
final class DeviceWork {
    private static final Context CONTEXT =
            Context.create(Platform.all().get(Shape.PLATFORM).devices().get(Shape.DEVICE));

    private DeviceWork() {}

    static Map<String, Runnable> of(int n) {
        var random = new DeviceRandom(CONTEXT, 1);
        var x = DeviceFloats.of(random.floats(n).toBuffer());
        var y = DeviceFloats.of(random.floats(n).toBuffer());
        var target = CONTEXT.buffer(ElementType.FLOAT, n);
        var keys = DeviceInts.of(random.ints(n).toBuffer());
        var small = DeviceInts.of(keys.and(255).toBuffer());
        var one = CONTEXT.buffer(ElementType.FLOAT, 1);
        var launch = CONTEXT.build("kernel void set(global float* out) { *out = 1; }")
                .kernel("set")
                .over(1);

        Map<String, Runnable> work = new HashMap<>();
        work.put("copy", finished(() -> x.into(target)));
        work.put("sum", x::sum);
        work.put("dot", () -> x.dot(y));
        work.put("fused", () -> x.times(2).plus(y.times(y)).sum());
        work.put("prefixSum", finished(() -> keys.prefixSum().close()));
        work.put("filter", finished(() -> x.filter(x.lessThan(0.5)).close()));
        work.put("histogram", finished(() -> small.histogram(256).close()));
        work.put("uniform", finished(() -> random.floats(n).store().close()));
        work.put("pi", () -> {
            var a = random.floats(n);
            var b = random.floats(n);
            a.times(a).plus(b.times(b)).lessThan(1).count();
        });
        work.put("sort", finished(() -> keys.sort().close()));
        work.put("order", finished(() -> keys.sortingOrder().close()));
        work.put("launchAndRead", () -> {
            launch.run(one);
            one.read();
        });
        return work;
    }

    private static Runnable finished(Runnable enqueue) {
        return () -> {
            enqueue.run();
            CONTEXT.queue().finish();
        };
    }
}
