package dev.ochre;

import static dev.ochre.internal.handle.Calls.created;
import static java.util.stream.Collectors.joining;
import static org.jocl.CL.CL_PROGRAM_BUILD_LOG;
import static org.jocl.CL.CL_PROGRAM_KERNEL_NAMES;
import static org.jocl.CL.clCreateKernel;
import static org.jocl.CL.clGetProgramBuildInfo;

import dev.ochre.internal.handle.Info;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.source.TranslationUnit;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jocl.CLException;
import org.jocl.cl_program;
import org.jspecify.annotations.Nullable;

/**
 * Kernels that are compiled for every device of a context. {@link Context#build(Source)} makes one. Its kernels stay usable
 * when it is closed.
 */
public final class Program extends Resource<cl_program> {
    /** What a program was built from. The unit has the source's files as they were then. */
    record Recipe(
            Source source, TranslationUnit unit, @Nullable ProgramCache cache) {
        Recipe(Source source, @Nullable ProgramCache cache) {
            this(source, source.translationUnit(), cache);
        }

        Program build(Context context) {
            Program program = cache == null ? Program.build(context, source, unit) : cache.build(context, source, unit);
            program.recipe = this;
            return program;
        }
    }

    final Context context;
    private final boolean isFromCache;
    private final StructCheck structs;
    /** For each device, with the user's files and lines; null if this program was not compiled here. */
    private volatile @Nullable List<String> logs;

    private volatile @Nullable Recipe recipe;

    Program(Context context, cl_program handle, boolean isFromCache, StructCheck structs) {
        super(Kind.PROGRAM, handle, context);
        this.context = context;
        this.isFromCache = isFromCache;
        this.structs = structs;
    }

    static Program build(Context context, Source source, TranslationUnit unit) {
        return new ProgramBuilder(
                        context, unit, new StructCheck(context, unit, source.declared, StructCheck.Memory.NONE))
                .build();
    }

    /**
     * {@return a program for a handle} It takes a reference of its own.
     *
     * @param context the context that the handle belongs to
     * @param handle a built program from {@code org.jocl}
     */
    public static Program wrap(Context context, cl_program handle) {
        return Kind.PROGRAM.adopt(
                context.handle(), handle, own -> new Program(context, own, false, StructCheck.ofSizes(context)));
    }

    /**
     * {@return a new object for one of the program's kernels} If there is none, the exception lists those that exist.
     *
     * @param name the function's name
     */
    public Kernel kernel(String name) {
        return Kind.KERNEL.own(
                () -> with(open -> created(clCreateKernel(open, name, null))),
                handle -> new Kernel(context, handle, name, Parameter.allOf(handle), structs, recipe));
    }

    /** {@return the names of the program's kernels} */
    public List<String> kernelNames() {
        return info().words(CL_PROGRAM_KERNEL_NAMES);
    }

    /** {@return what the compiler said, such as warnings} What it said for several devices alike is given once. */
    public String buildLog() {
        return context.devices().stream()
                .map(this::buildLog)
                .filter(log -> !log.isEmpty())
                .distinct()
                .collect(joining("\n"));
    }

    /**
     * {@return what the compiler said for one device}
     *
     * @param device a device of the context
     */
    public String buildLog(Device device) {
        requireOpen();
        int index = context.devices().indexOf(device);
        if (index < 0) {
            throw new IllegalArgumentException(device + " is not a device of the " + context);
        }
        List<String> kept = logs;
        return kept != null ? kept.get(index) : driversLog(device);
    }

    /** {@return whether this program was loaded from a cache instead of being compiled} */
    public boolean isFromCache() {
        return isFromCache;
    }

    /** {@code compiled} is this program, or the object that it was linked from. */
    void keepLogs(Program compiled, UnaryOperator<String> locate) {
        logs = context.devices().stream().map(compiled::driversLog).map(locate).toList();
    }

    private String driversLog(Device device) {
        Info build = (name, size, value, out) ->
                with(open -> clGetProgramBuildInfo(open, device.handle(), name, size, value, out));
        return build.text(CL_PROGRAM_BUILD_LOG);
    }

    /** {@return the names of the kernels} */
    @Override
    public String toString() {
        try {
            return (isFromCache ? "cached program" : "program") + " with the kernels " + kernelNames();
        } catch (IllegalStateException closed) {
            return "closed program";
        } catch (CLException notBuilt) {
            return "program that is not built";
        }
    }
}
