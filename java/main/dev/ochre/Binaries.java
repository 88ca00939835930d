package dev.ochre;

import static dev.ochre.internal.handle.Calls.check;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jocl.CL.CL_PROGRAM_BINARIES;
import static org.jocl.CL.CL_PROGRAM_BINARY_SIZES;
import static org.jocl.CL.CL_PROGRAM_DEVICES;

import dev.ochre.internal.Native;
import dev.ochre.internal.cache.CacheEntry;
import dev.ochre.internal.cache.CacheEntry.Declaration;
import dev.ochre.internal.cache.CacheEntry.TypeFacts;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_device_id;

/** Takes from a program what a cache needs to make it again, and gives that back to the one that is loaded. */
final class Binaries {
    private Binaries() {}

    /** {@code code} is the program itself, or the object that it was linked from. */
    static CacheEntry entry(Program program, Program code) {
        Map<String, List<Declaration>> signatures = new HashMap<>();
        Map<String, TypeFacts> types = new HashMap<>();
        for (String name : program.kernelNames()) {
            try (Kernel kernel = program.kernel(name)) {
                signatures.put(
                        name,
                        kernel.parameters().stream().map(it -> it.declaration).toList());
                for (Parameter parameter : kernel.parameters()) {
                    if (!parameter.askedType.isEmpty()) {
                        types.put(parameter.askedType, new TypeFacts(0, parameter.bytes, parameter.standsFor));
                    }
                }
            }
        }
        return new CacheEntry(of(code), code != program, signatures, types);
    }

    /** In the order of the context's devices. */
    private static List<byte[]> of(Program program) {
        List<byte[]> binaries = Arrays.stream(program.info().int64s(CL_PROGRAM_BINARY_SIZES))
                .mapToObj(size -> new byte[Math.toIntExact(size)])
                .toList();
        Pointer[] targets = binaries.stream().map(Pointer::to).toArray(Pointer[]::new);
        check(program.info()
                .query(CL_PROGRAM_BINARIES, (long) targets.length * Sizeof.POINTER, Pointer.to(targets), null));
        List<cl_device_id> listed = program.info().handles(CL_PROGRAM_DEVICES, cl_device_id[]::new);
        List<List<String>> compilers = listed.stream()
                .map(device -> Device.borrow(device).compilerIdentity())
                .toList();
        // A driver may list a parent in place of its sub-devices.
        ToIntFunction<Device> indexOf = device -> listed.contains(device.handle())
                ? listed.indexOf(device.handle())
                : compilers.indexOf(device.compilerIdentity());
        return program.context.devices().stream()
                .mapToInt(indexOf)
                .mapToObj(index -> index >= 0 && index < binaries.size() ? binaries.get(index) : new byte[0])
                .toList();
    }

    /** Tells the core the kernels' parameters and their types, since drivers need not keep them in a binary. */
    static void declare(Program program, CacheEntry entry) {
        entry.signatures().forEach((kernel, parameters) -> {
            int[] spaces =
                    parameters.stream().mapToInt(Declaration::addressSpace).toArray();
            byte[][] types = utf8(parameters.stream().map(Declaration::typeName));
            byte[][] names = utf8(parameters.stream().map(Declaration::name));
            check(program.with(open ->
                    Failures.noted(Native.declareKernel(Tokens.of(open), Native.utf8(kernel), spaces, types, names))));
        });
        int[] sizes = entry.types().values().stream().mapToInt(TypeFacts::bytes).toArray();
        byte[][] names = utf8(entry.types().keySet().stream());
        byte[][] meanings = utf8(entry.types().values().stream().map(TypeFacts::standsFor));
        check(program.with(open -> Failures.noted(Native.declareTypes(Tokens.of(open), sizes, names, meanings))));
    }

    static byte[][] utf8(Stream<String> texts) {
        return texts.map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new);
    }
}
