package dev.ochre;

import dev.ochre.internal.handle.Info;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.lease.Lease;
import dev.ochre.internal.result.Tokens;
import java.lang.ref.Reference;
import java.util.function.Function;
import org.jocl.NativePointerObject;

/**
 * An OpenCL object. It is released when it is closed, when its context is closed, or some time after both it and its
 * {@linkplain #handle() handle} have become unreachable.
 *
 * @param <H> the type of its {@code org.jocl} handle
 */
public abstract class Resource<H extends NativePointerObject> implements AutoCloseable {
    final Lease lease;
    private final Kind<H> kind;
    private final H handle;
    private final long token;

    /** Takes over one reference to {@code handle}, unless it throws. So a subclass's constructor must not throw later. */
    Resource(Kind<H> kind, H handle, Context owner) {
        this(kind, handle, end -> {}, owner.lease);
    }

    /** As above; {@code beforeRelease} must refer neither to this object nor to the {@code handle} object. */
    Resource(Kind<H> kind, H handle, Lease.Release beforeRelease, Lease... owners) {
        this.kind = kind;
        this.handle = handle;
        this.token = Tokens.of(handle);
        // The lease watches the handle object, not this one, so that a handle given out keeps the resource alive.
        H copy = Tokens.copy(handle);
        Lease.Release release = end -> {
            try {
                beforeRelease.run(end);
            } finally {
                kind.release(copy);
            }
        };
        this.lease = new Lease(handle, release, owners);
    }

    /**
     * Gives the handle for use with {@link org.jocl.CL}. It is valid until this object is closed, and holding it
     * prevents release by the collector. Release it only if you have retained it.
     *
     * @return the handle
     * @throws IllegalStateException if this object is closed
     */
    public H handle() {
        return openHandle();
    }

    /**
     * Tells whether this object, or its owner, has been closed.
     *
     * @return true once it can no longer be used
     */
    public final boolean isClosed() {
        return lease.hasEnded();
    }

    /** Releases this object without waiting. Commands already enqueued still run. Closing again does nothing. */
    @Override
    public final void close() {
        lease.close();
    }

    final H openHandle() {
        requireOpen();
        return handle;
    }

    /** The caller must keep this object reachable until the core has resolved the token. */
    long token() {
        requireOpen();
        return token;
    }

    /** Runs {@code call} on the handle, which the collector cannot release meanwhile. */
    final <T> T with(Function<H, T> call) {
        try {
            return call.apply(openHandle());
        } finally {
            Reference.reachabilityFence(handle);
        }
    }

    final Info info() {
        return (name, size, value, out) -> with(open -> kind.info(open).query(name, size, value, out));
    }

    final void requireOpen() {
        if (lease.hasEnded()) {
            throw new IllegalStateException("this " + getClass().getSimpleName() + " is closed");
        }
    }
}
