package dev.ochre.internal.handle;

import dev.ochre.internal.Native;
import dev.ochre.internal.result.Tokens;
import org.jocl.cl_command_queue;
import org.jocl.cl_mem;

/** What the object API tells {@code -Dochre.check} about objects that it makes for itself. */
public final class Checks {
    private Checks() {}

    public static boolean areOn() {
        return Native.IS_CHECKING;
    }

    /** The queue is not the program's, so it does not make the context one with several. */
    public static void markOwn(cl_command_queue queue) {
        if (areOn()) {
            Native.markOwnQueue(Tokens.of(queue));
        }
    }

    /** The buffer is idle, and is about to serve as a new one. */
    public static void renew(cl_mem buffer) {
        if (areOn()) {
            Native.renewBuffer(Tokens.of(buffer));
        }
    }
}
