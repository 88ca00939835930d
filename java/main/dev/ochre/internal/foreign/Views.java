package dev.ochre.internal.foreign;

import dev.ochre.internal.Native;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Buffers over the driver's host memory, which stays valid until they are unreachable. */
public final class Views {
    private static final long MIN_PRESSURE = 256L << 20;
    private static final int PATIENCE_MILLIS = 50;
    private static final Cleaner CLEANER = Cleaner.create();

    /** The bytes held back for views at which a collection is prompted. */
    private static volatile long pressure = MIN_PRESSURE;

    private Views() {}

    /** Gives {@code view} back once the buffer and all that is derived from it are unreachable. 0 is no view. */
    public static ByteBuffer track(ByteBuffer buffer, long view) {
        if (view != 0) {
            try {
                CLEANER.register(buffer, () -> Native.dropView(view));
            } catch (OutOfMemoryError failure) {
                // No one will be given the buffer.
                Native.dropView(view);
                throw failure;
            }
            relievePressure();
        }
        return buffer;
    }

    /** A view is small on the Java heap, so nothing else would make the collector look for dead ones. */
    private static void relievePressure() {
        long held = Native.heldBackBytes();
        if (held >= pressure) {
            System.gc();
            for (int waited = 0; waited < PATIENCE_MILLIS && Native.heldBackBytes() > held / 2; waited++) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
            }
            // What is left is in use, and must not cause a collection on every call.
            pressure = Math.max(MIN_PRESSURE, 2 * Native.heldBackBytes());
        } else if (held < MIN_PRESSURE / 2) {
            pressure = MIN_PRESSURE;
        }
    }
}
