package dev.ochre;

import java.util.concurrent.CompletableFuture;
import org.jocl.cl_event;

/**
 * The end of a read into an array.
 *
 * @param <A> the type of the array
 */
public final class PendingRead<A> extends Event {
    private final A array;

    PendingRead(Context context, cl_event handle, A array) {
        super(context, handle);
        this.array = array;
    }

    /** {@return the array, after waiting for it to be filled} */
    public A get() {
        await();
        return array;
    }

    /** {@return a future of the filled array} It behaves as {@link Event#future()} says. */
    @Override
    public CompletableFuture<A> future() {
        return completion().future(() -> array);
    }
}
