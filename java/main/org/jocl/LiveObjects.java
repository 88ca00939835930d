package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.CensusWord;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.NullMarked;

/**
 * The OpenCL objects that the program has not released, at one moment. A kind is named by its class, such as {@code
 * cl_mem.class}; {@code Pointer.class} stands for shared memory. Platforms and root devices are not counted.
 */
@NullMarked
public final class LiveObjects {
    record Live(long token, Class<?> type, long address, long bytes) {}

    private final int handleSlots;
    private final List<Live> objects = new ArrayList<>();

    private LiveObjects(long[] words) {
        handleSlots = (int) words[0];
        for (int at = 1; at < words.length; at += CensusWord.COUNT) {
            Class<?> type = Kind.of(words[at + CensusWord.KIND]).blank().getClass();
            objects.add(new Live(
                    words[at + CensusWord.TOKEN], type, words[at + CensusWord.ADDRESS], words[at + CensusWord.BYTES]));
        }
    }

    /**
     * Counts the live objects, in time proportional to their greatest number so far.
     *
     * @return the counts
     */
    public static LiveObjects snapshot() {
        return new LiveObjects((long[]) Native.liveObjects());
    }

    List<Live> objects() {
        return objects;
    }

    /**
     * Returns the number of objects.
     *
     * @return the number, of all kinds
     */
    public long count() {
        return objects.size();
    }

    /**
     * Returns the number of objects of one kind.
     *
     * @param kind the kind's class
     * @return the number
     */
    public long count(Class<? extends NativePointerObject> kind) {
        return objects.stream().filter(object -> object.type == kind).count();
    }

    /**
     * Returns the size of all memory objects and shared blocks. A sub-buffer adds nothing to its buffer.
     *
     * @return the bytes
     */
    public long bytes() {
        return objects.stream().mapToLong(Live::bytes).sum();
    }

    /**
     * Returns the size of the objects of one kind.
     *
     * @param kind the kind's class
     * @return the bytes
     */
    public long bytes(Class<? extends NativePointerObject> kind) {
        return objects.stream()
                .filter(object -> object.type == kind)
                .mapToLong(Live::bytes)
                .sum();
    }

    /**
     * Returns the size of Ochre's handle table, whose slots are reused.
     *
     * @return the number of slots
     */
    public int handleSlots() {
        return handleSlots;
    }

    @Override
    public String toString() {
        return count() + " live OpenCL objects (" + bytes() + " bytes)";
    }
}
