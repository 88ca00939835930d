package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/** The {@code clGet…Info} functions. The topics are in the order of {@code src/api/info.rs}. */
@NullMarked
final class Query {
    static final int PLATFORM = 0;
    static final int DEVICE = 1;
    static final int CONTEXT = 2;
    static final int QUEUE = 3;
    static final int MEM = 4;
    static final int IMAGE = 5;
    static final int PIPE = 6;
    static final int GL_TEXTURE = 7;
    static final int SAMPLER = 8;
    static final int PROGRAM = 9;
    static final int BUILD = 10;
    static final int KERNEL = 11;
    static final int ARGUMENT = 12;
    static final int WORK_GROUP = 13;
    static final int EVENT = 14;
    static final int PROFILING = 15;
    static final int SEMAPHORE = 16;
    static final int COMMAND_BUFFER = 17;

    /** What {@code Native.getNumber} gives for an answer that must be asked for again, the usual way. */
    private static final long NOT_A_NUMBER = Long.MAX_VALUE;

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
                ? NOT_A_NUMBER
                : Native.getNumber(topic, Handles.of(object), name, (int) size);
        if (result == NOT_A_NUMBER) {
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
            return ask(PROGRAM, program, 0, name, size, value, sizeRet);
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
