package org.jocl;

import dev.ochre.internal.Native;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/** Passes the usual kernel arguments as primitives, so that the JIT compiler can do away with their pointers. */
@NullMarked
final class KernelArguments {
    private KernelArguments() {}

    static int set(long kernel, int index, long size, @Nullable Pointer value) {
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
}
