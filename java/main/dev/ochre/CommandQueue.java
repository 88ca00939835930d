package dev.ochre;

import static dev.ochre.Calls.check;
import static dev.ochre.Calls.created;
import static org.jocl.CL.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
import static org.jocl.CL.CL_QUEUE_PROFILING_ENABLE;
import static org.jocl.CL.clCreateCommandQueue;
import static org.jocl.CL.clEnqueueMarkerWithWaitList;

import dev.ochre.internal.Tokens;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jspecify.annotations.Nullable;

/**
 * A line of commands for the device. Its methods return at once, with an {@link Event} that later commands, on any
 * queue of the context, can be made to wait for. Kernels are sent here by {@link Launch#on}.
 */
public final class CommandQueue extends Resource<cl_command_queue> {
    /** A way in which a queue differs from a plain one. */
    public enum Option {
        /** Its events know their {@linkplain Event#duration() duration}. */
        PROFILING,
        /** Its commands wait only for the events that they are given. */
        OUT_OF_ORDER
    }

    /** An enqueue function, given everything but the arguments that all of them share. */
    @FunctionalInterface
    interface Command {
        int enqueue(cl_command_queue queue, int waitCount, cl_event @Nullable [] waitList, @Nullable cl_event event);
    }

    static final Command MARKER =
            (queue, count, waits, event) -> clEnqueueMarkerWithWaitList(queue, count, waits, event);

    final Context context;
    private final Set<Completion> undeliveredReads = ConcurrentHashMap.newKeySet();

    private CommandQueue(Context context, cl_command_queue handle, OpenQueues siblings) {
        super(Kind.QUEUE, registered(handle, siblings), context, (queue, end) -> siblings.remove(queue));
        this.context = context;
    }

    private static cl_command_queue registered(cl_command_queue handle, OpenQueues siblings) {
        siblings.add(Tokens.copy(handle));
        return handle;
    }

    @SuppressWarnings("deprecation") // Its successor is missing from OpenCL 1.2, and so from macOS.
    static CommandQueue create(Context context, OpenQueues siblings, Option... options) {
        List<Option> chosen = List.of(options);
        long properties = (chosen.contains(Option.PROFILING) ? CL_QUEUE_PROFILING_ENABLE : 0)
                | (chosen.contains(Option.OUT_OF_ORDER) ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
        cl_command_queue handle = Reclaimer.retrying(() ->
                created(clCreateCommandQueue(context.handle(), context.device().handle(), properties, null)));
        return new CommandQueue(context, handle, siblings);
    }

    /**
     * {@return a queue for a handle} It takes a reference of its own.
     *
     * @param context the context that the handle belongs to
     * @param handle a queue from {@code org.jocl}
     */
    public static CommandQueue wrap(Context context, cl_command_queue handle) {
        return new CommandQueue(context, Kind.QUEUE.adopt(context, handle), context.queues);
    }

    /**
     * Starts writing an array to the device. The array is copied first, so it may be changed at once.
     *
     * @param <A> the type of the array
     * @param target the buffer or image
     * @param values as many elements as {@code target} has
     * @param after events to wait for
     * @return the end of the transfer
     */
    public <A> Event writeAsync(DeviceMemory<A> target, A values, Event... after) {
        target.requireLength(target.type().lengthOf(values));
        ByteBuffer staging = target.newStaging();
        target.type().put(staging, values);
        return submit(target.writeCommand(false, Pointer.to(staging)), after);
    }

    /**
     * Starts writing host memory to the device, with no copy. Leave it unchanged until the transfer has ended.
     *
     * @param <A> the type of their arrays
     * @param target the buffer or image
     * @param source as many elements as {@code target} has
     * @param after events to wait for
     * @return the end of the transfer
     */
    public <A> Event writeAsync(DeviceMemory<A> target, HostBuffer<A> source, Event... after) {
        return source.lend(target, host -> submit(target.writeCommand(false, host), after));
    }

    /**
     * Starts reading into a new array.
     *
     * @param <A> the type of the array
     * @param source the buffer or image
     * @param after events to wait for
     * @return the end of the transfer, which gives the array
     */
    public <A> PendingRead<A> readAsync(DeviceMemory<A> source, Event... after) {
        return readIntoAsync(source, source.type().newArray(source.length()), after);
    }

    /**
     * Starts reading into an array. It holds the data once the returned event reports its end, or {@link #finish()}
     * returns.
     *
     * @param <A> the type of the array
     * @param source the buffer or image
     * @param target as many elements as {@code source} has
     * @param after events to wait for
     * @return the end of the transfer
     */
    public <A> PendingRead<A> readIntoAsync(DeviceMemory<A> source, A target, Event... after) {
        ElementType<A> type = source.type();
        source.requireLength(type.lengthOf(target));
        ByteBuffer staging = source.newStaging();
        cl_event handle = start(source.readCommand(false, Pointer.to(staging)), after);
        PendingRead<A> read = new PendingRead<>(context, handle, target);
        read.deliverWith(() -> type.get(staging, target)).listIn(undeliveredReads);
        return read;
    }

    /**
     * Starts reading into host memory, with no copy.
     *
     * @param <A> the type of their arrays
     * @param source the buffer or image
     * @param target as many elements as {@code source} has
     * @param after events to wait for
     * @return the end of the transfer
     */
    public <A> Event readIntoAsync(DeviceMemory<A> source, HostBuffer<A> target, Event... after) {
        target.requireWritable();
        return target.lend(source, host -> submit(source.readCommand(false, host), after));
    }

    /**
     * Starts copying one buffer to another on the device.
     *
     * @param <A> the type of their arrays
     * @param source the buffer to read
     * @param target a buffer of the same length
     * @param after events to wait for
     * @return the end of the copy
     */
    public <A> Event copyAsync(DeviceBuffer<A> source, DeviceBuffer<A> target, Event... after) {
        return submit(source.copyCommand(target), after);
    }

    /**
     * {@return an event that ends when the given ones have; given none, when all earlier commands of this queue have}
     *
     * @param after events to wait for
     */
    public Event marker(Event... after) {
        return submit(MARKER, after);
    }

    /** Hands the enqueued commands to the device. Methods that return an event have done so already. */
    public void flush() {
        check(with(CL::clFlush));
    }

    /** Waits until all enqueued commands have ended. */
    public void finish() {
        List<Completion> reads = List.copyOf(undeliveredReads);
        check(with(CL::clFinish));
        reads.forEach(Completion::poll);
    }

    /** Enqueues a command without the cost of an event. */
    void run(Command command) {
        enqueue(command, null);
    }

    private Event submit(Command command, Event... after) {
        return new Event(context, start(command, after));
    }

    private cl_event start(Command command, Event... after) {
        cl_event event = new cl_event();
        enqueue(command, event, after);
        return flushed(event);
    }

    /** Another queue may wait for an event only once its own queue has been flushed. */
    cl_event flushed(cl_event event) {
        try {
            flush();
            return event;
        } catch (RuntimeException failure) {
            Kind.EVENT.release(event);
            throw failure;
        }
    }

    private void enqueue(Command command, @Nullable cl_event event, Event... after) {
        cl_event[] waits = after.length == 0
                ? null
                : Arrays.stream(after).map(Event::handle).toArray(cl_event[]::new);
        Reclaimer.retrying(() -> {
            check(command.enqueue(handle(), after.length, waits, event));
            return command;
        });
    }
}
