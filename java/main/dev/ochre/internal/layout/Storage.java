package dev.ochre.internal.layout;

import static java.lang.invoke.MethodHandles.collectArguments;
import static java.lang.invoke.MethodHandles.dropArguments;
import static java.lang.invoke.MethodHandles.filterArguments;
import static java.lang.invoke.MethodHandles.foldArguments;
import static java.lang.invoke.MethodHandles.insertArguments;
import static java.lang.invoke.MethodHandles.permuteArguments;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How one Java value is stored: as a tree of method handles, which the JVM compiles as it would the same steps written out.
 *
 * @param bytes its size, padding included
 * @param put of the type {@code (ByteBuffer, int, T) void}; it writes zeros for padding
 * @param get of the type {@code (ByteBuffer, int) T}
 */
public record Storage(int bytes, MethodHandle put, MethodHandle get) {
    /** The longest primitive array whose elements are handled one by one, and not in bulk. */
    private static final int MAX_UNROLLED = 16;

    private static final MethodHandle SUM = find(Integer.class, "sum", methodType(int.class, int.class, int.class));

    /** A part of a value, with the handle that takes it out. */
    public record Part(int offset, Storage storage, MethodHandle getter) {}

    public static Storage of(Primitive primitive) {
        String name = primitive.name().charAt(0) + primitive.name().substring(1).toLowerCase(Locale.ROOT);
        MethodType get = methodType(primitive.javaType, ByteBuffer.class, int.class);
        return new Storage(
                primitive.bytes,
                find(Scalars.class, "put" + name, putType(primitive.javaType)),
                find(Scalars.class, "get" + name, get));
    }

    /** A value that {@code maker} makes from its parts, which are in the order of their offsets. */
    public static Storage ofParts(int bytes, List<Part> parts, MethodHandle maker) {
        Class<?> type = maker.type().returnType();
        MethodHandle put = MethodHandles.empty(putType(type));
        MethodHandle get = dropArguments(maker, parts.size(), ByteBuffer.class, int.class);
        int next = bytes;
        for (int i = parts.size() - 1; i >= 0; i--) {
            Part part = parts.get(i);
            put = withZeros(put, part.offset + part.storage.bytes, next);
            put = foldArguments(put, shifted(filterArguments(part.storage.put, 2, part.getter), part.offset));
            get = foldArguments(get, i, shifted(part.storage.get, part.offset));
            next = part.offset;
        }
        return new Storage(bytes, put, get);
    }

    /** A primitive array that holds {@code count} vectors, or scalars if the width is 1. */
    public static Storage ofArray(Primitive component, int width, int count) {
        Class<?> type = component.javaType.arrayType();
        int step = (width == 3 ? 4 : width) * component.bytes;
        int length = count * width;
        if (length > MAX_UNROLLED) {
            return new Repeated(new Vectors(component, width), component.javaType, count, length).storage(step);
        }
        Storage scalar = of(component);
        List<Part> parts = new ArrayList<>();
        for (int i = 0; i < length; i++) {
            int offset = i / width * step + i % width * component.bytes;
            parts.add(new Part(offset, scalar, insertArguments(MethodHandles.arrayElementGetter(type), 1, i)));
        }
        return ofParts(count * step, parts, MethodHandles.identity(type).asCollector(type, length));
    }

    /** An array of {@code count} of these values, which are objects. */
    public Storage times(int count) {
        return new Repeated(codec(), javaType(), count, count).storage(bytes);
    }

    /** This storage, refusing null. For an array it also refuses any other length. */
    public Storage checked(String name, int length) {
        MethodType checkType = methodType(Object.class, String.class, int.class, Object.class);
        MethodHandle check = find(Storage.class, javaType().isArray() ? "checkArray" : "checkObject", checkType);
        MethodHandle filter = insertArguments(check, 0, name, length).asType(methodType(javaType(), javaType()));
        return new Storage(bytes, filterArguments(put, 2, filter), get);
    }

    /** The codec for arrays of these values, which are objects. */
    public Codec codec() {
        return new ObjectCodec(bytes, putInLoop(), get.asType(get.type().changeReturnType(Object.class)));
    }

    /**
     * Of the type {@code (ByteBuffer target, int at, Object[] values, int from, int count) void}. Within the handle, the
     * loop is compiled together with its body; around it, each element would cost a call.
     */
    private MethodHandle putInLoop() {
        MethodHandle place = find(Storage.class, "place", methodType(int.class, int.class, int.class, int.class));
        MethodHandle value =
                find(Storage.class, "element", methodType(Object.class, Object[].class, int.class, int.class));
        MethodHandle step = collectArguments(put.asType(putType(Object.class)), 2, value);
        step = collectArguments(step, 1, insertArguments(place, 0, bytes));
        MethodType loop = methodType(void.class, ByteBuffer.class, int.class, Object[].class, int.class, int.class);
        // The step takes (target, at, i, values, from, i), and a loop's body has i first.
        MethodHandle body = permuteArguments(step, loop.insertParameterTypes(0, int.class), 1, 2, 0, 3, 4, 0);
        MethodHandle count = permuteArguments(MethodHandles.identity(int.class), loop.changeReturnType(int.class), 4);
        return MethodHandles.countedLoop(count, null, body);
    }

