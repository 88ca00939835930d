package org.jocl;

import dev.ochre.internal.Native;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/** Passes the usual arguments and sizes as primitives, so that the JIT compiler can do away with their arrays. */
@NullMarked
final class KernelCalls {
    private KernelCalls() {}

    static int setArgument(long kernel, int index, long size, @Nullable Pointer value) {
        if (value != null && value.byteOffset() == 0) {
            NativePointerObject[] handles = value.pointers();
            if (handles != null) {
                if (size == Long.BYTES && handles.length > 0 && !(handles[0] instanceof Pointer)) {
                    return Native.setKernelArgHandle(kernel, index, Handles.of(handles[0]));
                }
            } else if (size == Integer.BYTES) {
                if (value.memory instanceof int[] ints && ints.length > 0) {
                    return Native.setKernelArgBits(kernel, index, Integer.BYTES, Integer.toUnsignedLong(ints[0]));
                }
                if (value.memory instanceof float[] floats && floats.length > 0) {
                    return Native.setKernelArgBits(
                            kernel, index, Float.BYTES, Integer.toUnsignedLong(Float.floatToRawIntBits(floats[0])));
                }
            } else if (size == Long.BYTES) {
                if (value.memory instanceof long[] longs && longs.length > 0) {
                    return Native.setKernelArgBits(kernel, index, Long.BYTES, longs[0]);
                }
                if (value.memory instanceof double[] doubles && doubles.length > 0) {
                    return Native.setKernelArgBits(kernel, index, Double.BYTES, Double.doubleToRawLongBits(doubles[0]));
                }
            }
        }
        return Native.setKernelArg(kernel, index, size, Host.base(value), Host.offset(value), Host.extent(value));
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
