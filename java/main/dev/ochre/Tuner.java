package dev.ochre;

import static org.jocl.CL.CL_INVALID_WORK_GROUP_SIZE;
import static org.jocl.CL.CL_INVALID_WORK_ITEM_SIZE;
import static org.jocl.CL.CL_OUT_OF_RESOURCES;

import dev.ochre.error.ProgramFailureException;
import dev.ochre.internal.handle.Checks;
import dev.ochre.internal.source.TranslationUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.jocl.CLException;
import org.jspecify.annotations.Nullable;

/** Finds the fastest of a launch's variants: {@code launch.tuner().local(64).local(256).fastest(arguments)}. It is immutable. */
public final class Tuner {
    private static final int MOST_VARIANTS = 4096;
    private static final Set<Integer> TOO_LARGE =
            Set.of(CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE, CL_OUT_OF_RESOURCES);

    /** The variant that won. */
    public static final class Choice {
        private final Launch launch;
        private final Map<String, Object> defines;
        private final boolean isRemembered;

        private Choice(Launch launch, Map<String, Object> defines, boolean isRemembered) {
            this.launch = launch;
            this.defines = Collections.unmodifiableMap(defines);
            this.isRemembered = isRemembered;
        }

        /** {@return the tuned launch, with the range, queue and events of the original} It has not been run. */
        public Launch launch() {
            return launch;
        }

        /** {@return the value that won, for each macro that was tuned} */
        public Map<String, Object> defines() {
            return defines;
        }

        /** {@return whether it came from the program cache, with nothing timed} */
        public boolean isRemembered() {
            return isRemembered;
        }

        /** {@return the launch and the macros} */
        @Override
        public String toString() {
            return launch + (defines.isEmpty() ? "" : " with " + defines);
        }
    }

    private final Launch launch;
    private final List<int[]> groups;
    private final Map<String, List<Object>> macros;

    Tuner(Launch launch, List<int[]> groups, Map<String, List<Object>> macros) {
        double variants = Math.max(1, groups.size());
        for (List<Object> values : macros.values()) {
            variants *= values.size();
        }
        if (variants > MOST_VARIANTS) {
            throw new IllegalArgumentException(
                    "a tuner takes " + MOST_VARIANTS + " variants at most, not " + (long) variants);
        }
        this.launch = launch;
        this.groups = groups;
        this.macros = macros;
    }

    /**
     * {@return this tuner with one more work-group size to try} With none, each variant has the launch's own.
     *
     * @param size the work-items of a group in each dimension
     */
    public Tuner local(int... size) {
        launch.local(size); // so that a wrong size is reported here
        return new Tuner(
                launch, Stream.concat(groups.stream(), Stream.of(size.clone())).toList(), macros);
    }

    /**
     * {@return this tuner with values to try for a macro} Each is combined with all other candidates.
     *
     * @param name the macro's name
     * @param values what {@link Source#define} takes
     * @throws IllegalStateException if the kernel or its program was wrapped, and so has no source
     */
    public Tuner define(String name, Object... values) {
        if (values.length == 0) {
            throw new IllegalArgumentException(name + " needs at least one value to try");
        }
        for (Object value : values) {
            recipe().source().define(name, value); // so that a wrong one is reported here
        }
        Map<String, List<Object>> more = new LinkedHashMap<>(macros);
        more.put(name, List.of(values));
        return new Tuner(launch, groups, more);
    }

    /**
     * Times each variant by the device's clock, on copies of the buffers and images. Variants that do not compile, or are
     * too large for the device, are passed over. If the program was built with a {@link ProgramCache}, the choice is
     * kept there, for this device, driver, source, range and set of candidates.
     *
     * @param arguments one for each parameter, as for {@link Launch#run}, but not {@link Kernel#KEEP}
     * @return the fastest variant
     * @throws CLException the first variant's failure, if none can run
     */
    public Choice fastest(@Nullable Object... arguments) {
        @Nullable Object[] given = Launch.argumentsOf(arguments);
        Trials.requireCopyable(launch.kernel, given);
        List<Map<String, Object>> settings = settings();
        int sizes = Math.max(1, groups.size());
        boolean[] wasTimed = {false};
        IntSupplier measure = () -> {
            wasTimed[0] = true;
            return measure(settings, sizes, given);
        };
        Program.Recipe recipe = launch.kernel.recipe;
        ProgramCache cache = recipe == null ? null : recipe.cache();
        int best = recipe == null || cache == null
                ? measure.getAsInt()
                : cache.choice(launch.queue.device(), timedCode(recipe), question(settings), measure);
        Map<String, Object> defines = settings.get(best / sizes);
        return new Choice(
                variant(defines.isEmpty() ? launch.kernel : build(defines), best % sizes), defines, !wasTimed[0]);
    }

