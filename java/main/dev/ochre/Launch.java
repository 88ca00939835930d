package dev.ochre;

import static dev.ochre.internal.Protocol.PacketBits.HAS_LOCAL;
import static dev.ochre.internal.Protocol.PacketBits.HAS_OFFSET;
import static dev.ochre.internal.Protocol.PacketWord.ARGUMENT_COUNT;
import static dev.ochre.internal.Protocol.PacketWord.DIMENSIONS;
import static dev.ochre.internal.Protocol.PacketWord.FLAGS;
import static dev.ochre.internal.Protocol.PacketWord.GLOBAL;
import static dev.ochre.internal.Protocol.PacketWord.LOCAL;
import static dev.ochre.internal.Protocol.PacketWord.OFFSET;
import static org.jocl.CL.CL_SUCCESS;

import dev.ochre.internal.Native;
import dev.ochre.internal.handle.Calls;
import dev.ochre.internal.handle.Events;
import dev.ochre.internal.lease.Reclaimer;
import dev.ochre.internal.result.Tokens;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jocl.CLException;
import org.jocl.cl_event;
import org.jspecify.annotations.Nullable;

/**
 * A kernel with its range, queue and dependencies. It is immutable: keep one to run it many times, from any thread.
 *
 * <table>
 *   <caption>What each parameter takes</caption>
 *   <tr><th>Parameter<th>Argument
 *   <tr><td>{@code float}<td>a {@code Float}, or an integer that it holds exactly
 *   <tr><td>{@code double}<td>a {@code Double} or {@code Float}, or such an integer
 *   <tr><td>an integer type<td>any integer in its range, or the bits of one of its own size
 *   <tr><td>a vector<td>an array of its type and length, or a record that is stored as it
 *   <tr><td>a struct<td>a record of its layout; or its bytes, in an array or a {@code ByteBuffer} in native order
 *   <tr><td>{@code global} or {@code constant} pointer<td>a {@link DeviceBuffer} of its type, a {@code cl_mem}, or null
 *   <tr><td>{@code local} pointer<td>{@link LocalMemory} of its type
 *   <tr><td>an image<td>a {@link DeviceImage} or {@code cl_mem}
 *   <tr><td>{@code sampler_t}<td>a {@link Sampler} or {@code cl_sampler}
 *   <tr><td>any<td>{@link Kernel#KEEP}
 * </table>
 */
public final class Launch {
    private static final Event[] NO_EVENTS = {};

    final Kernel kernel;
    final CommandQueue queue;
    /** What the user gave. */
    private final long[] asked;
    /** Whether the global size may grow to whole work-groups. */
    private final boolean isRounded;
    /** What the driver is given. */
    private final long[] range;

    private final Event[] after;
    private final boolean empty;

    private Launch(Kernel kernel, CommandQueue queue, long[] asked, boolean isRounded, Event[] after) {
        this.kernel = kernel;
        this.queue = queue;
        this.asked = asked;
        this.isRounded = isRounded;
        this.range = isRounded || kernel.requiredGroup != null ? inGroups(kernel, asked, isRounded) : asked;
        this.after = after;
        this.empty = range[GLOBAL] == 0 || range[GLOBAL + 1] == 0 || range[GLOBAL + 2] == 0;
    }

    static Launch over(Kernel kernel, long[] globalSize, boolean isRounded) {
        if (globalSize.length < 1 || globalSize.length > 3) {
            throw new IllegalArgumentException(
                    kernel.name() + ": a range has 1 to 3 dimensions, not " + globalSize.length);
        }
        long[] range = new long[ARGUMENT_COUNT];
        range[DIMENSIONS] = globalSize.length;
        Arrays.fill(range, GLOBAL, GLOBAL + 3, 1);
        setSizes(kernel, range, GLOBAL, "global size", globalSize);
        return new Launch(kernel, kernel.context.queue(), range, isRounded, NO_EVENTS);
    }

