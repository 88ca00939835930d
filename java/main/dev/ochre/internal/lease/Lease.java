package dev.ochre.internal.lease;

import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jocl.CLException;
import org.jspecify.annotations.Nullable;

/**
 * The duty to release something exactly once: when it is closed, when an owner is closed, or when it is collected.
 * A lease never refers to the object that it watches, and ending one never waits for the device.
 */
public final class Lease {
    /** How a lease ends. */
    public enum End {
        CLOSED,
        COLLECTED
    }

    /** Gives the resource back. It must not refer to the watched object. */
    @FunctionalInterface
    public interface Release {
        void run(End end);
    }

    public static final Cleaner CLEANER = Cleaner.create();
    private static final Set<Lease> OPEN = ConcurrentHashMap.newKeySet();

    private final Release release;
    private final PhantomReference<Object> watched;
    private final Lease[] owners;
    private final Set<Lease> owned = new HashSet<>(0);
    private Cleaner.@Nullable Cleanable cleanable;
    private volatile @Nullable Runnable trim;
    private volatile boolean closesFirst;
    private volatile boolean shunsCleaner;
    private volatile boolean ended;
    /** Later than {@link #ended} if the heap ran out in between; then closing again, or the collector, does the rest. */
    private boolean released;
    /** A callback that a release runs may close this again. */
    private boolean isEnding;

    /**
     * Closing any of {@code owners} closes this too. Collecting one does not: a handle may still be in use. If this
     * throws, {@code release} never runs.
     */
    public Lease(Object watched, Release release, Lease... owners) {
        this.release = release;
        this.watched = new PhantomReference<>(watched, null);
        this.owners = owners;
        begin(watched);
    }

    // Synchronized so that an owner which is closing waits to see whether this comes to be.
    private synchronized void begin(Object object) {
        try {
            for (Lease owner : owners) {
                synchronized (owner.owned) {
                    if (owner.ended) {
                        throw new IllegalStateException("its owner was closed while this object was being made");
                    }
                    owner.owned.add(this);
                }
                if (owner.shunsCleaner) {
                    shunCleaner();
                }
            }
            OPEN.add(this);
            cleanable = CLEANER.register(object, this::collected);
        } catch (RuntimeException | Error failure) {
            ended = true;
            released = true;
            unlink();
            throw failure;
        }
    }

    private void collected() {
        if (!shunsCleaner) {
            end(End.COLLECTED);
        }
    }

    /** Ends the leases of all unreachable objects now, without waiting for the cleaner's thread. */
    static void endCollected() {
        // Twice, since a dropped kernel keeps its last arguments until its own lease has ended.
        for (int round = 0; round < 2; round++) {
            System.gc();
            OPEN.stream().filter(lease -> lease.watched.refersTo(null)).forEach(lease -> lease.end(End.COLLECTED));
        }
    }

    /** Has every open lease that keeps idle memory free it. */
    static void trimAll() {
        for (Lease lease : OPEN) {
            Runnable trim = lease.trim;
            if (trim != null) {
                trim.run();
            }
        }
    }

    /** Says how to free the idle memory of what is leased. It must not refer to the watched object. */
    public void trimWith(Runnable action) {
        trim = action;
    }

    /** Puts this ahead of its siblings: some drivers wait for a queue's commands when the queue is released. */
    public void closeFirst() {
        closesFirst = true;
    }

    /**
     * Keeps the cleaner's thread from ending this, and the leases that it comes to own, for a driver that is not thread-safe.
     * Closing and {@link #endCollected} still do.
     */
    public void shunCleaner() {
        shunsCleaner = true;
    }

    public boolean hasEnded() {
        return ended;
    }

    public synchronized void close() {
        end(End.CLOSED);
        if (cleanable != null) {
            cleanable.clean();
        }
    }

    // Synchronized so that whoever loses the race returns only once the resource is free.
    private synchronized void end(End how) {
        if (released || isEnding) {
            return;
        }
        isEnding = true;
        try {
            synchronized (owned) {
                ended = true;
            }
            if (how == End.CLOSED) {
                closeOwned();
            }
            released = true;
            release.run(how);
        } catch (CLException failure) {
            // Thrown on, it would keep the siblings of this lease from being released.
            System.getLogger("dev.ochre").log(System.Logger.Level.WARNING, "Closing an object failed", failure);
        } finally {
            isEnding = false;
            if (released) {
                unlink();
            }
        }
    }

    private void closeOwned() {
        List<Lease> children;
        synchronized (owned) {
            if (owned.isEmpty()) {
                return;
            }
            children = new ArrayList<>(owned);
        }
        for (Lease child : children) {
            if (child.closesFirst) {
                child.close();
            }
        }
        for (Lease child : children) {
            child.close();
        }
    }

    private void unlink() {
        OPEN.remove(this);
        for (Lease owner : owners) {
            synchronized (owner.owned) {
                owner.owned.remove(this);
            }
        }
    }
}
