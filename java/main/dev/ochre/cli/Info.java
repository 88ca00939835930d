package dev.ochre.cli;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.jocl.Pointer;
import org.jspecify.annotations.Nullable;

/** A {@code clGet*Info} function with its object and parameter filled in. Exceptions must be on. */
interface Info {
    void ask(long size, @Nullable Pointer value, long @Nullable [] sizeReturned);

    default byte[] bytes() {
        long[] size = new long[1];
        ask(0, null, size);
        byte[] answer = new byte[Math.toIntExact(size[0])];
        if (answer.length > 0) {
            ask(answer.length, Pointer.to(answer), null);
        }
        return answer;
    }

    /** Without the final NUL, and the spaces that some drivers pad names with. */
    default String text() {
        return new String(bytes(), StandardCharsets.UTF_8).trim();
    }

    default List<String> words() {
        return Arrays.stream(text().split(" ", -1))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    /** An unsigned number of four or eight bytes. */
    default long number() {
        ByteBuffer answer = ByteBuffer.wrap(bytes()).order(ByteOrder.nativeOrder());
        return answer.remaining() == Integer.BYTES ? Integer.toUnsignedLong(answer.getInt()) : answer.getLong();
    }

    /** An array of {@code size_t}; Ochre runs on 64-bit systems only. */
    default List<Long> sizes() {
        ByteBuffer answer = ByteBuffer.wrap(bytes()).order(ByteOrder.nativeOrder());
        long[] sizes = new long[answer.remaining() / Long.BYTES];
        answer.asLongBuffer().get(sizes);
        return Arrays.stream(sizes).boxed().toList();
    }
}
