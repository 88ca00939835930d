package dev.ochre;

import dev.ochre.CommandQueue.Command;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.function.Consumer;
import org.jocl.Pointer;
import org.jocl.cl_mem;

/**
 * A buffer or an image: elements of one type, on the device. These methods use the context's default queue, so they see
 * the work of the kernels launched before them; {@link CommandQueue} has the transfers for other queues.
 *
 * @param <A> the type of its arrays, such as {@code float[]}
 */
public abstract sealed class DeviceMemory<A> extends Resource<cl_mem> permits DeviceBuffer, DeviceImage {
    final Context context;
    private final ElementType<A> type;
    private final long length;

    DeviceMemory(Context context, cl_mem handle, ElementType<A> type, long length, Consumer<Lease.End> onRelease) {
        super(Kind.MEMORY, handle, context, (memory, end) -> onRelease.accept(end));
        this.context = context;
        this.type = type;
        this.length = length;
    }

    /** {@return the type of the elements} */
    public final ElementType<A> type() {
        return type;
    }

    /** {@return the number of elements} An image has one for each channel of each pixel. */
    public final long length() {
        return length;
    }

    /** {@return the contents, in a new array} */
    public final A read() {
        requireOpen();
        return readInto(type.newArray(length));
    }

    /**
     * Reads the contents into an array.
     *
     * @param target an array of {@link #length()} elements
     * @return {@code target}
     */
    public final A readInto(A target) {
        requireLength(type.lengthOf(target));
        return readInto(target, 0);
    }

    /**
     * Reads the contents into a part of an array.
     *
     * @param target an array with room for {@link #length()} elements from {@code start} on
     * @param start where the first element goes
     * @return {@code target}
     */
    public final A readInto(A target, int start) {
        Objects.checkFromIndexSize(start, length, type.lengthOf(target));
        Pointer host = type.pointer(target, start);
        if (host != null) {
            context.queue().run(readCommand(true, host));
        } else {
            System.arraycopy(readAsync().get(), 0, target, start, (int) length);
        }
        return target;
    }

    /**
     * Replaces the contents.
     *
     * @param values an array of {@link #length()} elements
     */
    public final void write(A values) {
        requireLength(type.lengthOf(values));
        write(values, 0);
    }

    /**
     * Replaces the contents with a part of an array.
     *
     * @param values an array with {@link #length()} elements from {@code start} on
     * @param start where the first element is
     */
    public final void write(A values, int start) {
        write(context.queue(), values, start);
    }

    /**
     * Starts reading into a new array.
     *
     * @param after events to wait for
     * @return the end of the transfer, which gives the array
     */
    public final PendingRead<A> readAsync(Event... after) {
        return context.queue().readAsync(this, after);
    }

    /**
     * Starts replacing the contents. The array is copied first, so it may be changed at once.
     *
     * @param values an array of {@link #length()} elements
     * @param after events to wait for
     * @return the end of the transfer
     */
    public final Event writeAsync(A values, Event... after) {
        return context.queue().writeAsync(this, values, after);
    }

    final void write(CommandQueue queue, A values, int start) {
        Objects.checkFromIndexSize(start, length, type.lengthOf(values));
        Pointer host = type.pointer(values, start);
        if (host == null) {
            A part = type.newArray(length);
            System.arraycopy(values, start, part, 0, (int) length);
            ByteBuffer staging = newStaging();
            type.put(staging, part);
            host = Pointer.to(staging);
        }
        queue.run(writeCommand(true, host));
    }

    abstract Command readCommand(boolean blocking, Pointer host);

    abstract Command writeCommand(boolean blocking, Pointer host);

    final long bytes() {
        return type.bytes(length);
    }

    /** Memory that stays in place while a command uses it, as an array does not. */
    final ByteBuffer newStaging() {
        requireOpen();
        return ByteBuffer.allocateDirect(bytesOnHost()).order(ByteOrder.nativeOrder());
    }

    final int bytesOnHost() {
        if (bytes() > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(this + " has " + bytes()
                    + " bytes, but a mapping or asynchronous transfer holds under 2 GiB; use slices");
        }
        return (int) bytes();
    }

    final void requireLength(long given) {
        if (given != length) {
            throw new IllegalArgumentException(this + " has " + length + " elements, but was given " + given);
        }
    }
}
