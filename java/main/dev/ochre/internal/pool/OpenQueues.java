package dev.ochre.internal.pool;

import static dev.ochre.internal.handle.Calls.check;
import static org.jocl.CL.clEnqueueMarkerWithWaitList;
import static org.jocl.CL.clFlush;

import dev.ochre.internal.handle.Events;
import dev.ochre.internal.handle.Kind;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jocl.CLException;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;

/** The queues of one context, so that a pool can hold memory back until they have all passed a point. */
public final class OpenQueues {
    /** Bounds the cost of {@link #mark}. */
    private static final int MAX_DRAINING_TO_MARK = 16;

    private final Set<cl_command_queue> open = Collections.newSetFromMap(new IdentityHashMap<>(2));
    /** The ends of closed queues that still had commands. */
    private final Deque<cl_event> draining = new ArrayDeque<>();

    private int drainingAtNextSweep = 1;
    private boolean servesPools;
    private long doubts;

    /** It takes no reference, and knows the queue by this very handle object. */
    public synchronized void add(cl_command_queue queue) {
        open.add(queue);
    }

    /** Comes before the queue is released. */
    public synchronized void remove(cl_command_queue queue) {
        if (!open.remove(queue) || !servesPools) {
            return;
        }
        if (draining.size() >= drainingAtNextSweep) {
            draining.removeIf(this::releaseIfEnded);
            drainingAtNextSweep = 2 * draining.size() + 1;
        }
        try {
            addMarker(queue, draining);
        } catch (CLException | OutOfMemoryError noMarker) {
            doubts++; // closing a queue must not fail
        }
    }

    /** Until this is called, and after {@link #close}, no marker is enqueued. */
    synchronized void servePools() {
        servesPools = true;
    }

    public synchronized void close() {
        servesPools = false;
        draining.forEach(Kind.EVENT::release);
        draining.clear();
    }

    /**
     * How often a closed queue's end could not be told. A marker may fail while earlier commands still run, so memory
     * that was handed out before the latest of those is not reused.
     */
    long doubts() {
        return doubts;
    }

    /**
     * Adds events, for the caller to release, that succeed only once every command enqueued so far has ended. Adds none,
     * and gives false, if too many closed queues still have commands.
     */
    synchronized boolean mark(List<cl_event> markers) {
        int unfinished = 0;
        for (Iterator<cl_event> ends = draining.iterator(); ends.hasNext(); ) {
            if (releaseIfEnded(ends.next())) {
                ends.remove();
            } else if (++unfinished > MAX_DRAINING_TO_MARK) {
                return false;
            }
        }
        draining.forEach(event -> Kind.EVENT.share(event, markers::add));
        open.forEach(queue -> addMarker(queue, markers));
        return true;
    }

    private boolean releaseIfEnded(cl_event end) {
        if (!Events.hasEnded(end)) {
            return false;
        }
        if (Events.failureOf(end) != null) {
            doubts++;
        }
        Kind.EVENT.release(end);
        return true;
    }

    private static void addMarker(cl_command_queue queue, Collection<cl_event> markers) {
        cl_event marker = new cl_event();
        Kind.EVENT.own(
                () -> {
                    check(clEnqueueMarkerWithWaitList(queue, 0, null, marker));
                    return marker;
                },
                markers::add);
        check(clFlush(queue));
    }
}
