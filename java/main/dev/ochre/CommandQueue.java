package dev.ochre;

import static dev.ochre.internal.handle.Calls.check;
import static dev.ochre.internal.handle.Calls.created;
import static org.jocl.CL.CL_QUEUE_DEVICE;
import static org.jocl.CL.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
import static org.jocl.CL.CL_QUEUE_PROFILING_ENABLE;
import static org.jocl.CL.CL_QUEUE_PROPERTIES;
import static org.jocl.CL.clCreateCommandQueue;
import static org.jocl.CL.clEnqueueMarkerWithWaitList;

import dev.ochre.internal.event.Completion;
import dev.ochre.internal.event.Gate;
import dev.ochre.internal.event.Transfer;
import dev.ochre.internal.event.Transfers;
import dev.ochre.internal.handle.Calls;
import dev.ochre.internal.handle.Events;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.lease.Lease;
import dev.ochre.internal.lease.Reclaimer;
import dev.ochre.internal.pool.OpenQueues;
import dev.ochre.internal.result.Tokens;
import dev.ochre.internal.staging.Staging;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_device_id;
import org.jocl.cl_event;
import org.jspecify.annotations.Nullable;

/**
 * A line of commands for one device. Its methods return at once, with an {@link Event} that later commands, on any
 * queue of any context, can be made to wait for. Kernels are sent here by {@link Launch#on}.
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

    private static final cl_event[] NO_WAITS = {};

    final Context context;
    private final Device device;
    private final boolean isInOrder;
    /** Makes enqueuing a transfer and taking its place in {@link Transfers} one step. */
    private final Object transferOrder;

    private CommandQueue(
            Context context, Device device, cl_command_queue handle, boolean isInOrder, Membership membership) {
        super(Kind.QUEUE, handle, membership, context.lease);
        this.context = context;
        this.device = device;
        this.isInOrder = isInOrder;
        this.transferOrder = membership;
    }

    /** A queue's place among its context's queues. */
    private record Membership(OpenQueues siblings, cl_command_queue queue) implements Lease.Release {
        @Override
        public void run(Lease.End end) {
            siblings.remove(queue);
        }
    }

    private static CommandQueue over(Context context, Device device, cl_command_queue handle, OpenQueues siblings) {
        long properties = Kind.QUEUE.info(handle).int64(CL_QUEUE_PROPERTIES);
        boolean isInOrder = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
        Membership membership = new Membership(siblings, Tokens.copy(handle));
        try {
            siblings.add(membership.queue);
            return new CommandQueue(context, device, handle, isInOrder, membership);
        } catch (RuntimeException | Error failure) {
            siblings.remove(membership.queue);
            throw failure;
        }
    }

    @SuppressWarnings("deprecation") // Its successor is missing from OpenCL 1.2, and so from macOS.
    static CommandQueue create(Context context, Device device, OpenQueues siblings, Option... options) {
        List<Option> chosen = List.of(options);
        long properties = (chosen.contains(Option.PROFILING) ? CL_QUEUE_PROFILING_ENABLE : 0)
                | (chosen.contains(Option.OUT_OF_ORDER) ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
        Supplier<cl_command_queue> create =
                () -> created(clCreateCommandQueue(context.handle(), device.handle(), properties, null));
        return Kind.QUEUE.own(() -> Reclaimer.retrying(create), handle -> over(context, device, handle, siblings));
    }

    /**
     * {@return a queue for a handle} It takes a reference of its own.
     *
     * @param context the context that the handle belongs to
     * @param handle a queue from {@code org.jocl}
     */
    public static CommandQueue wrap(Context context, cl_command_queue handle) {
        Device device = Device.borrow(Kind.QUEUE.info(handle).handle(CL_QUEUE_DEVICE, new cl_device_id()));
        return Kind.QUEUE.adopt(context.handle(), handle, own -> over(context, device, own, context.openQueues));
    }

    /** {@return the device that runs this queue's commands} */
    public Device device() {
        return device;
    }

    /**
     * Starts writing an array to the device. The array is copied first, so it may be changed at once. If it is the
     * target of a pending read, earlier on this in-order queue or among {@code after}, what that read fetches is written.
     *
     * @param <A> the type of the array
     * @param target the buffer or image
     * @param values as many elements as {@code target} has
     * @param after events to wait for
     * @return the end of the transfer
     */
    public <A> Event writeAsync(DeviceMemory<A> target, A values, Event... after) {
        target.requireLength(target.type().lengthOf(values));
        Transfer write = newTransfer();
        Transfer read = Transfers.willFill(values)
                ? Transfers.shareLastRead(values, write, pending -> Event.anyIs(after, pending))
                : null;
        if (read == null) {
            return stagedWrite(target, bytes -> target.type().put(bytes, values, 0, context.hasGpu), after);
        }
        try {
            // The types that share a class of array all differ in size.
            if (write.bytes().limit() != target.bytes()) {
                throw new IllegalStateException("a pending read will fill the array from another type than "
                        + target.type() + "; wait for it first");
            }
            // A read that is not among the given events is of this queue, and so of this context.
            cl_event[] waits = Event.anyIs(after, read) ? waitList(after) : waitList(after, read.event);
            return start(write, writeFrom(target, write), waits, after, Event::new);
        } catch (RuntimeException | Error failure) {
            Transfers.abandon(write);
            throw failure;
        } finally {
            Kind.EVENT.release(read.event);
        }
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
     * Starts writing an NIO buffer or a segment to the device, with no copy. Leave it unchanged until the transfer has
     * ended.
     *
     * @param target the buffer or image
     * @param source as many elements, in a direct buffer in native order or a segment that cannot be closed
     * @param after events to wait for
     * @return the end of the transfer
     */
    public Event writeAsync(DeviceMemory<?> target, HostMemory source, Event... after) {
        source.requireSourceOf(target);
        return source.lend(host -> submit(target.writeCommand(false, host), after));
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
     * Starts reading into an array. It holds the data once the program has learnt that the read has ended: from its
     * event, from a later command of this in-order queue, or from a command that waited for one of those.
     *
     * @param <A> the type of the array
     * @param source the buffer or image
     * @param target as many elements as {@code source} has
     * @param after events to wait for
     * @return the end of the transfer
     */
    public <A> PendingRead<A> readIntoAsync(DeviceMemory<A> source, A target, Event... after) {
        source.requireLength(source.type().lengthOf(target));
        Transfer read = newTransfer();
        boolean isFromGpu = context.hasGpu;
        read.delivering(target, bytes -> deliver(read, source.type(), bytes, target, isFromGpu));
        try {
            Command command = source.readCommand(false, Pointer.to(stage(read, source)));
            return start(read, command, waitList(after), after, origin -> new PendingRead<>(origin, target));
        } catch (RuntimeException | Error failure) {
            Transfers.abandon(read);
            throw failure;
        }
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
     * Starts reading into an NIO buffer or a segment, with no copy.
     *
     * @param source the buffer or image
     * @param target as many elements, in a direct buffer in native order or a segment that cannot be closed
     * @param after events to wait for
     * @return the end of the transfer
     */
    public Event readIntoAsync(DeviceMemory<?> source, HostMemory target, Event... after) {
        target.requireTargetOf(source);
        return target.lend(host -> submit(source.readCommand(false, host), after));
    }

    /**
     * Starts copying one buffer to another. One of them may be of another context: then the data passes through host
     * memory, and that buffer is read or written on its context's default queue.
     *
     * @param <A> the type of their arrays
     * @param source the buffer to read
     * @param target a buffer of the same length
     * @param after events to wait for
     * @return the end of the copy
     */
    public <A> Event copyAsync(DeviceBuffer<A> source, DeviceBuffer<A> target, Event... after) {
        return copyAsync((DeviceMemory<A>) source, target, after);
    }

    /**
     * Starts copying between any two of buffers, images and regions, as between two buffers.
     *
     * @param <A> the type of their arrays
     * @param source what to read
     * @param target what {@link DeviceMemory#copyTo} takes
     * @param after events to wait for
     * @return the end of the copy
     */
    public <A> Event copyAsync(DeviceMemory<A> source, DeviceMemory<A> target, Event... after) {
        if (source.context.identity == target.context.identity) {
            return submit(source.copyCommand(target), after);
        }
        if (target.context.identity == context.identity) {
            return CrossCopy.start(source.context.queue(), source, this, target, after);
        }
        if (source.context.identity != context.identity) {
            throw new IllegalArgumentException(
                    "neither " + source + " nor " + target + " belongs to this queue's context");
        }
        try (Event written = CrossCopy.start(this, source, target.context.queue(), target, after)) {
            return marker(written);
        }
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

    /**
     * Waits until all enqueued commands have ended.
     *
     * @throws org.jocl.CLException on some drivers, if a command failed; the reads that succeeded have filled their arrays
     */
    public void finish() {
        try {
            if (Completion.isNeededToWait()) {
                finishOnAnotherThread();
            } else {
                check(with(CL::clFinish));
            }
        } finally {
            Transfers.catchUp();
        }
    }

    /** {@return the queue's order and device} */
    @Override
    public String toString() {
        return (isClosed() ? "closed " : "") + (isInOrder ? "in-order" : "out-of-order") + " queue on " + device.name();
    }

    /** A marker would not do: it may fail while earlier commands still run. */
    private void finishOnAnotherThread() {
        cl_command_queue own = with(queue -> Kind.QUEUE.share(queue, Function.identity()));
        try {
            Completion.awaitOnAnotherThread(() -> check(CL.clFinish(own)));
        } finally {
            Kind.QUEUE.release(own);
        }
    }

    void awaitMarker() {
        try (Event marker = marker()) {
            marker.await();
        }
    }

    /** Lets this in-order queue's pending reads fill {@code array}, before a blocking transfer uses it. */
    void awaitReadsInto(Object array) {
        if (Transfers.willFill(array)) {
            awaitMarker();
        }
    }

    /** As {@link #awaitReadsInto}, for reads into any array: a blocking write may return before earlier commands end. */
    void awaitReadsBeforeWriting(Object array) {
        if (Transfers.isBusy(token()) || Transfers.willFill(array)) {
            awaitMarker();
        }
    }

    /** Enqueues a command without the cost of an event. */
    void run(Command command) {
        enqueue(command, NO_WAITS, null);
    }

    void runBlocking(Command command) {
        if (Completion.isNeededToWait()) {
            finish(); // so that the driver is left with little to wait for
        }
        run(command);
        Transfers.catchUp();
    }

    /** Any thread may deliver, so what a record's constructor throws must become the read's failure. */
    private static <A> void deliver(Transfer read, ElementType<A> type, ByteBuffer bytes, A target, boolean isFromGpu) {
        if (type.primitive != null) {
            type.get(bytes, target, 0, isFromGpu);
            return;
        }
        try {
            type.get(bytes, target, 0);
        } catch (RuntimeException | Error thrown) {
            CLException failure =
                    Calls.failure(CL.CL_INVALID_VALUE, "readAsync", "making a " + type + " failed with " + thrown);
            failure.initCause(thrown);
            read.failure = failure;
        }
    }

    /** Reads into staging memory, waits, and hands that memory to {@code use} on this thread. */
    void readThroughStaging(DeviceMemory<?> source, Consumer<ByteBuffer> use) {
        Transfer read = newTransfer();
        Staging.Piece kept = null;
        try {
            Command command = source.readCommand(false, Pointer.to(stage(read, source)));
            kept = Objects.requireNonNull(read.memory).share();
            try (Event fetched = start(read, command, NO_WAITS, new Event[0], Event::new)) {
                fetched.await();
            }
            use.accept(kept.bytes());
        } finally {
            Transfers.abandon(read);
            if (kept != null) {
                kept.giveBack();
            }
        }
    }

    /** Starts writing what {@code fill} puts into staging memory. */
    Event stagedWrite(DeviceMemory<?> target, Consumer<ByteBuffer> fill, Event... after) {
        Transfer write = newTransfer();
        try {
            fill.accept(stage(write, target));
            return start(write, writeFrom(target, write), waitList(after), after, Event::new);
        } catch (RuntimeException | Error failure) {
            Transfers.abandon(write);
            throw failure;
        }
    }

    /** Starts reading {@code source} into host memory, and writing that to {@code target} on another context's queue. */
    <A> Event stagedCopy(DeviceMemory<A> source, CommandQueue writer, DeviceMemory<A> target, Event... after) {
        Transfer read = newTransfer();
        Transfer write = writer.newTransfer();
        try {
            Command fetch = source.readCommand(false, Pointer.to(stage(read, source)));
            write.memory = Objects.requireNonNull(read.memory).share();
            write.source = read;
            Command send = writeFrom(target, write);
            try (Event fetched = start(read, fetch, waitList(after), after, Event::new)) {
                Event[] first = {fetched};
                return writer.start(write, send, writer.waitList(first), first, Event::new);
            }
        } catch (RuntimeException | Error failure) {
            Transfers.abandon(read);
            Transfers.abandon(write);
            throw failure;
        }
    }

    private Transfer newTransfer() {
        return new Transfer(isInOrder ? token() : Transfers.NO_ORDER);
    }

    private ByteBuffer stage(Transfer transfer, DeviceMemory<?> memory) {
        memory.requireOpen();
        transfer.memory = context.staging.take(memory.bytesOnHost());
        return transfer.bytes();
    }

    private static Command writeFrom(DeviceMemory<?> target, Transfer write) {
        return target.writeCommand(false, Pointer.to(write.bytes()));
    }

    private <E extends Event> E start(
            Transfer transfer, Command command, cl_event[] waits, Event[] after, Function<Event.Origin, E> event) {
        Gate gate = Event.gateOf(after);
        E started;
        synchronized (transferOrder) {
            Transfers.add(transfer);
            enqueue(command, waits, transfer.event);
            try {
                started = Kind.EVENT.share(
                        transfer.event, own -> event.apply(new Event.Origin(context, own, gate, transfer)));
            } finally {
                Transfers.started(transfer);
            }
        }
        try {
            flushed(started);
            if (!isInOrder) {
                for (Event awaited : after) {
                    awaited.holdBack(transfer);
                }
            }
            return started;
        } finally {
            Transfers.flushed();
        }
    }

    private Event submit(Command command, Event... after) {
        return submit(event -> enqueue(command, waitList(after), event), after);
    }

    /** Runs an enqueue on this queue that fills the given event, and waits for {@code after}. */
    Event submit(Consumer<cl_event> enqueue, Event... after) {
        cl_event blank = new cl_event();
        Gate gate = Event.gateOf(after);
        Event event = Kind.EVENT.own(
                () -> {
                    enqueue.accept(blank);
                    return blank;
                },
                handle -> new Event(new Event.Origin(context, handle, gate, null)));
        return flushed(event);
    }

    /** Another queue may wait for an event only once its own queue has been flushed. */
    private <E extends Event> E flushed(E event) {
        try {
            flush();
            return event;
        } catch (RuntimeException | Error failure) {
            event.close();
            throw failure;
        }
    }

    /** Holding the handles keeps their events from being collected. */
    cl_event[] waitList(Event[] after, cl_event... more) {
        cl_event[] waits = Arrays.copyOf(more, more.length + after.length);
        for (int i = 0; i < after.length; i++) {
            waits[more.length + i] = after[i].seenFrom(this).openHandle();
        }
        return waits;
    }

    private void enqueue(Command command, cl_event[] waits, @Nullable cl_event event) {
        try {
            Reclaimer.retry(
                    () -> check(command.enqueue(handle(), waits.length, waits.length == 0 ? null : waits, event)));
        } catch (CLException failure) {
            Events.discard(event);
            throw failure;
        }
    }
}
