package dev.ochre;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;

/**
 * The end of a read into an array.
 *
 * @param <A> the type of the array
 */
public final class PendingRead<A> extends Event {
    private final A array;

    PendingRead(Origin origin, A array) {
        super(origin);
        this.array = array;
    }

    /** {@return the array, after waiting for it to be filled} */
    public A get() {
        await();
        return array;
    }

    /**
     * {@return the array, after waiting for a limited time for it to be filled} The read goes on if the wait ends first.
     *
     * @param timeout the longest wait
     * @throws InterruptedException if the thread is interrupted, or was already
     * @throws TimeoutException if the read has not ended in time
     */
    public A get(Duration timeout) throws InterruptedException, TimeoutException {
        if (!await(timeout)) {
            throw new TimeoutException("the read has not ended after " + timeout);
        }
        return array;
    }

    /** {@return a future of the filled array} It behaves as {@link Event#future()} says. */
    @Override
    public CompletableFuture<A> future() {
        return futureOf(() -> array);
    }
}