    private static long[] inGroups(Kernel kernel, long[] asked, boolean isRounded) {
        long[] range = asked.clone();
        int dimensions = (int) range[DIMENSIONS];
        if ((range[FLAGS] & HAS_LOCAL) == 0) {
            long[] group = kernel.requiredGroup != null
                    ? kernel.requiredGroup
                    : kernel.workGroups().sizeFor(Arrays.copyOfRange(range, GLOBAL, GLOBAL + dimensions));
            // Some drivers ignore a required size beyond the range's dimensions, and would run a part of each group.
            for (int axis = dimensions; axis < group.length; axis++) {
                dimensions = group[axis] > 1 ? axis + 1 : dimensions;
            }
            range[DIMENSIONS] = dimensions;
            System.arraycopy(group, 0, range, LOCAL, dimensions);
            range[FLAGS] |= HAS_LOCAL;
        }
        for (int axis = 0; isRounded && axis < dimensions; axis++) {
            range[GLOBAL + axis] += Math.floorMod(-range[GLOBAL + axis], range[LOCAL + axis]);
            if (range[GLOBAL + axis] < 0) {
                throw new IllegalArgumentException(
                        kernel.name() + ": the global size " + asked[GLOBAL + axis] + " is too large to round up");
            }
        }
        return range;
    }

    /**
     * {@return this launch with a work-group size, instead of the kernel's, Ochre's or the driver's choice}
     *
     * @param size the work-items of a group in each dimension
     */
    public Launch local(int... size) {
        return withSizes(LOCAL, HAS_LOCAL, "local size", widen(size));
    }

    /**
     * {@return this launch with global ids that do not start at 0}
     *
     * @param offset the first id in each dimension
     */
    public Launch offset(long... offset) {
        return withSizes(OFFSET, HAS_OFFSET, "offset", offset);
    }

    /**
     * {@return this launch with global ids that do not start at 0} This form is for Kotlin.
     *
     * @param offset the first id in each dimension
     */
    public Launch offset(int... offset) {
        return offset(widen(offset));
    }

    /**
     * {@return this launch on another queue than the context's default}
     *
     * @param queue a queue of the kernel's context, on any of its devices
     */
    public Launch on(CommandQueue queue) {
        return new Launch(kernel, queue, asked, isRounded, after);
    }

    /**
     * {@return this launch, also waiting for the given events}
     *
     * @param events events of any queue, of any context
     */
    public Launch after(Event... events) {
        Event[] all = Stream.concat(Stream.of(after), Stream.of(events)).toArray(Event[]::new);
        return new Launch(kernel, queue, asked, isRounded, all);
    }

    /** {@return a tuner for this launch, still without candidates} */
    public Tuner tuner() {
        return new Tuner(this, List.of(), Map.of());
    }

    Launch with(Kernel other) {
        return new Launch(other, queue, asked, isRounded, after);
    }

    Launch aloneOn(CommandQueue other) {
        return new Launch(kernel, other, asked, isRounded, NO_EVENTS);
    }

    /** Waits for all that this launch would. */
    void awaitTurn() {
        try (Event turn = queue.marker(after)) {
            turn.await();
        }
    }

    /** All of the range but its offset. The program cache stores answers under this text. */
    String shape() {
        return (isRounded ? "covering " : "over ")
                + Arrays.toString(Arrays.copyOfRange(asked, GLOBAL, GLOBAL + 3))
                + sizesAt(LOCAL);
    }

    /**
     * Enqueues the kernel and returns at once. Later commands of an in-order queue, such as a read, wait for it.
     *
     * <p>The arguments become the kernel's even if the range is empty or the launch fails. If one of them is refused, none
     * does.
     *
     * @param arguments one for each parameter; or none, to keep all as they are
     * @throws IllegalArgumentException if they do not suit the kernel's signature
     */
    public void run(@Nullable Object... arguments) {
        enqueue(arguments, null);
    }

    /**
     * Enqueues the kernel as {@link #run} does, at the small extra cost of an event.
     *
     * @param arguments one for each parameter; or none, to keep all as they are
     * @return the end of the kernel
     */
    public Event submit(@Nullable Object... arguments) {
        if (empty) {
            run(arguments);
            return queue.marker(after);
        }
        return queue.submit(event -> enqueue(arguments, event), after);
    }

