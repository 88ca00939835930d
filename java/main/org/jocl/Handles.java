package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.Word;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import java.util.Objects;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/** Handle objects to tokens, and back. */
@NullMarked
final class Handles {
    private static final int SHORT_LIST = 16;
    private static final ThreadLocal<long[]> EVENT_LIST = new ThreadLocal<>();

    private Handles() {}

    static long of(@Nullable NativePointerObject handle) {
        return handle == null ? 0 : handle.token();
    }

    /** The first {@code count} tokens. As in JOCL, a short array and a null element throw. */
    static long @Nullable [] of(int count, NativePointerObject @Nullable [] handles) {
        return count <= 0 || handles == null ? null : fill(new long[requireLength(count, handles)], count, handles);
    }

    /** As {@link #of(int, NativePointerObject[])}, but null elements are NULL. */
    static long @Nullable [] ofOptional(int count, @Nullable NativePointerObject @Nullable [] handles) {
        if (count <= 0 || handles == null) {
            return null;
        }
        long[] tokens = new long[requireLength(count, handles)];
        for (int i = 0; i < count; i++) {
            tokens[i] = of(handles[i]);
        }
        return tokens;
    }

    /** A call's one list of events, without allocating. The native method copies it before anything else runs. */
    static long @Nullable [] events(int count, cl_event @Nullable [] events) {
        if (count <= 0 || count > SHORT_LIST || events == null) {
            return of(count, events);
        }
        long[] tokens = EVENT_LIST.get();
        if (tokens == null) {
            tokens = new long[SHORT_LIST];
            EVENT_LIST.set(tokens);
        }
        return fill(tokens, requireLength(count, events), events);
    }

    static int requireLength(int count, @Nullable Object[] list) {
        if (count > list.length) {
            throw new ArrayIndexOutOfBoundsException(
                    "The count is " + count + ", but the list has " + list.length + " elements");
        }
        return count;
    }

    static <T> T requireElement(T[] list, int index) {
        T element = list[index];
        if (element == null) {
            throw new NullPointerException("Element " + index + " of the list is null");
        }
        return element;
    }

    private static long[] fill(long[] tokens, int count, NativePointerObject[] handles) {
        for (int i = 0; i < count; i++) {
            tokens[i] = requireElement(handles, i).token();
        }
        return tokens;
    }

    /** Blanks an enqueue's event, which is how a failure leaves it, and tells whether there is one. */
    static boolean blank(@Nullable cl_event event) {
        if (event == null) {
            return false;
        }
        event.bind(0, 0);
        return true;
    }

    static <T extends NativePointerObject> T bound(T handle, long address, long token) {
        handle.bind(address, token);
        return handle;
    }

    /** Binds a handle to an object that the user has just been given. */
    static <T extends NativePointerObject> T bound(T handle, long token) {
        LeakReport.record(token);
        return bound(handle, Native.address(token), token);
    }

    /**
     * The result of a create: {@code blank} bound to the token, or null after a failure. It is made before the native call, or a
     * full heap would lose the object.
     */
    static <T extends NativePointerObject> @Nullable T created(T blank, long token) {
        if (token == 0) {
            Failures.note();
            return null;
        }
        return bound(blank, token);
    }

    /** Room for what a call may list in {@code list}. */
    static long @Nullable [] room(@Nullable Object @Nullable [] list) {
        return list == null ? null : new long[list.length];
    }

    /** Fills a list's existing elements in place and creates the missing ones, as far as there are tokens. */
    static int listed(
            int status, Kind kind, long @Nullable [] tokens, @Nullable NativePointerObject @Nullable [] list) {
        if (tokens != null && list != null) {
            createMissing(kind, tokens, list);
            for (int i = 0; i < tokens.length && tokens[i] != 0; i++) {
                bound(Objects.requireNonNull(list[i]), tokens[i]);
            }
        }
        return Failures.noted(status);
    }

    /** If the heap runs out, the caller never sees the objects, so they are released. */
    private static void createMissing(Kind kind, long[] tokens, @Nullable NativePointerObject[] list) {
        try {
            for (int i = 0; i < tokens.length && tokens[i] != 0; i++) {
                if (list[i] == null) {
                    list[i] = kind.blank();
                }
            }
        } catch (OutOfMemoryError failure) {
            for (int i = 0; kind != Kind.PLATFORM && i < tokens.length && tokens[i] != 0; i++) {
                Native.release(kind.code(), tokens[i]);
            }
            throw failure;
        }
    }

    static int retain(Kind kind, @Nullable NativePointerObject handle) {
        return Failures.noted(Native.retain(kind.code(), of(handle)));
    }

    static int release(Kind kind, @Nullable NativePointerObject handle) {
        long token = of(handle);
        long result = Native.release(kind.code(), token);
        if (handle == null || !Tokens.isMarked(result)) {
            return Failures.noted((int) result);
        }
        handle.forgetAddress(token);
        return CL.CL_SUCCESS;
    }

    /** The token for an address that another library wrote into a handle. */
    static long adopt(Kind kind, long address) {
        long result = Native.adopt(kind.code(), address, false);
        if (!Tokens.isMarked(result)) {
            return Word.DEAD;
        }
        LeakReport.record(result);
        return result;
    }

    static final class Access implements Tokens.Access {
        @Override
        public long token(Object handle) {
            return ((NativePointerObject) handle).token();
        }

        @Override
        public void bind(Object handle, long token) {
            bound((NativePointerObject) handle, token);
        }

        @Override
        public Object copy(Object handle) {
            NativePointerObject original = (NativePointerObject) handle;
            long token = original.token();
            return bound(Objects.requireNonNull(original.kind()).blank(), original.getNativePointer(), token);
        }
    }
}
