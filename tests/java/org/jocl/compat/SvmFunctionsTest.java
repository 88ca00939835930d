package org.jocl.compat;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.ramp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.TestDevice;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SvmFunctionsTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    private byte[] contents(Pointer svm, int count) {
        byte[] contents = new byte[count];
        clEnqueueSVMMemcpy(device.queue(), true, Pointer.to(contents), svm, count, 0, null, null);
        return contents;
    }

    @Test
    void onlyTheAllocationReportsItsAddressAndFreeBlanksIt() {
        Pointer svm = device.svm(64);

        assertThat(svm.getNativePointer()).isNotZero();
        assertThat(svm.withByteOffset(4).getNativePointer()).isZero();
        clSVMFree(device.context(), svm);
        assertThat(svm).isEqualTo(new Pointer());
    }

    @Test
    void copiesAndFillsTakeArraysBuffersAndOffsets() {
        Pointer svm = device.svm(8);
        Pointer copy = device.svm(8);

        clEnqueueSVMMemcpy(device.queue(), true, svm, Pointer.to(ramp(8)), 8, 0, null, null);
        clEnqueueSVMMemcpy(
                device.queue(), false, svm.withByteOffset(1), Pointer.to(direct(new byte[] {9})), 1, 0, null, null);
        clEnqueueSVMMemFill(device.queue(), svm.withByteOffset(4), Pointer.to(new byte[] {7, 8}), 2, 2, 0, null, null);
        clEnqueueSVMMemcpy(device.queue(), false, copy, svm, 8, 0, null, null);

        assertThat(contents(copy, 8)).containsExactly(0, 9, 2, 3, 7, 8, 6, 7);
    }

    @Test
    void hostAndKernelShareTheMemory() {
        Pointer svm = device.svm(8);
        Pointer second = svm.withByteOffset(4);
        cl_kernel kernel = device.kernel("kernel void twice(global char *a) { a[0] *= 2; }", "twice");
        clEnqueueSVMMap(device.queue(), true, CL_MAP_WRITE, second, 4, 0, null, null);
        svm.getByteBuffer(4, 4).put((byte) 21);
        clEnqueueSVMUnmap(device.queue(), second, 0, null, null);

        clSetKernelArgSVMPointer(kernel, 0, second);
        clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, Sizeof.POINTER, Pointer.to(svm));
        device.launch(kernel, 1);

        assertThat(contents(second, 1)).containsExactly(42);
    }

    @Test
    void enqueuedFreeEndsTheAllocation() {
        Pointer svm = device.svm(8);
        Pointer alias = svm.withByteOffset(0);

        clEnqueueSVMFree(device.queue(), 1, new Pointer[] {svm}, null, null, 0, null, null);
        clFinish(device.queue());

        assertFails(CL_INVALID_VALUE, () -> contents(alias, 8));
    }

    @Test
    void freeCallbackGetsAddressesThatItCanFree() {
        Pointer svm = device.svm(8);
        long address = svm.getNativePointer();
        CompletableFuture<List<Object>> call = new CompletableFuture<>();

        clEnqueueSVMFree(
                device.queue(),
                1,
                new Pointer[] {svm},
                (queue, count, pointers, data) -> {
                    long given = pointers[0].getNativePointer();
                    clSVMFree(device.context(), pointers[0]);
                    call.complete(List.of(queue, count, given, data));
                },
                "data",
                0,
                null,
                null);
        clFinish(device.queue());

        Await.until("the callback runs", call::isDone);
        assertThat(call.join()).containsExactly(device.queue(), 1, address, "data");
        assertFails(CL_INVALID_VALUE, () -> contents(svm, 8));
    }

    @Test
    void allocationAbove2GibIsUsableThroughWindows() {
        long far = 1L << 31;
        device.assume(device.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE) > far + 4, "allocations above 2 GiB");
        Pointer svm = device.svm(far + 4);

        clEnqueueSVMMap(device.queue(), true, CL_MAP_WRITE, svm.withByteOffset(far), 4, 0, null, null);
        svm.getByteBuffer(far, 4).put(ramp(4));
        clEnqueueSVMUnmap(device.queue(), svm.withByteOffset(far), 0, null, null);

        assertThat(contents(svm.withByteOffset(far), 4)).isEqualTo(ramp(4));
        assertThatThrownBy(() -> svm.getByteBuffer(0, far)).isInstanceOf(IllegalArgumentException.class);
    }
}
