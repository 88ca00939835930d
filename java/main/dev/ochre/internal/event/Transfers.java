package dev.ochre.internal.event;

import dev.ochre.internal.event.Transfer.State;
import dev.ochre.internal.handle.Events;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.result.PendingReads;
import dev.ochre.internal.staging.Staging;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Predicate;
import org.jocl.CLException;
import org.jocl.cl_event;
import org.jspecify.annotations.Nullable;

/**
 * The staged transfers that have not ended. Whoever learns that any command has ended calls {@link #catchUp} before
 * telling the program. That finds every transfer that has ended, and fills their arrays in the order of enqueuing, which
 * agrees with each order that queues and events can impose.
 *
 * <p>It asks the driver about the oldest transfer of each in-order queue, and about each one of an out-of-order queue
 * whose wait list has ended. Until then it asks about the events of that list instead, once for all that wait for them,
 * unless a {@link Gate} holds them. Nothing here waits for a command.
 */
public final class Transfers {
    public static final long NO_ORDER = 0;

    /** Copying this much takes about as long as asking about an event. */
    private static final int BYTES_PER_QUESTION = 1024;

    private static final Object LOCK = new Object();
    private static final Map<Long, Deque<Transfer>> LINES = new LinkedHashMap<>();
    private static final List<Transfer> UNORDERED = new ArrayList<>();
    private static final Queue<Transfer> ENDED = new PriorityQueue<>(Comparator.comparingLong(ended -> ended.number));
    private static final IdentityHashMap<Object, Deque<Transfer>> READS_BY_ARRAY = new IdentityHashMap<>();

    private static volatile int pending;
    private static long added;
    private static long bytesSinceCatchingUp;

    /** For a program that never waits. */
    private static final Sweep SWEEP = new Sweep(() -> pending, Transfers::catchUp);

    static {
        PendingReads.Registry.provide(new PendingReads() {
            @Override
            public boolean exist() {
                return pending > 0 && !Thread.holdsLock(LOCK);
            }

            @Override
            public void deliver() {
                catchUp();
            }

            @Override
            public boolean willFill(Object array) {
                return Transfers.willFill(array);
            }
        });
    }

    private Transfers() {}

    /**
     * Follows a transfer that has its memory and is about to be enqueued; {@link #started} or {@link #abandon} must come
     * next, even if this throws.
     */
    public static void add(Transfer transfer) {
        synchronized (LOCK) {
            transfer.number = added++;
            if (transfer.line != NO_ORDER) {
                LINES.computeIfAbsent(transfer.line, line -> new ArrayDeque<>()).addLast(transfer);
            } else {
                UNORDERED.add(transfer);
            }
            if (transfer.array != null) {
                READS_BY_ARRAY
                        .computeIfAbsent(transfer.array, array -> new ArrayDeque<>(1))
                        .addLast(transfer);
            }
        }
    }

    public static void started(Transfer transfer) {
        synchronized (LOCK) {
            transfer.state = State.RUNNING;
            pending++;
        }
    }

    /**
     * Follows an event that is no transfer, with a reference of its own, for {@link #holdBack}. {@code gate} is one that
     * it waits for. Gives null if it has ended.
     */
    public static @Nullable Transfer follow(cl_event event, @Nullable Gate gate) {
        if (Events.hasEnded(event)) {
            return null;
        }
        return Kind.EVENT.share(event, own -> {
            Transfer followed = new Transfer(NO_ORDER, own);
            synchronized (LOCK) {
                (gate != null && gate.holds() ? gate.held : UNORDERED).add(followed);
                started(followed);
            }
            return followed;
        });
    }

    /** Spares the questions about a started transfer of an out-of-order queue until one that it waits for has ended. */
    public static void holdBack(Transfer transfer, Transfer awaited) {
        synchronized (LOCK) {
            if (awaited.state == State.RUNNING) {
                awaited.waiters.add(transfer);
                transfer.blockers++;
            }
        }
    }

    /** Forgets a transfer after a failure, unless it has started: then its command is using the memory. */
    public static void abandon(Transfer transfer) {
        synchronized (LOCK) {
            if (transfer.state != State.ENQUEUING) {
                return;
            }
            transfer.state = State.REFUSED;
            forgetArray(transfer);
            if (transfer.line == NO_ORDER) {
                removeNewest(UNORDERED, transfer);
            }
            Deque<Transfer> line = LINES.get(transfer.line);
            if (line != null && line.peekLast() == transfer) {
                line.removeLast();
            }
        }
        giveBackMemory(transfer);
    }

    private static void removeNewest(List<Transfer> transfers, Transfer transfer) {
        int index = transfers.lastIndexOf(transfer);
        if (index >= 0) {
            transfers.remove(index);
        }
    }

    /** Sees to it that the transfer just started ends even if nobody asks. Its queue has been flushed. */
    public static void flushed() {
        // A driver that is not thread-safe runs commands when it is flushed, and so is spared a second thread.
        if (pending == 1) {
            catchUp();
        }
        SWEEP.schedule();
    }

    static void resume(Gate gate) {
        synchronized (LOCK) {
            UNORDERED.addAll(gate.held);
            gate.held.clear();
        }
    }

    /** Whether the in-order queue with this token has a pending transfer. */
    public static boolean isBusy(long line) {
        if (pending == 0) {
            return false;
        }
        synchronized (LOCK) {
            return LINES.containsKey(line);
        }
    }

    /** Whether a pending read will replace the array. */
    public static boolean willFill(Object array) {
        if (pending == 0) {
            return false;
        }
        synchronized (LOCK) {
            return READS_BY_ARRAY.containsKey(array);
        }
    }

