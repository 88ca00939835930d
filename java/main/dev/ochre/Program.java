package dev.ochre;

import static dev.ochre.internal.handle.Calls.check;
import static dev.ochre.internal.handle.Calls.created;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jocl.CL.CL_PROGRAM_BINARIES;
import static org.jocl.CL.CL_PROGRAM_BINARY_SIZES;
import static org.jocl.CL.CL_PROGRAM_BUILD_LOG;
import static org.jocl.CL.CL_PROGRAM_KERNEL_NAMES;
import static org.jocl.CL.clBuildProgram;
import static org.jocl.CL.clCreateKernel;
import static org.jocl.CL.clCreateProgramWithBinary;
import static org.jocl.CL.clCreateProgramWithIL;
import static org.jocl.CL.clCreateProgramWithSourceBytes;
import static org.jocl.CL.clGetProgramBuildInfo;

import dev.ochre.internal.Native;
import dev.ochre.internal.cache.CacheEntry;
import dev.ochre.internal.cache.CacheEntry.Declaration;
import dev.ochre.internal.handle.Info;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import dev.ochre.internal.source.TranslationUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_program;

/** Compiled kernels. {@link Context#build(Source)} makes one. Its kernels stay usable when it is closed. */
public final class Program extends Resource<cl_program> {
    private final Context context;
    private final boolean isFromCache;

    private Program(Context context, cl_program handle, boolean isFromCache) {
        super(Kind.PROGRAM, handle, context);
        this.context = context;
        this.isFromCache = isFromCache;
    }

    static Program build(Context context, TranslationUnit unit) {
        byte[] code = unit.code();
        Function<cl_context, cl_program> create = open -> created(
                unit.isSpirv()
                        ? clCreateProgramWithIL(open, code, code.length, null)
                        : clCreateProgramWithSourceBytes(open, code, null));
        return Kind.PROGRAM
                .own(() -> context.with(create), handle -> new Program(context, handle, false))
                .compile(unit.options());
    }

    static Program load(Context context, CacheEntry entry, String options) {
        cl_device_id[] devices = {context.device().handle()};
        byte[][] binaries = {entry.binary()};
        long[] lengths = {binaries[0].length};
        Function<cl_context, cl_program> create =
                open -> created(clCreateProgramWithBinary(open, 1, devices, lengths, binaries, null, null));
        Program program = Kind.PROGRAM
                .own(() -> context.with(create), handle -> new Program(context, handle, true))
                .compile(options);
        entry.signatures().forEach(program::declare);
        return program;
    }

    /**
     * {@return a program for a handle} It takes a reference of its own.
     *
     * @param context the context that the handle belongs to
     * @param handle a built program from {@code org.jocl}
     */
    public static Program wrap(Context context, cl_program handle) {
        return Kind.PROGRAM.adopt(context.handle(), handle, own -> new Program(context, own, false));
    }

    /**
     * {@return a new object for one of the program's kernels} If there is none, the exception lists those that exist.
     *
     * @param name the function's name
     */
    public Kernel kernel(String name) {
        return Kind.KERNEL.own(
                () -> with(open -> created(clCreateKernel(open, name, null))),
                handle -> new Kernel(context, handle, name, Parameter.allOf(handle)));
    }

    /** {@return the names of the program's kernels} */
    public List<String> kernelNames() {
        return info().words(CL_PROGRAM_KERNEL_NAMES);
    }

    /** {@return what the compiler said, such as warnings} */
    public String buildLog() {
        Info build = (name, size, value, out) ->
                with(open -> clGetProgramBuildInfo(open, context.device().handle(), name, size, value, out));
        return build.text(CL_PROGRAM_BUILD_LOG);
    }

    /** {@return whether this program was loaded from a cache instead of being compiled} */
    public boolean isFromCache() {
        return isFromCache;
    }

    /** What a cache needs to make this program again. Its context has one device. */
    CacheEntry toCacheEntry() {
        Map<String, List<Declaration>> signatures = new LinkedHashMap<>();
        for (String name : kernelNames()) {
            try (Kernel kernel = kernel(name)) {
                signatures.put(
                        name,
                        kernel.with(Parameter::allOf).stream()
                                .map(parameter -> parameter.declaration)
                                .toList());
            }
        }
        byte[] binary = new byte[Math.toIntExact(info().int64(CL_PROGRAM_BINARY_SIZES))];
        check(info().query(CL_PROGRAM_BINARIES, Sizeof.POINTER, Pointer.to(Pointer.to(binary)), null));
        return new CacheEntry(binary, signatures);
    }

    /** Tells the core a kernel's parameters, since drivers need not keep them in a binary. */
    private void declare(String kernel, List<Declaration> parameters) {
        int[] spaces = parameters.stream().mapToInt(Declaration::addressSpace).toArray();
        byte[][] types =
                parameters.stream().map(it -> it.typeName().getBytes(UTF_8)).toArray(byte[][]::new);
        byte[][] names =
                parameters.stream().map(it -> it.name().getBytes(UTF_8)).toArray(byte[][]::new);
        check(with(open ->
                Failures.noted(Native.declareKernel(Tokens.of(open), Native.utf8(kernel), spaces, types, names))));
    }

    private Program compile(String options) {
        try {
            check(with(open -> clBuildProgram(open, 0, null, options, null, null)));
            return this;
        } catch (RuntimeException | Error failure) {
            close();
            throw failure;
        }
    }
}
