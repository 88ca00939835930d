package dev.ochre.internal.event;

import dev.ochre.internal.staging.Staging;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jocl.CLException;
import org.jocl.cl_event;
import org.jspecify.annotations.Nullable;

/**
 * A non-blocking command between the device and staging memory, or, with no memory, another event that such commands wait
 * for. {@link Transfers} follows it, and guards its state.
 */
public final class Transfer {
    enum State {
        ENQUEUING,
        RUNNING,
        REFUSED,
        ENDED,
        DELIVERED
    }

    /** Blank until the command is enqueued; then its reference is this transfer's. */
    public final cl_event event;

    /** The token of its queue if that runs in order, else {@link Transfers#NO_ORDER}. */
    final long line;

    State state = State.ENQUEUING;
    /** Greater than that of any transfer that this one waits for. */
    long number;
    /** How many of those that it waits for have it among their {@link #waiters}. */
    int blockers;
    /** The transfers of out-of-order queues that nobody asks about before this one has ended. */
    final List<Transfer> waiters = new ArrayList<>();
    /** Null once it has been given back. */
    public Staging.@Nullable Piece memory;
    /** The array that a read replaces as a whole. */
    @Nullable
    public Object array;
    /** Copies what a read has fetched to where it belongs. */
    @Nullable
    Consumer<ByteBuffer> delivery;
    /** The read whose memory a write sends. */
    @Nullable
    public Transfer source;
    /** Links the transfers whose memory is about to be given back, with no need of the heap. */
    @Nullable
    Transfer nextDelivered;

    public volatile @Nullable CLException failure;

    public Transfer(long line) {
        this(line, new cl_event());
    }

    Transfer(long line, cl_event event) {
        this.line = line;
        this.event = event;
    }

    boolean isOver() {
        return state != State.RUNNING && state != State.ENQUEUING;
    }

    public ByteBuffer bytes() {
        return Objects.requireNonNull(memory).bytes();
    }

    /** Makes this a read. {@code wholeArray} is null if only a part of an array is replaced. */
    public Transfer delivering(@Nullable Object wholeArray, Consumer<ByteBuffer> copy) {
        array = wholeArray;
        delivery = copy;
        return this;
    }
}
