package dev.ochre;

import static dev.ochre.internal.handle.Calls.check;
import static dev.ochre.internal.handle.Calls.created;
import static org.jocl.CL.clBuildProgram;
import static org.jocl.CL.clCompileProgram;
import static org.jocl.CL.clCreateProgramWithBinary;
import static org.jocl.CL.clCreateProgramWithIL;
import static org.jocl.CL.clCreateProgramWithSourceBytes;
import static org.jocl.CL.clLinkProgram;

import dev.ochre.error.BuildLog;
import dev.ochre.error.ProgramFailureException;
import dev.ochre.internal.Exceptions;
import dev.ochre.internal.Native;
import dev.ochre.internal.cache.CacheEntry;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import dev.ochre.internal.source.CompilerInput;
import dev.ochre.internal.source.TranslationUnit;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jocl.CLException;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_program;
import org.jspecify.annotations.Nullable;

/** Makes a source into a program for all the devices of a context, by compiling it or from its binaries. */
final class ProgramBuilder {
    /** These act after compiling too, where a separate link would lose them. */
    private static final Pattern OPTION_FOR_WHOLE_BUILD = Pattern.compile("denorms|opt-disable|(^|\\s)-g");

    private final Context context;
    private final TranslationUnit unit;
    private final StructCheck structs;

    ProgramBuilder(Context context, TranslationUnit unit, StructCheck structs) {
        this.context = context;
        this.unit = unit;
        this.structs = structs;
    }

    Program build() {
        try (CompilerInput input = unit.open()) {
            try {
                return finished(fromSource(input), program -> {
                    check(program.with(open -> clBuildProgram(open, 0, null, input.options(), null, null)));
                    program.keepLogs(program, input::located);
                });
            } catch (ProgramFailureException failure) {
                throw located(failure, input::located);
            }
        }
    }

    /** As {@link #build}; {@code store} is given the way to get the program's entry, which may fail. */
    Program build(Consumer<Supplier<CacheEntry>> store) {
        boolean prefersObjects = context.with(open -> Native.cachesObjects(Tokens.of(open)));
        if (prefersObjects
                && !unit.isSpirv()
                && !OPTION_FOR_WHOLE_BUILD.matcher(unit.options()).find()) {
            try {
                return compileAndLink(store);
            } catch (CLException failure) {
                // A plain build reports it as a build's failure.
            }
        }
        return finished(build(), program -> store.accept(() -> Binaries.entry(program, program)));
    }

    private Program compileAndLink(Consumer<Supplier<CacheEntry>> store) {
        try (CompilerInput input = unit.open();
                Program object = fromSource(input)) {
            check(object.with(open -> clCompileProgram(open, 0, null, input.options(), 0, null, null, null, null)));
            return finished(link(object, false), program -> {
                long linked = program.token();
                check(object.with(open -> Failures.noted(Native.learnTypes(linked, Tokens.of(open)))));
                program.keepLogs(object, input::located);
                store.accept(() -> Binaries.entry(program, object));
            });
        }
    }

    Program load(CacheEntry entry) {
        cl_device_id[] devices = context.devices().stream().map(Device::handle).toArray(cl_device_id[]::new);
        byte[][] binaries = entry.binaries().toArray(byte[][]::new);
        long[] lengths = entry.binaries().stream().mapToLong(it -> it.length).toArray();
        Program loaded = create(
                open -> clCreateProgramWithBinary(open, devices.length, devices, lengths, binaries, null, null), true);
        if (entry.needsLink()) {
            try (loaded) {
                return finished(link(loaded, true), program -> Binaries.declare(program, entry));
            }
        }
        return finished(loaded, program -> {
            check(program.with(open -> clBuildProgram(open, 0, null, unit.options(), null, null)));
            Binaries.declare(program, entry);
        });
    }

    private Program fromSource(CompilerInput input) {
        byte[] code = input.code();
        return create(
                open -> unit.isSpirv()
                        ? clCreateProgramWithIL(open, code, code.length, null)
                        : clCreateProgramWithSourceBytes(open, code, null),
                false);
    }

    private Program link(Program object, boolean isFromCache) {
        return create(open -> object.with(input -> linked(open, input)), isFromCache);
    }

    /** Without exceptions, a link that fails gives a program all the same. */
    private static cl_program linked(cl_context context, cl_program object) {
        int[] status = new int[1];
        cl_program program = clLinkProgram(context, 0, null, "", 1, new cl_program[] {object}, null, null, status);
        try {
            check(status[0]);
            return created(program);
        } catch (CLException failure) {
            if (program != null) {
                Kind.PROGRAM.release(program);
            }
            throw failure;
        }
    }

    private Program create(Function<cl_context, @Nullable cl_program> create, boolean isFromCache) {
        return Kind.PROGRAM.own(
                () -> context.with(open -> created(create.apply(open))),
                handle -> new Program(context, handle, isFromCache, structs));
    }

    /** Closes the program if {@code rest} fails. */
    private static Program finished(Program program, Consumer<Program> rest) {
        try {
            rest.accept(program);
            return program;
        } catch (RuntimeException | Error failure) {
            program.close();
            throw failure;
        }
    }

    private static CLException located(ProgramFailureException failure, UnaryOperator<String> locate) {
        List<BuildLog> logs = failure.getLogs();
        return Exceptions.create(
                failure.getStatus(),
                locate.apply(String.valueOf(failure.getMessage())),
                Objects.requireNonNullElse(failure.getFunction(), "clBuildProgram"),
                logs.stream().map(BuildLog::deviceName).toArray(String[]::new),
                logs.stream().map(BuildLog::text).map(locate).toArray(String[]::new));
    }
}
