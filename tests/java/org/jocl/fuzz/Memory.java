package org.jocl.fuzz;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jocl.*;

/** The model of a buffer, a sub-buffer, an image or an SVM block. */
final class Memory {
    /** Shared by a buffer and its sub-buffers. */
    final byte[] store;

    final int base;
    final int size;
    final List<Memory> children = new ArrayList<>();
    int references = 1;
    cl_mem handle;
    Pointer svm;
    boolean isSubBuffer;

    /** Whether it was made over a direct buffer. */
    boolean isInPlace;

    /** The array that a {@code CL_MEM_USE_HOST_PTR} buffer was made over. */
    Host host;

    /** An image's width, height and depth, and bytes per pixel. */
    long[] extent = {1, 1, 1};

    int pixel = 1;

    Memory(byte[] store, int base, int size) {
        this.store = store;
        this.base = base;
        this.size = size;
    }

    /** Stands for a null or blank handle. */
    static Memory absent(boolean blank) {
        Memory memory = new Memory(new byte[16], 0, 16);
        memory.references = 0;
        memory.handle = blank ? new cl_mem() : null;
        memory.svm = blank ? new Pointer() : null;
        return memory;
    }

    boolean live() {
        return references > 0;
    }

    /** Released, but a sub-buffer keeps it, so that it may or may not be usable. */
    boolean lingers() {
        return !live() && children.stream().anyMatch(Memory::live);
    }

    Verdict holds(long offset, long count) {
        return Verdict.ofRange(offset, count, size).and(live());
    }

    int at(long offset) {
        return base + (int) offset;
    }

    byte[] slice(long offset, long count) {
        return Arrays.copyOfRange(store, at(offset), at(offset + count));
    }

    void copyFrom(long offset, byte[] source, int start, long count) {
        if (count > 0) {
            System.arraycopy(source, start, store, at(offset), (int) count);
        }
    }

    void copyTo(long offset, byte[] target, int start, long count) {
        if (count > 0) {
            System.arraycopy(store, at(offset), target, start, (int) count);
        }
    }

    void fill(long offset, long count, byte[] pattern) {
        for (long done = 0; done < count; done += pattern.length) {
            copyFrom(offset + done, pattern, 0, pattern.length);
        }
    }

    @Override
    public String toString() {
        return "memory(%x, %d bytes at %d, %s x %d, %d references)"
                .formatted(System.identityHashCode(store), size, base, Arrays.toString(extent), pixel, references);
    }
}
