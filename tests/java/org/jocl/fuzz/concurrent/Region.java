package org.jocl.fuzz.concurrent;

import java.nio.ByteBuffer;
import org.jocl.cl_mem;

/**
 * A range of a buffer or sub-buffer.
 *
 * @param handleModel the model of everything that the handle covers
 * @param mappable false where a mapping would meet another thread's writes, or its count of mappings
 */
record Region(
        Buffer buffer, String name, cl_mem handle, ByteBuffer handleModel, int start, int size, boolean mappable) {
    ByteBuffer model() {
        return handleModel.slice(start, size);
    }

    Region part(int offset, int length) {
        return new Region(buffer, name, handle, handleModel, start + offset, length, mappable);
    }

    Region anyPart(Dice dice) {
        return anyPart(dice, dice.size(size));
    }

    Region anyPart(Dice dice, int length) {
        return part(dice.offset(length, size), length);
    }

    Region unmappable() {
        return new Region(buffer, name, handle, handleModel, start, size, false);
    }

    boolean isOfSubBuffer() {
        return !handle.equals(buffer.whole().handle());
    }

    @Override
    public String toString() {
        return name + "[" + start + " +" + size + "]";
    }
}