    /**
     * Finds the last pending read of {@code array} that comes before {@code write}, and gives {@code write} a share of its
     * memory. The caller gets a reference to that read's event, to wait for and release.
     */
    public static @Nullable Transfer shareLastRead(Object array, Transfer write, Predicate<Transfer> isAwaited) {
        synchronized (LOCK) {
            Deque<Transfer> reads = READS_BY_ARRAY.get(array);
            if (reads == null) {
                return null;
            }
            for (Iterator<Transfer> newestFirst = reads.descendingIterator(); newestFirst.hasNext(); ) {
                Transfer read = newestFirst.next();
                boolean comesBefore = (read.line != NO_ORDER && read.line == write.line) || isAwaited.test(read);
                if (comesBefore && read.state != State.ENQUEUING && !hasFailed(read)) {
                    Kind.EVENT.addReference(read.event);
                    write.memory = Objects.requireNonNull(read.memory).share();
                    write.source = read;
                    return read;
                }
            }
            return null;
        }
    }

    private static boolean hasFailed(Transfer transfer) {
        return Events.hasEnded(transfer.event) && Events.failureOf(transfer.event) != null;
    }

    /** Wins back staging memory before more is allocated, as often as costs no more than copying it does. */
    public static void beforeAllocating(int bytes) {
        synchronized (LOCK) {
            bytesSinceCatchingUp += bytes;
            if (bytesSinceCatchingUp < (long) BYTES_PER_QUESTION * (LINES.size() + UNORDERED.size())) {
                return;
            }
        }
        catchUp();
    }

    public static void catchUp() {
        catchUp(null);
    }

    /** Delivers all that has ended. {@code known} has, though it may have failed ahead of its line. */
    public static void catchUp(@Nullable Transfer known) {
        if (pending == 0 || Thread.holdsLock(LOCK)) {
            return;
        }
        Transfer delivered = null;
        try {
            synchronized (LOCK) {
                if (known != null && known.state == State.DELIVERED) {
                    return; // and so is all that it waited for
                }
                if (known != null && known.state == State.RUNNING) {
                    noteEnded(known);
                }
                findAllEnded();
                while (!ENDED.isEmpty()) {
                    deliver(ENDED.element());
                    ENDED.element().nextDelivered = delivered;
                    delivered = ENDED.remove();
                    pending--;
                }
            }
        } finally {
            // Outside the lock, since a release may run a user's callback.
            releaseAll(delivered);
        }
    }

    /** Goes on until a round finds nothing, or one that ended during a round could overtake one that it waited for. */
    private static void findAllEnded() {
        bytesSinceCatchingUp = 0;
        int before;
        do {
            before = ENDED.size();
            for (Iterator<Deque<Transfer>> lines = LINES.values().iterator(); lines.hasNext(); ) {
                Deque<Transfer> line = lines.next();
                while (!line.isEmpty() && ask(line.getFirst()).isOver()) {
                    line.removeFirst();
                }
                if (line.isEmpty()) {
                    lines.remove();
                }
            }
            // By index, since the waiters of one that has ended are appended.
            for (int i = 0; i < UNORDERED.size(); i++) {
                if (UNORDERED.get(i).blockers == 0) {
                    ask(UNORDERED.get(i));
                }
            }
            UNORDERED.removeIf(transfer -> transfer.blockers > 0 || transfer.isOver());
        } while (ENDED.size() > before);
    }

    /** Brings the state of a transfer up to date, and returns the transfer. */
    private static Transfer ask(Transfer transfer) {
        if (transfer.state == State.RUNNING && Events.hasEnded(transfer.event)) {
            noteEnded(transfer);
        }
        return transfer;
    }

    private static void noteEnded(Transfer transfer) {
        // In such steps that running out of heap loses no waiter.
        for (int last = transfer.waiters.size() - 1; last >= 0; last--) {
            Transfer waiter = transfer.waiters.get(last);
            if (waiter.blockers == 1) {
                UNORDERED.add(waiter);
            }
            waiter.blockers--;
            transfer.waiters.remove(last);
        }
        ENDED.add(transfer);
        transfer.state = State.ENDED;
    }

    private static void deliver(Transfer transfer) {
        // A driver may run a command although one that it waited for has failed.
        CLException inherited = transfer.source == null ? null : transfer.source.failure;
        transfer.failure = inherited != null ? inherited : Events.failureOf(transfer.event);
        if (transfer.failure == null && transfer.delivery != null) {
            transfer.delivery.accept(transfer.bytes());
        }
        forgetArray(transfer);
        transfer.state = State.DELIVERED;
    }

    private static void forgetArray(Transfer transfer) {
        Deque<Transfer> reads = transfer.array == null ? null : READS_BY_ARRAY.get(transfer.array);
        if (reads != null) {
            reads.remove(transfer);
            if (reads.isEmpty()) {
                READS_BY_ARRAY.remove(transfer.array);
            }
        }
        transfer.array = null;
        transfer.delivery = null;
    }

    private static void releaseAll(@Nullable Transfer first) {
        Transfer transfer = first;
        while (transfer != null) {
            Kind.EVENT.release(transfer.event);
            giveBackMemory(transfer);
            Transfer next = transfer.nextDelivered;
            transfer.nextDelivered = null;
            transfer = next;
        }
    }

    private static void giveBackMemory(Transfer transfer) {
        Staging.Piece memory = transfer.memory;
        transfer.memory = null;
        if (memory != null) {
            memory.giveBack();
        }
    }
}
