package org.jocl.modern;

import static dev.ochre.testing.Checks.*;
import static org.assertj.core.api.Assertions.*;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jocl.*;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("modern")
class InteropTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    private <T extends NativePointerObject> T wrap(Class<T> type, T handle) {
        T wrapped = device.own(Interop.wrap(type, handle.getNativePointer()));
        assertThat(wrapped).isEqualTo(handle);
        return wrapped;
    }

    @Test
    void wrappedHandlesHaveTheirOwnReferences() {
        cl_mem original = device.buffer(new int[] {1, 2});
        cl_kernel originalKernel = Kernels.add(device, original, 10);
        cl_mem data = wrap(cl_mem.class, original);
        cl_kernel kernel = wrap(cl_kernel.class, originalKernel);
        cl_command_queue queue = wrap(cl_command_queue.class, device.queue());

        clReleaseMemObject(original);
        clReleaseKernel(originalKernel);
        clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[] {2}, null, 0, null, null);

        assertThat(device.readInts(data, 2)).containsExactly(11, 12);
        clReleaseMemObject(data);
        assertFails(CL_INVALID_MEM_OBJECT, () -> clReleaseMemObject(data));
    }

    @Test
    void wrappingThrowsWhateverTheSwitchSays() {
        cl_mem buffer = device.buffer(4);
        setExceptionsEnabled(false);

        assertFails(CL_INVALID_MEM_OBJECT, () -> Interop.wrap(cl_mem.class, 0));
        assertFails(CL_INVALID_KERNEL, () -> Interop.wrap(cl_kernel.class, buffer.getNativePointer()));
        assertThatIllegalArgumentException().isThrownBy(() -> Interop.wrap(Pointer.class, 8));
        assertThatIllegalArgumentException().isThrownBy(() -> Interop.wrap(cl_mem_properties.class, 8));
    }

    /** Memory whose address is known: fine-grained SVM is ordinary memory to the host. */
    private Pointer hostMemory(int size) {
        device.assume(
                device.hasSvm() && (device.number(CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) != 0,
                "fine-grained SVM");
        return clSVMAlloc(device.context(), CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, size, 0);
    }

    @Test
    void addressIsReadAndWrittenWithinItsStatedSize() {
        Pointer owner = hostMemory(64);
        ByteBuffer view = owner.getByteBuffer(0, 64).put(0, new byte[64]);
        Pointer part = Interop.pointer(owner.getNativePointer() + 8, 16);
        cl_mem source = device.buffer(ramp(32));
        cl_mem target = device.buffer(16);
        cl_command_queue queue = device.queue();

        clEnqueueReadBuffer(queue, source, false, 1, 16, part, 0, null, null);
        clFinish(queue);
        clEnqueueWriteBuffer(queue, target, true, 0, 12, part.withByteOffset(4), 0, null, null);

        assertFails(CL_INVALID_VALUE, () -> clEnqueueReadBuffer(queue, source, true, 0, 17, part, 0, null, null))
                .hasMessageContaining("ptr has 16 bytes left");
        assertFails(
                CL_INVALID_VALUE,
                () -> clEnqueueReadBuffer(queue, source, true, 0, 1, part.withByteOffset(-1), 0, null, null));
        byte[] expected = new byte[64];
        System.arraycopy(ramp(32), 1, expected, 8, 16);
        assertThat(bytes(view)).isEqualTo(expected);
        assertThat(device.readBytes(target, 12)).isEqualTo(Arrays.copyOfRange(ramp(32), 5, 17));
        clSVMFree(device.context(), owner);
    }

    @Test
    void whatIsNoMemoryIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> Interop.pointer(0, 16));
        assertThatIllegalArgumentException().isThrownBy(() -> Interop.pointer(4096, -1));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Interop.pointer(new int[4]))
                .withMessageContaining("MemorySegment");
    }
}
