package dev.ochre.array;

import dev.ochre.DeviceBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jocl.cl_mem;

/** A buffer that arrays read: the user's, or one that holds a result. */
final class Memory implements AutoCloseable {
    final DeviceBuffer<?> buffer;
    private final DeviceBuffer<?> root;
    private final Runnable release;
    private final AtomicBoolean isClosed = new AtomicBoolean();

    Memory(DeviceBuffer<?> buffer, Runnable release) {
        this.buffer = buffer;
        this.root = buffer.root();
        this.release = release;
    }

    static Memory borrowing(DeviceBuffer<?> buffer) {
        Memory memory = new Memory(buffer, () -> {});
        memory.requireOpen();
        return memory;
    }

    /** Kernels take the root and an offset, since a sub-buffer must be aligned. */
    cl_mem handle() {
        return root().handle();
    }

    DeviceBuffer<?> root() {
        requireOpen();
        return root;
    }

    void requireOpen() {
        if (isClosed.get()) {
            throw new IllegalStateException("this array, or one that it is computed from, is closed");
        }
        if (buffer.isClosed()) {
            throw new IllegalStateException(
                    buffer.context().isClosed() ? "the array's context is closed" : "the " + buffer + " is closed");
        }
    }

    @Override
    public void close() {
        if (!isClosed.getAndSet(true)) {
            release.run();
        }
    }
}