    /** {@return the kernel's signature, the range and the device} */
    @Override
    public String toString() {
        return kernel + " over " + sizesAt(GLOBAL)
                + ((range[FLAGS] & HAS_LOCAL) == 0 ? "" : " in groups of " + sizesAt(LOCAL))
                + ((range[FLAGS] & HAS_OFFSET) == 0 ? "" : " from " + sizesAt(OFFSET))
                + (after.length == 0 ? "" : " after " + after.length + (after.length == 1 ? " event" : " events"))
                + " on " + queue.device().name();
    }

    private String sizesAt(int position) {
        return Arrays.toString(Arrays.copyOfRange(range, position, position + (int) range[DIMENSIONS]));
    }

    /** Java passes {@code run(null)} as no array. */
    static @Nullable Object[] argumentsOf(@Nullable Object @Nullable [] given) {
        return given != null ? given : new Object[1];
    }

    private void enqueue(@Nullable Object @Nullable [] given, @Nullable cl_event event) {
        @Nullable Object[] arguments = argumentsOf(given);
        try {
            enqueueOnce(arguments, event);
        } catch (CLException failure) {
            if (!Reclaimer.isShortage(failure) || exceedsDevice()) {
                throw failure;
            }
            Reclaimer.reclaim();
            enqueueOnce(arguments, event);
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    /** Sets all the arguments or none, and then launches unless the range is empty. */
    private void enqueueOnce(@Nullable Object[] arguments, @Nullable cl_event event) {
        long queueToken = queue.token();
        long kernelToken = kernel.token();
        // Before the packet is filled: making a wait list can run a user's callback, which may launch on this thread.
        cl_event[] events = after.length == 0 ? null : queue.waitList(after);
        Packet packet = Packet.startedWith(range);
        kernel.encode(arguments, packet);
        long[] waits =
                events == null ? null : Stream.of(events).mapToLong(Tokens::of).toArray();
        long result;
        try {
            result = Native.launch(
                    queueToken,
                    kernelToken,
                    packet.words,
                    packet.size,
                    arguments,
                    kernel.roots,
                    after.length,
                    waits,
                    event != null);
        } finally {
            Reference.reachabilityFence(events);
        }
        if (Tokens.finishEnqueue(result, event) != CL_SUCCESS) {
            CLException failure = Calls.lastFailure();
            Events.discard(event);
            throw failure;
        }
    }

    /** Whether a work-group asks for more than the device has, which drivers report like a shortage of memory. */
    private boolean exceedsDevice() {
        double workItems = 1;
        for (int axis = 0; axis < range[DIMENSIONS]; axis++) {
            workItems *= (double) range[LOCAL + axis];
        }
        return workItems > kernel.maxWorkGroupSize(queue.device()) || kernel.exceedsLocalMemory(queue.device());
    }

    private Launch withSizes(int position, long flag, String what, long[] sizes) {
        long[] changed = asked.clone();
        changed[FLAGS] |= flag;
        setSizes(kernel, changed, position, what, sizes);
        return new Launch(kernel, queue, changed, isRounded, after);
    }

    private static void setSizes(Kernel kernel, long[] range, int position, String what, long[] sizes) {
        if (sizes.length != range[DIMENSIONS]) {
            throw new IllegalArgumentException(kernel.name() + ": the " + what + " " + Arrays.toString(sizes)
                    + " does not have the range's " + range[DIMENSIONS] + " dimensions");
        }
        long least = position == LOCAL ? 1 : 0;
        for (int i = 0; i < sizes.length; i++) {
            if (sizes[i] < least) {
                throw new IllegalArgumentException(
                        kernel.name() + ": the " + what + " " + Arrays.toString(sizes) + " has a value below " + least);
            }
            range[position + i] = sizes[i];
        }
    }

    static long[] widen(int[] values) {
        long[] wide = new long[values.length];
        for (int i = 0; i < values.length; i++) {
            wide[i] = values[i];
        }
        return wide;
    }
}
