package org.jocl.fuzz.concurrent;

import static org.jocl.CL.*;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jocl.*;
import org.jocl.fuzz.Journal;

/** A buffer, and the model of what it holds once the commands enqueued so far have run. */
final class Buffer {
    private final String name;
    private final int size;
    private final long flags;
    private final cl_mem handle;
    private final ByteBuffer model;
    private final ByteBuffer host;
    private final boolean givesBackHostMemory;
    private final List<Region> subBuffers = new ArrayList<>();

    Buffer(Driver driver, Dice dice, String name, int size) {
        boolean usesHost = dice.oneIn(3) && Shape.HOST_POINTERS.isOn();
        boolean allocatesHost = dice.oneIn(4);
        // JOCL lets go of an array after the call, and the collector may then move it.
        boolean direct = dice.oneIn(2) || (usesHost && Driver.IS_JOCL);
        this.name = name;
        this.size = size;
        long copies = CL_MEM_COPY_HOST_PTR | (allocatesHost ? CL_MEM_ALLOC_HOST_PTR : 0);
        flags = CL_MEM_READ_WRITE | (usesHost ? CL_MEM_USE_HOST_PTR : copies);
        givesBackHostMemory = usesHost && !driver.has(Defect.LETS_GO_OF_HOST_MEMORY_LATE);
        model = Bytes.takeCopy(dice.noise(size), false);
        host = Bytes.takeCopy(model.slice(0, size), direct);
        Journal.note("clCreateBuffer", name, size, "flags", flags, direct ? "direct" : "array");
        handle = clCreateBuffer(driver.context, flags, size, Pointer.to(host), null);
        if (!usesHost) {
            Bytes.giveBack(host);
        }
    }

    /** Makes up to so many sub-buffers, which do not overlap. */
    void divide(Driver driver, int count) {
        int alignment = driver.subBufferAlignment;
        int step = Math.max(1, size / count / alignment) * alignment;
        for (int origin = 0; origin < size && subBuffers.size() < count; origin += step) {
            int length = Math.min(step, size - origin);
            String partName = name + "." + subBuffers.size();
            Journal.note("clCreateSubBuffer", partName, origin, length);
            cl_mem part = clCreateSubBuffer(
                    handle,
                    CL_MEM_READ_WRITE,
                    CL_BUFFER_CREATE_TYPE_REGION,
                    new cl_buffer_region(origin, length),
                    null);
            subBuffers.add(new Region(this, partName, part, model.slice(origin, length), 0, length, true));
        }
    }

    Region whole() {
        return new Region(this, name, handle, model.slice(0, size), 0, size, true);
    }

    List<Region> subBuffers() {
        return subBuffers;
    }

    /** Mostly the whole buffer, or else one of its sub-buffers. */
    Region view(Dice dice) {
        return subBuffers.isEmpty() || !dice.oneIn(3) ? whole() : dice.pick(subBuffers);
    }

    void checkFlags() {
        Crew.requireEqual(Driver.info(handle, CL_MEM_FLAGS), flags, "CL_MEM_FLAGS of " + name);
    }

    /** Releases the buffer, and runs the action in its destructor callback. */
    void release(Runnable whenDeleted) {
        Runnable errand = Crew.errand("the destructor callback of " + name, () -> {
            whenDeleted.run();
            if (givesBackHostMemory) {
                Bytes.giveBack(host);
            }
        });
        Journal.note("clSetMemObjectDestructorCallback", name);
        clSetMemObjectDestructorCallback(handle, (memory, data) -> errand.run(), null);
        releaseHandles();
    }

    /** For a buffer of a failed command, which a driver may keep for ever. Its host memory is not used again. */
    void releaseHandles() {
        for (Region part : subBuffers) {
            Journal.note("clReleaseMemObject", part);
            clReleaseMemObject(part.handle());
        }
        Journal.note("clReleaseMemObject", name);
        clReleaseMemObject(handle);
        Bytes.giveBack(model);
    }
}
