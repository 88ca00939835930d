package dev.ochre.internal.result;

import dev.ochre.internal.Native;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/**
 * Each thread's last failure. The native library keeps it by operating-system thread, so a virtual thread takes its
 * own away before it can move to another carrier.
 */
public final class Failures {
    private static final @Nullable Class<?> VIRTUAL_THREAD = virtualThreadClass();
    private static final ThreadLocal<Claim> CLAIMS = new ThreadLocal<>();

    private Failures() {}

    private static @Nullable Class<?> virtualThreadClass() {
        try {
            return Class.forName("java.lang.BaseVirtualThread", false, null);
        } catch (ClassNotFoundException beforeJava19) {
            return null;
        }
    }

    public static boolean isOnVirtualThread() {
        return VIRTUAL_THREAD != null && VIRTUAL_THREAD.isInstance(Thread.currentThread());
    }

    /** Returns {@code status}. Every status from the native library passes here. */
    public static int noted(int status) {
        if (status != 0) {
            note();
        }
        return status;
    }

    /** Follows at once on a native call that failed without throwing. */
    public static void note() {
        if (isOnVirtualThread()) {
            long failure = Native.claimFailure();
            Claim claim = CLAIMS.get();
            if (claim == null) {
                claim = new Claim();
                CLAIMS.set(claim);
            }
            claim.held.replace(failure);
        }
    }

    public static @Nullable Object last() {
        if (!isOnVirtualThread()) {
            return Native.lastFailure(0);
        }
        Claim claim = CLAIMS.get();
        try {
            return claim == null || claim.held.failure == 0 ? null : Native.lastFailure(claim.held.failure);
        } finally {
            Reference.reachabilityFence(claim);
        }
    }

    /** Becomes unreachable when its thread ends. */
    private static final class Claim {
        private static final Cleaner CLEANER = Cleaner.create();

        final Held held = new Held();

        Claim() {
            CLEANER.register(this, held);
        }
    }

    private static final class Held implements Runnable {
        volatile long failure;

        void replace(long next) {
            long earlier = failure;
            failure = next;
            if (earlier != 0) {
                Native.dropFailure(earlier);
            }
        }

        @Override
        public void run() {
            replace(0);
        }
    }
}
