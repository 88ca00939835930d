package org.jocl;

import dev.ochre.internal.Upcall;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/** Wraps each kind of callback, with its user data, as an {@link Upcall}. No callback gives null. */
@NullMarked
@SuppressWarnings("overloads") // Callers pass typed variables, never lambdas.
final class Upcalls {
    private Upcalls() {}

    private static <T extends NativePointerObject> Upcall about(Supplier<T> blank, BiConsumer<T, Integer> callback) {
        return (token, address, value, text) -> callback.accept(Handles.bound(blank.get(), address, token), value);
    }

    static @Nullable Upcall of(@Nullable CreateContextFunction callback, @Nullable Object data) {
        return callback == null ? null : (token, address, value, text) -> callback.function(text, null, 0, data);
    }

    static @Nullable Upcall of(@Nullable EnqueueNativeKernelFunction callback, @Nullable Object data) {
        return callback == null ? null : (token, address, value, text) -> callback.function(data);
    }

    static @Nullable Upcall of(@Nullable EventCallbackFunction callback, @Nullable Object data) {
        return callback == null
                ? null
                : about(cl_event::new, (event, status) -> callback.function(event, status, data));
    }

    static @Nullable Upcall of(@Nullable BuildProgramFunction callback, @Nullable Object data) {
        return callback == null ? null : about(cl_program::new, (program, unused) -> callback.function(program, data));
    }

    static @Nullable Upcall of(@Nullable ProgramReleaseCallbackFunction callback, @Nullable Object data) {
        return callback == null ? null : about(cl_program::new, (program, unused) -> callback.function(program, data));
    }

    static @Nullable Upcall of(@Nullable MemObjectDestructorCallbackFunction callback, @Nullable Object data) {
        return callback == null ? null : about(cl_mem::new, (mem, unused) -> callback.function(mem, data));
    }

    static @Nullable Upcall of(@Nullable ContextDestructorCallbackFunction callback, @Nullable Object data) {
        return callback == null ? null : about(cl_context::new, (context, unused) -> callback.function(context, data));
    }

    /** The callback gets copies of the first {@code count} pointers, as they are now. */
    static @Nullable Upcall of(
            @Nullable SVMFreeFunction callback, int count, Pointer @Nullable [] pointers, @Nullable Object data) {
        if (callback == null) {
            return null;
        }
        Pointer[] copies = new Pointer[pointers == null ? 0 : Math.max(count, 0)];
        for (int i = 0; pointers != null && i < copies.length; i++) {
            copies[i] = new Pointer(pointers[i]);
        }
        return about(cl_command_queue::new, (queue, unused) -> callback.function(queue, copies.length, copies, data));
    }
}
