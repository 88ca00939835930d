package dev.ochre;

import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jocl.CLException;

/**
 * The duty to release something exactly once: when it is closed, when an owner is closed, or when it is collected.
 * A lease never refers to the object that it watches, and ending one never waits for the device.
 */
final class Lease {
    /** How a lease ends. */
    enum End {
        CLOSED,
        COLLECTED
    }

    /** Gives the resource back. It must not refer to the watched object. */
    @FunctionalInterface
    interface Release {
        void run(End end);
    }

    static final Cleaner CLEANER = Cleaner.create();
    private static final Set<Lease> OPEN = ConcurrentHashMap.newKeySet();

    private final Release release;
    private final PhantomReference<Object> watched;
    private final Cleaner.Cleanable cleanable;
    private final List<Lease> owners = new CopyOnWriteArrayList<>();
    private final Set<Lease> owned = new HashSet<>(0);
    private volatile boolean closesFirst;
    private volatile boolean ended;

    Lease(Object watched, Release release) {
        this.release = release;
        this.watched = new PhantomReference<>(watched, null);
        this.cleanable = CLEANER.register(watched, () -> end(End.COLLECTED));
        OPEN.add(this);
    }

    /** Ends the leases of all unreachable objects now, without waiting for the cleaner's thread. */
    static void endCollected() {
        // Twice, since a dropped kernel keeps its last arguments until its own lease has ended.
        for (int round = 0; round < 2; round++) {
            System.gc();
            OPEN.stream().filter(lease -> lease.watched.refersTo(null)).forEach(lease -> lease.end(End.COLLECTED));
        }
    }

    /** Makes closing {@code owner} close this too. Collecting the owner does not: a handle may still be in use. */
    void ownedBy(Lease owner) {
        synchronized (owner.owned) {
            if (!owner.ended) {
                owners.add(owner);
                owner.owned.add(this);
                return;
            }
        }
        close();
        throw new IllegalStateException("its owner was closed while this object was being made");
    }

    /** Puts this ahead of its siblings: some drivers wait for a queue's commands when the queue is released. */
    void closeFirst() {
        closesFirst = true;
    }

    boolean hasEnded() {
        return ended;
    }

    void close() {
        end(End.CLOSED);
        cleanable.clean();
    }

    // Synchronized so that whoever loses the race returns only once the resource is free.
    private synchronized void end(End how) {
        List<Lease> children;
        synchronized (owned) {
            if (ended) {
                return;
            }
            ended = true;
            children = how == End.CLOSED ? new ArrayList<>(owned) : new ArrayList<>();
        }
        children.sort(Comparator.comparing(child -> !child.closesFirst));
        children.forEach(Lease::close);
        try {
            release.run(how);
        } catch (CLException failure) {
            // Thrown on, it would keep the siblings of this lease from being released.
            System.getLogger("dev.ochre").log(System.Logger.Level.WARNING, "Closing an object failed", failure);
        }
        OPEN.remove(this);
        for (Lease owner : owners) {
            synchronized (owner.owned) {
                owner.owned.remove(this);
            }
        }
    }
}
