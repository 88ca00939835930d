package dev.ochre.internal.result;

import dev.ochre.internal.Findings;
import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.Word;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The tokens inside {@code org.jocl} handles, for the layers that cannot see their fields. */
public final class Tokens {
    /** What {@code org.jocl} provides before its first handle exists. */
    public interface Access {
        long token(Object handle);

        void bind(Object handle, long token);

        Object copy(Object handle);
    }

    private static @Nullable Access access;

    private Tokens() {}

    public static void provide(Access provided) {
        access = provided;
    }

    private static Access access() {
        return Objects.requireNonNull(access);
    }

    public static long of(Object handle) {
        return access().token(handle);
    }

    /** Returns a new, equal handle object, without retaining. */
    @SuppressWarnings("unchecked") // The copy has the handle's own final class.
    public static <T> T copy(T handle) {
        return (T) access().copy(handle);
    }

    /** Whether a native method's result is a token or a size, rather than a status. */
    public static boolean isMarked(long result) {
        return result >= Word.MARK;
    }

    public static long unmarked(long result) {
        return result - Word.MARK;
    }

    /** Returns the status of a native enqueue's result, and binds the event if it has one. */
    public static int finishEnqueue(long result, @Nullable Object event) {
        if (event != null && isMarked(result)) {
            access().bind(event, result);
            return 0;
        }
        if (Native.IS_CHECKING && event != null && result != 0 && Findings.isFinding((int) result)) {
            long ofFinding = Native.takeEventOfFinding();
            if (ofFinding != 0) {
                access().bind(event, ofFinding);
            }
        }
        return Failures.noted((int) result);
    }
}
