package dev.ochre.internal.handle;

import static dev.ochre.internal.handle.Calls.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import org.jocl.NativePointerObject;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jspecify.annotations.Nullable;

/** One of the {@code clGet*Info} functions, bound to its object, with typed readers for the answers. */
@FunctionalInterface
public interface Info {
    int query(int name, long size, @Nullable Pointer value, long @Nullable [] sizeOut);

    default int int32(int name) {
        int[] value = new int[1];
        check(query(name, Integer.BYTES, Pointer.to(value), null));
        return value[0];
    }

    /** Also reads {@code size_t}: every supported platform has 64 bits. */
    default long int64(int name) {
        long[] value = new long[1];
        check(query(name, Long.BYTES, Pointer.to(value), null));
        return value[0];
    }

    default long[] int64s(int name) {
        int size = size(name);
        long[] values = new long[size / Long.BYTES];
        check(query(name, size, Pointer.to(values), null));
        return values;
    }

    default String text(int name) {
        byte[] bytes = new byte[size(name)];
        if (bytes.length == 0) {
            return "";
        }
        check(query(name, bytes.length, Pointer.to(bytes), null));
        return new String(bytes, UTF_8).trim(); // trim() also takes the terminating NUL
    }

    /** The parts of a text that spaces or semicolons separate. */
    default List<String> words(int name) {
        return Arrays.stream(text(name).split("[ ;]+"))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    default Set<String> wordSet(int name) {
        return Collections.unmodifiableSet(new LinkedHashSet<>(words(name)));
    }

    /** Fills the blank handle {@code target} and returns it. */
    default <H extends NativePointerObject> H handle(int name, H target) {
        check(query(name, Sizeof.POINTER, Pointer.to(target), null));
        return target;
    }

    default <H extends NativePointerObject> List<H> handles(int name, IntFunction<H[]> newArray) {
        int size = size(name);
        H[] handles = newArray.apply(size / Sizeof.POINTER);
        check(query(name, size, Pointer.to(handles), null));
        return List.of(handles);
    }

    private int size(int name) {
        long[] size = new long[1];
        check(query(name, 0, null, size));
        return Math.toIntExact(size[0]);
    }
}