    /** Variants with macros are built from the files as they are now; the others run the kernel as it was built. */
    private TranslationUnit timedCode(Program.Recipe recipe) {
        return macros.isEmpty() ? recipe.unit() : recipe.source().translationUnit();
    }

    /** The index of the fastest variant. */
    private int measure(List<Map<String, Object>> settings, int sizes, @Nullable Object[] arguments) {
        List<CLException> refusals = new ArrayList<>();
        int best = -1;
        long bestNanos = Long.MAX_VALUE;
        try (Trials trials = new Trials(launch, arguments)) {
            for (int setting = 0; setting < settings.size(); setting++) {
                // A kernel of its own, so that the user's keeps its arguments.
                try (Kernel kernel = macros.isEmpty() ? launch.kernel.twin() : build(settings.get(setting))) {
                    for (int size = 0; size < sizes; size++) {
                        try {
                            long nanos = trials.nanosOf(variant(kernel, size), bestNanos);
                            if (nanos < bestNanos) {
                                best = setting * sizes + size;
                                bestNanos = nanos;
                            }
                        } catch (CLException failure) {
                            if (!TOO_LARGE.contains(failure.getStatus())) {
                                throw failure;
                            }
                            refusals.add(failure);
                        }
                    }
                } catch (ProgramFailureException failure) {
                    refusals.add(failure);
                }
            }
        }
        if (best < 0) {
            refusals.stream().skip(1).forEach(refusals.get(0)::addSuppressed);
            throw refusals.get(0);
        }
        return best;
    }

    private Launch variant(Kernel kernel, int size) {
        Launch variant = launch.with(kernel);
        return groups.isEmpty() ? variant : variant.local(groups.get(size));
    }

    private Kernel build(Map<String, Object> defines) {
        Source source = recipe().source();
        for (Map.Entry<String, Object> define : defines.entrySet()) {
            source = source.define(define.getKey(), define.getValue());
        }
        try (Program program = new Program.Recipe(source, recipe().cache()).build(launch.kernel.context)) {
            return program.kernel(launch.kernel.name());
        }
    }

    private Program.Recipe recipe() {
        Program.Recipe recipe = launch.kernel.recipe;
        if (recipe == null) {
            throw new IllegalStateException(
                    launch.kernel.name() + " was wrapped, so it has no source to define macros in");
        }
        return recipe;
    }

    /** Every combination of the macros' values. */
    private List<Map<String, Object>> settings() {
        List<Map<String, Object>> settings = List.of(Map.of());
        for (Map.Entry<String, List<Object>> macro : macros.entrySet()) {
            List<Map<String, Object>> longer = new ArrayList<>();
            for (Map<String, Object> setting : settings) {
                for (Object value : macro.getValue()) {
                    Map<String, Object> more = new LinkedHashMap<>(setting);
                    more.put(macro.getKey(), value);
                    longer.add(more);
                }
            }
            settings = longer;
        }
        return settings;
    }

    private List<String> question(List<Map<String, Object>> settings) {
        List<String> question = new ArrayList<>(List.of("fastest", launch.kernel.name(), launch.shape()));
        groups.forEach(group -> question.add(Arrays.toString(group)));
        for (Map<String, Object> setting : settings) {
            setting.forEach((name, value) -> question.add(name + " " + Source.literal(value)));
        }
        if (Checks.areOn()) {
            question.add("checked"); // The checks' own cost is in the times.
        }
        return question;
    }
}
