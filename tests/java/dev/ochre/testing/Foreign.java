package dev.ochre.testing;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.SPARSE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;

/** {@code java.lang.foreign} by reflection, since the tests are compiled for Java 17. */
public final class Foreign {
    private Foreign() {}

    private static Class<?> type(String name) {
        try {
            return Class.forName("java.lang.foreign." + name);
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    /** Calls the method whose parameters fit. A null target is for a static one. */
    public static Object call(String type, Object target, String method, Object... arguments) {
        for (Method candidate : type(type).getMethods()) {
            Class<?>[] parameters = MethodType.methodType(void.class, candidate.getParameterTypes())
                    .wrap()
                    .parameterArray();
            if (candidate.getName().equals(method)
                    && parameters.length == arguments.length
                    && IntStream.range(0, parameters.length).allMatch(i -> parameters[i].isInstance(arguments[i]))) {
                try {
                    return candidate.invoke(target, arguments);
                } catch (ReflectiveOperationException e) {
                    throw new IllegalStateException(e);
                }
            }
        }
        throw new AssertionError(type + " has no such method " + method);
    }

    /** The factory is {@code global}, {@code ofAuto}, {@code ofConfined} or {@code ofShared}. */
    public static Object arena(String factory) {
        return call("Arena", null, factory);
    }

    public static void close(Object arena) {
        call("Arena", arena, "close");
    }

    public static Object allocate(Object arena, long size) {
        return call("Arena", arena, "allocate", size, 64L);
    }

    public static Object allocate(Object arena, byte[] contents) {
        Object segment = allocate(arena, contents.length);
        window(segment, 0, contents.length).put(contents);
        return segment;
    }

    public static ByteBuffer window(Object segment, long offset, long size) {
        return (ByteBuffer)
                call("MemorySegment", call("MemorySegment", segment, "asSlice", offset, size), "asByteBuffer");
    }

    /** Makes a file whose untouched pages cost nothing, and maps it. */
    public static Object mapSparse(Path path, long size, Object arena)
            throws IOException, ReflectiveOperationException {
        try (FileChannel file = FileChannel.open(path, CREATE_NEW, SPARSE, READ, WRITE)) {
            return FileChannel.class
                    .getMethod("map", FileChannel.MapMode.class, long.class, long.class, type("Arena"))
                    .invoke(file, FileChannel.MapMode.READ_WRITE, 0L, size, arena);
        }
    }

    /** Calls a function of the OpenCL library directly, as another library would. All its parameters are words. */
    public static long callOpenCl(String function, long... words) throws Throwable {
        Object library = call("SymbolLookup", null, "libraryLookup", "libOpenCL.so.1", arena("global"));
        Object address = ((Optional<?>) call("SymbolLookup", library, "find", function)).orElseThrow();
        Object word = type("ValueLayout").getField("JAVA_LONG").get(null);
        Object[] parameters = (Object[]) Array.newInstance(type("MemoryLayout"), words.length);
        Arrays.fill(parameters, word);
        Object signature = call("FunctionDescriptor", null, "of", word, parameters);
        Object noOptions = Array.newInstance(type("Linker$Option"), 0);
        MethodHandle handle = (MethodHandle)
                call("Linker", call("Linker", null, "nativeLinker"), "downcallHandle", address, signature, noOptions);
        return (Long) handle.invokeWithArguments(Arrays.stream(words).boxed().toList());
    }
}