    static int place(int bytes, int at, int i) {
        return at + i * bytes;
    }

    static Object element(@Nullable Object[] values, int from, int i) {
        Object value = values[from + i];
        if (value == null) {
            throw new IllegalArgumentException(
                    "element " + (from + i) + " of the " + values.getClass().getSimpleName() + " is null");
        }
        return value;
    }

    private Class<?> javaType() {
        return get.type().returnType();
    }

    private static MethodType putType(Class<?> value) {
        return methodType(void.class, ByteBuffer.class, int.class, value);
    }

    private static MethodHandle shifted(MethodHandle access, int offset) {
        return offset == 0 ? access : filterArguments(access, 1, insertArguments(SUM, 1, offset));
    }

    /** Staging memory is reused, so padding that was left alone would carry earlier transfers' data to the device. */
    private static MethodHandle withZeros(MethodHandle put, int from, int to) {
        MethodHandle result = put;
        int at = from;
        for (Primitive word : List.of(Primitive.LONG, Primitive.INT, Primitive.SHORT, Primitive.BYTE)) {
            for (; to - at >= word.bytes; at += word.bytes) {
                MethodHandle zero = collectArguments(of(word).put, 2, MethodHandles.zero(word.javaType));
                result = foldArguments(result, shifted(zero, at));
            }
        }
        return result;
    }

    static Object checkObject(String name, int unused, @Nullable Object value) {
        if (value == null) {
            throw new IllegalArgumentException(name + " is null");
        }
        return value;
    }

    static Object checkArray(String name, int length, @Nullable Object value) {
        Object array = checkObject(name, length, value);
        int given = Array.getLength(array);
        if (given != length) {
            throw new IllegalArgumentException(name + " needs a length of " + length + ", but has " + given);
        }
        return array;
    }

    private static MethodHandle find(Class<?> owner, String name, MethodType type) {
        try {
            return MethodHandles.lookup().findStatic(owner, name, type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(owner + " lacks " + name, e);
        }
    }

    /** An array of fixed length, as one value. */
    @SuppressWarnings("UnusedMethod") // They are called through method handles.
    private record Repeated(Codec codec, Class<?> componentType, int count, int length) {
        static void put(Repeated self, ByteBuffer target, int at, Object array) {
            self.codec.put(target, at, array, 0, self.count);
        }

        static Object get(Repeated self, ByteBuffer source, int at) {
            Object array = Array.newInstance(self.componentType, self.length);
            self.codec.get(source, at, array, 0, self.count);
            return array;
        }

        Storage storage(int step) {
            Class<?> type = componentType.arrayType();
            MethodType getType = methodType(Object.class, Repeated.class, ByteBuffer.class, int.class);
            MethodHandle put =
                    find(Repeated.class, "put", putType(Object.class).insertParameterTypes(0, Repeated.class));
            MethodHandle get = find(Repeated.class, "get", getType).bindTo(this);
            return new Storage(
                    count * step,
                    put.bindTo(this).asType(putType(type)),
                    get.asType(get.type().changeReturnType(type)));
        }
    }

    private record ObjectCodec(int bytes, MethodHandle putMany, MethodHandle getOne) implements Codec {
        /** The JVM compiles a handle for its own parts only after many calls. */
        private static final int BATCH = 64;

        @Override
        public void put(ByteBuffer target, int at, Object array, int from, int count) {
            @Nullable Object[] values = (@Nullable Object[]) array;
            try {
                for (int left = count; left > 0; left -= BATCH) {
                    int done = count - left;
                    putMany.invokeExact(target, at + done * bytes, values, from + done, Math.min(BATCH, left));
                }
            } catch (RuntimeException | Error unchecked) {
                throw unchecked;
            } catch (Throwable checked) {
                throw new IllegalStateException("a record's accessor failed", checked);
            }
        }

        @Override
        public void get(ByteBuffer source, int at, Object array, int from, int count) {
            Object[] values = (Object[]) array;
            try {
                for (int i = 0; i < count; i++) {
                    values[from + i] = (Object) getOne.invokeExact(source, at + i * bytes);
                }
            } catch (RuntimeException | Error unchecked) {
                throw unchecked;
            } catch (Throwable checked) {
                throw new IllegalStateException("a record's constructor failed", checked);
            }
        }
    }
}
