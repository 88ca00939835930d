package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.QueryTopic;
import dev.ochre.internal.Protocol.Word;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/** The {@code clGet…Info} functions. */
@NullMarked
final class Query {
    private Query() {}

    /** {@code detail} is a device's token or an argument's index, for the topics that have one. */
    static int ask(
            int topic,
            @Nullable NativePointerObject object,
            long detail,
            int name,
            long size,
            @Nullable Pointer value,
            long @Nullable [] sizeRet) {
        Object base = Host.base(value);
        return answered(
                Native.getInfo(
                        topic, Handles.of(object), detail, name, size, base, Host.offset(value), Host.extent(value)),
                value,
                base,
                sizeRet);
    }

    /** As {@link #ask}, for the topics that programs poll. One number comes back as the native method's result. */
    static int askOften(
            int topic,
            @Nullable NativePointerObject object,
            int name,
            long size,
            @Nullable Pointer value,
            long @Nullable [] sizeRet) {
        Object target = value == null || value.byteOffset() != 0 || sizeRet != null ? null : value.memory;
        int[] ints = size == Integer.BYTES && target instanceof int[] array && array.length > 0 ? array : null;
        long[] longs = size == Long.BYTES && target instanceof long[] array && array.length > 0 ? array : null;
        long result = ints == null && longs == null
                ? Word.NOT_A_NUMBER
                : Native.getNumber(topic, Handles.of(object), name, (int) size);
        if (result == Word.NOT_A_NUMBER) {
            return ask(topic, object, 0, name, size, value, sizeRet);
        }
        if (!Tokens.isMarked(result)) {
            return Failures.noted((int) result);
        }
        if (ints != null) {
            ints[0] = (int) Tokens.unmarked(result);
        } else if (longs != null) {
            longs[0] = Tokens.unmarked(result);
        }
        return CL.CL_SUCCESS;
    }

    static int askProgram(
            @Nullable cl_program program, int name, long size, @Nullable Pointer value, long @Nullable [] sizeRet) {
        NativePointerObject[] targets = value == null ? null : value.pointers();
        if (name != CL.CL_PROGRAM_BINARIES || targets == null) {
            return ask(QueryTopic.PROGRAM, program, 0, name, size, value, sizeRet);
        }
        long offset = Host.offset(value);
        int first = offset < 0 || offset % Long.BYTES != 0
                ? targets.length
                : (int) Math.min(offset / Long.BYTES, targets.length);
        Host.Many many = new Host.Many(targets, first, targets.length - first);
        return answered(
                Native.getProgramBinaries(Handles.of(program), size, many.bases, many.shapes), null, null, sizeRet);
    }

    /** Returns a query's status, after storing the answer's size and any handles in it. {@code base} is {@code value}'s. */
    static int answered(long result, @Nullable Pointer value, @Nullable Object base, long @Nullable [] sizeRet) {
        if (!Tokens.isMarked(result)) {
            return Failures.noted((int) result);
        }
        long size = Tokens.unmarked(result);
        if (sizeRet != null && sizeRet.length > 0) {
            sizeRet[0] = size;
        }
        NativePointerObject[] handles = value == null ? null : value.pointers();
        if (handles != null && base instanceof long[] words) {
            bind(handles, (int) (Host.offset(value) / Long.BYTES), (int) (size / Long.BYTES), words);
        }
        return CL.CL_SUCCESS;
    }

    private static void bind(NativePointerObject[] handles, int first, int count, long[] words) {
        for (int i = first; i < first + count; i++) {
            if (handles[i] == null && words[i] != 0) {
                handles[i] = Kind.blankOf(handles.getClass().getComponentType());
            }
            if (handles[i] != null) {
                handles[i].bind(words[i], words[handles.length + i]);
            }
        }
    }
}
