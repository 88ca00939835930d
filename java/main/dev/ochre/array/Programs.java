package dev.ochre.array;

import static org.jocl.CL.CL_DEVICE_SINGLE_FP_CONFIG;
import static org.jocl.CL.CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
import static org.jocl.CL.clGetDeviceInfo;

import dev.ochre.Context;
import dev.ochre.Device;
import dev.ochre.Kernel;
import dev.ochre.Program;
import dev.ochre.ProgramCache;
import dev.ochre.Source;
import dev.ochre.error.BuildProgramFailureException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jspecify.annotations.Nullable;

/** The programs of one context, each compiled once for its shape. */
final class Programs {
    /** The one that was used longest ago is left to the collector, since another thread may be launching it. */
    private static final int MAX_PROGRAMS = 512;

    private final Context context;
    private final Geometry geometry;
    private final Map<String, Compiled> byShape = new LinkedHashMap<>(16, 0.75f, true);
    private final AtomicInteger builds = new AtomicInteger();
    private volatile @Nullable ProgramCache cache;

    Programs(Context context, Geometry geometry) {
        this.context = context;
        this.geometry = geometry;
    }

    void use(ProgramCache cache) {
        this.cache = cache;
    }

    int builds() {
        return builds.get();
    }

    /** {@code shape} must differ wherever the text that {@code writer} writes does. */
    Compiled get(String shape, Consumer<ProgramText> writer) {
        Compiled compiled;
        synchronized (byShape) {
            compiled = byShape.computeIfAbsent(shape, absent -> new Compiled());
            if (byShape.size() > MAX_PROGRAMS) {
                byShape.remove(byShape.keySet().iterator().next());
            }
        }
        compiled.buildOnce(writer);
        return compiled;
    }

    private Program build(Consumer<ProgramText> writer) {
        ProgramText text = new ProgramText(geometry);
        writer.accept(text);
        // Warnings would be about generated code, and some drivers print them.
        Source source = Source.of(text.toString()).options("-w");
        if (context.devices().stream().allMatch(Programs::canRoundAsJavaDoes)) {
            source = source.options("-cl-fp32-correctly-rounded-divide-sqrt");
        }
        builds.incrementAndGet();
        ProgramCache chosen = cache;
        try {
            return chosen == null ? context.build(source) : context.build(source, chosen);
        } catch (BuildProgramFailureException failure) {
            throw text.explain(failure);
        }
    }

    private static boolean canRoundAsJavaDoes(Device device) {
        long[] abilities = {0};
        clGetDeviceInfo(device.handle(), CL_DEVICE_SINGLE_FP_CONFIG, Sizeof.cl_ulong, Pointer.to(abilities), null);
        return (abilities[0] & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    }

    /** A program's kernels. */
    final class Compiled {
        private final Map<String, Kernel> kernels = new ConcurrentHashMap<>();

        private synchronized void buildOnce(Consumer<ProgramText> writer) {
            if (kernels.isEmpty()) {
                try (Program program = build(writer)) {
                    Map<String, Kernel> made = new LinkedHashMap<>();
                    program.kernelNames().forEach(name -> made.put(name, program.kernel(name)));
                    kernels.putAll(made);
                }
            }
        }

        Kernel kernel(String name) {
            return Objects.requireNonNull(kernels.get(name), name);
        }
    }
}
