package org.jocl;

import dev.ochre.internal.Native;
import java.util.Objects;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/** Passes the usual arguments and sizes as primitives, so that the JIT compiler can do away with their arrays. */
@NullMarked
final class KernelCalls {
    private KernelCalls() {}

    static int setArgument(long kernel, int index, long size, @Nullable Pointer value) {
        if (value != null && value.byteOffset() == 0) {
            NativePointerObject[] handles = value.pointers();
            if (handles == null) {
                if (Host.startsWithElement(value.extent, size)) {
                    return Native.setKernelArgBits(kernel, index, (int) size, firstBits(value.memory));
                }
            } else if (size == Long.BYTES && handles.length > 0 && !(handles[0] instanceof Pointer)) {
                return Native.setKernelArgHandle(kernel, index, Handles.of(handles[0]));
            }
        }
        return Native.setKernelArg(kernel, index, size, Host.base(value), Host.offset(value), Host.extent(value));
    }

    private static long firstBits(@Nullable Object array) {
        if (array instanceof int[] ints) {
            return Integer.toUnsignedLong(ints[0]);
        } else if (array instanceof float[] floats) {
            return Integer.toUnsignedLong(Float.floatToRawIntBits(floats[0]));
        } else if (array instanceof long[] longs) {
            return longs[0];
        } else if (array instanceof double[] doubles) {
            return Double.doubleToRawLongBits(doubles[0]);
        } else if (array instanceof short[] shorts) {
            return Short.toUnsignedLong(shorts[0]);
        }
        return array instanceof char[] chars
                ? chars[0]
                : Byte.toUnsignedLong(((byte[]) Objects.requireNonNull(array))[0]);
    }

    static long enqueue(
            long queue,
            long kernel,
            int workDim,
            long @Nullable [] offset,
            long @Nullable [] global,
            long @Nullable [] local,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent) {
        if (offset != null || global == null || global.length < workDim || (local != null && local.length < workDim)) {
            return Native.enqueueNdRangeKernel(
                    queue, kernel, workDim, offset, global, local, waitCount, waitList, wantsEvent);
        }
        return Native.enqueueRange(
                queue,
                kernel,
                workDim,
                at(global, 0),
                at(global, 1),
                at(global, 2),
                local != null,
                at(local, 0),
                at(local, 1),
                at(local, 2),
                waitCount,
                waitList,
                wantsEvent);
    }

    private static long at(long @Nullable [] sizes, int axis) {
        return sizes != null && axis < sizes.length ? sizes[axis] : 0;
    }
}
