package dev.ochre;

import dev.ochre.CommandQueue.Command;
import dev.ochre.internal.event.Completion;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.lease.Lease;
import java.nio.Buffer;
import org.jocl.Pointer;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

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

    DeviceMemory(
            Context context,
            cl_mem handle,
            ElementType<A> type,
            long length,
            Lease.Release onRelease,
            Lease... owners) {
        super(Kind.MEMORY, handle, onRelease, owners);
        this.context = context;
        this.type = type;
        this.length = length;
    }

    /** {@return the context that owns this} */
    public final Context context() {
        return context;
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
     * @param start the index at which the first element goes
     * @return {@code target}
     */
    public final A readInto(A target, int start) {
        type.requireRoom(target, start, length);
        CommandQueue queue = context.queue();
        Pointer host = type.pointer(target, start);
        if (host == null || mustWaitInJava()) {
            queue.readThroughStaging(this, bytes -> type.get(bytes, target, start, context.hasGpu));
        } else {
            queue.awaitReadsInto(target);
            queue.runBlocking(readCommand(true, host));
        }
        return target;
    }

    /**
     * Reads the contents into an NIO buffer, as {@link HostMemory#of} describes.
     *
     * @param target a buffer with {@link #length()} elements remaining
     */
    public final void readInto(Buffer target) {
        readInto(HostMemory.of(target));
    }

    /**
     * Reads the contents into an NIO buffer or a segment.
     *
     * @param target memory of {@link #length()} elements
     */
    public final void readInto(HostMemory target) {
        target.requireTargetOf(this);
        CommandQueue queue = context.queue();
        Pointer host = prepare(queue, target);
        if (host == null) {
            queue.readThroughStaging(this, target::copyFrom);
        } else if (target.isFixed && Completion.isNeededToWait()) {
            awaitAndClose(queue.readIntoAsync(this, target));
        } else {
            queue.runBlocking(readCommand(true, host));
        }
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
     * @param start the index at which the first element is
     */
    public final void write(A values, int start) {
        type.requireRoom(values, start, length);
        context.queue().awaitReadsBeforeWriting(values);
        write(context.queue(), values, start, mustWaitInJava());
    }

    /**
     * Replaces the contents with those of an NIO buffer, as {@link HostMemory#of} describes.
     *
     * @param source a buffer with {@link #length()} elements remaining
     */
    public final void write(Buffer source) {
        write(HostMemory.of(source));
    }

    /**
     * Replaces the contents with those of an NIO buffer or a segment.
     *
     * @param source memory of {@link #length()} elements
     */
    public final void write(HostMemory source) {
        write(context.queue(), source);
    }

    /**
     * Enqueues copying the contents, on the default queue. If the target is of another context, the copy takes its place
     * in the default queues of both.
     *
     * @param target a buffer or an image of any context that holds arrays of the same length in the same way; two images
     *     must also have the same format and sizes
     */
    public final void copyTo(DeviceMemory<A> target) {
        if (target.context.identity == context.identity) {
            context.queue().run(copyCommand(target));
        } else {
            CrossCopy.start(context.queue(), this, target.context.queue(), target)
                    .close();
        }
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

    /** The first write, on a queue that holds none of the user's commands. */
    final void initialise(CommandQueue serviceQueue, A values) {
        write(serviceQueue, values, 0, false);
    }

    private void write(CommandQueue queue, A values, int start, boolean isStaged) {
        Pointer host = type.pointer(values, start);
        if (host == null || isStaged) {
            awaitAndClose(queue.stagedWrite(this, bytes -> type.put(bytes, values, start, context.hasGpu)));
        } else {
            queue.runBlocking(writeCommand(true, host));
        }
    }

    final void write(CommandQueue queue, HostMemory source) {
        source.requireSourceOf(this);
        Pointer host = prepare(queue, source);
        if (host == null) {
            awaitAndClose(queue.stagedWrite(this, source::copyTo));
        } else if (source.isFixed && Completion.isNeededToWait()) {
            awaitAndClose(queue.writeAsync(this, source));
        } else {
            queue.runBlocking(writeCommand(true, host));
        }
    }

    /** Waits for earlier commands, which may use the same memory, and gives a pointer unless it needs staging. */
    private @Nullable Pointer prepare(CommandQueue queue, HostMemory memory) {
        requireOpen();
        queue.finish();
        return !memory.isFixed && mustWaitInJava() ? null : memory.pointer;
    }

    private static void awaitAndClose(Event transfer) {
        try (transfer) {
            transfer.await();
        }
    }

    /** Whether a blocking transfer is made as a non-blocking one and a wait. */
    private boolean mustWaitInJava() {
        return Completion.isNeededToWait() && bytes() <= Integer.MAX_VALUE;
    }

    abstract Command readCommand(boolean blocking, Pointer host);

    abstract Command writeCommand(boolean blocking, Pointer host);

    final Command copyCommand(DeviceMemory<A> target) {
        Copies.requireAlike(this, target);
        return Copies.command(this, target);
    }

    /** OpenCL has no commands on nothing. */
    final Command unlessEmpty(Command command) {
        requireOpen();
        return length == 0 ? CommandQueue.MARKER : command;
    }

    final long bytes() {
        return type.bytes(length);
    }

    final int bytesOnHost() {
        if (bytes() > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(this + " has " + bytes()
                    + " bytes, but a mapping, or a transfer that is asynchronous or converts, holds under 2"
                    + " GiB; use slices");
        }
        return (int) bytes();
    }

    final void requireLength(long given) {
        if (given != length) {
            throw new IllegalArgumentException(this + " has " + length + " elements, but was given " + given);
        }
    }
}
