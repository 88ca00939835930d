package demo;

import dev.ochre.Context;
import dev.ochre.ElementType;
import dev.ochre.error.StrayWriteException;

/** Launches more work-items than there are elements, with a kernel that forgets to test for that. */
public final class OneTooMany {
    private static final String SOURCE = "kernel void clear(global float* out) { out[get_global_id(0)] = 0; }";

    private OneTooMany() {}

    /** Ends with 0 if the mistake was found. Ochre itself prints it. */
    public static void main(String[] arguments) {
        // Without the checks, nothing would be there to take the stray write.
        System.setProperty("ochre.check", "true");
        try (Context context = Context.create()) {
            context.build(SOURCE).kernel("clear").over(1024).run(context.buffer(ElementType.FLOAT, 1001));
        } catch (StrayWriteException found) {
            return;
        }
        System.exit(1);
    }
}
