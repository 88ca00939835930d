package dev.ochre.internal.result;

import org.jspecify.annotations.Nullable;

/** The object API's reads into arrays, for {@code org.jocl}, which lies below it but can show that they have ended. */
public interface PendingReads {
    /** Whether there may be any. */
    boolean exist();

    /** Fills the arrays of all that have ended. */
    void deliver();

    /** Whether one of them will replace the array. */
    boolean willFill(Object array);

    /** Empty until the object API makes its first transfer. */
    final class Registry {
        private static volatile @Nullable PendingReads reads;

        private Registry() {}

        public static void provide(PendingReads provided) {
            reads = provided;
        }

        /** Null if there are none. */
        public static @Nullable PendingReads ifAny() {
            PendingReads known = reads;
            return known != null && known.exist() ? known : null;
        }
    }
}
