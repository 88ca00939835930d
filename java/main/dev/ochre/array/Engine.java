package dev.ochre.array;

import dev.ochre.Context;
import dev.ochre.Kernel;
import dev.ochre.array.Geometry.Split;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

/** What the arrays of one context share, and the way that their kernels are launched. */
final class Engine {
    /** Drivers hold memory for each pending command, so a loop must not run ahead of the device without end. */
    private static final int LAUNCHES_BETWEEN_WAITS = 4096;

    final Context context;
    final Geometry geometry;
    final Programs programs;
    final Blocks blocks;
    final boolean hasDoubles;
    private final AtomicInteger launches = new AtomicInteger();

    Engine(Context context, Geometry geometry) {
        this.context = context;
        this.geometry = geometry;
        this.programs = new Programs(context, geometry);
        this.blocks = new Blocks(context);
        this.hasDoubles = context.device().supportsDoubles();
    }

    static Engine of(Context context) {
        return context.attachment(Engine.class, it -> new Engine(it, Geometry.of(it.device())));
    }

    void requireSupport(Scalar type) {
        if (type == Scalar.DOUBLE && !hasDoubles) {
            throw new UnsupportedOperationException(
                    "this needs doubles, which " + context.device().name() + " does not have; use floats");
        }
    }

    /** Launches a work-group for each chunk. */
    void launch(Kernel kernel, Split split, @Nullable Fusion fusion, Object... own) {
        launch(kernel, split.groups(), arguments(split, fusion, own));
    }

    /** A kernel's parameters are the length, the chunk's length, its own, and those of a fusion. */
    static Object[] arguments(Split split, @Nullable Fusion fusion, Object... own) {
        List<Object> arguments = new ArrayList<>();
        arguments.add(split.length());
        arguments.add(split.chunk());
        Collections.addAll(arguments, own);
        if (fusion != null) {
            fusion.addArguments(arguments);
        }
        return arguments.toArray();
    }

    void launch(Kernel kernel, long groups, @Nullable Object... arguments) {
        kernel.over(groups * geometry.group()).local(geometry.group()).run(arguments);
        // A kernel keeps its last arguments from being collected, and these kernels last as long as the context.
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = arguments[i] instanceof cl_mem ? null : Kernel.KEEP;
        }
        kernel.over(0).run(arguments);
        if (launches.incrementAndGet() % LAUNCHES_BETWEEN_WAITS == 0) {
            context.queue().finish();
        }
    }
}
