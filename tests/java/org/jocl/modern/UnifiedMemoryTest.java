package org.jocl.modern;

import static dev.ochre.testing.Checks.*;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.*;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jocl.*;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

@Tag("modern")
class UnifiedMemoryTest {
    private static final int SIZE = 64;

    @RegisterExtension
    final TestDevice device = new TestDevice();

    private final List<Pointer> allocated = new ArrayList<>();
    private cl_context context;
    private cl_command_queue queue;

    enum Place {
        HOST(CL_MEM_TYPE_HOST_INTEL),
        SHARED(CL_MEM_TYPE_SHARED_INTEL),
        DEVICE(CL_MEM_TYPE_DEVICE_INTEL);

        final int type;

        Place(int type) {
            this.type = type;
        }
    }

    @BeforeEach
    void assumeExtension() {
        device.assumeExtension("cl_intel_unified_shared_memory");
        context = device.context();
        queue = device.queue();
    }

    @AfterEach
    void freeAll() {
        // A pointer that the test has freed is blank, and freeing NULL does nothing.
        allocated.forEach(memory -> clMemFreeINTEL(context, memory));
    }

    private Pointer allocate(Place place, long size, int alignment) {
        Pointer memory = switch (place) {
            case HOST -> clHostMemAllocINTEL(context, null, size, alignment, null);
            case SHARED ->
                clSharedMemAllocINTEL(context, device.id(), new cl_mem_properties_intel(), size, alignment, null);
            case DEVICE -> clDeviceMemAllocINTEL(context, device.id(), null, size, alignment, null);
        };
        allocated.add(memory);
        return memory;
    }

    private Pointer filled(Place place, int value) {
        Pointer memory = allocate(place, SIZE, 0);
        fill(memory, Pointer.to(new int[] {value}), 4, SIZE);
        clFinish(queue);
        return memory;
    }

    private int fill(Pointer target, Pointer pattern, long patternSize, long size) {
        return clEnqueueMemFillINTEL(queue, target, pattern, patternSize, size, 0, null, null);
    }

    private int copy(Pointer target, Pointer source, long size) {
        return clEnqueueMemcpyINTEL(queue, true, target, source, size, 0, null, null);
    }

    private int[] read(Pointer memory, int count) {
        int[] contents = new int[count];
        copy(Pointer.to(contents), memory, 4L * count);
        return contents;
    }

    private long info(Pointer memory, int name) {
        return TestDevice.number(
                (size, value, returned) -> clGetMemAllocInfoINTEL(context, memory, name, size, value, returned));
    }

    @ParameterizedTest
    @EnumSource
    void kernelWorksOnPartOfAnAllocation(Place place) {
        Pointer memory = filled(place, 7);
        copy(memory.withByteOffset(4), Pointer.to(new int[] {1, 2}), 8);
        cl_kernel kernel = Kernels.add(device);

        clSetKernelArgMemPointerINTEL(kernel, 0, memory.withByteOffset(8));
        Kernels.setAmount(kernel, 10);
        device.launch(kernel, 2);

        assertThat(read(memory, 5)).containsExactly(7, 1, 12, 17, 7);
    }

    @ParameterizedTest
    @EnumSource
    void allocationDescribesItself(Place place) {
        Pointer memory = allocate(place, SIZE, 64);
        Pointer inside = memory.withByteOffset(8);

        assertThat(memory.getNativePointer() % 64).isZero();
        assertThat(info(memory, CL_MEM_ALLOC_TYPE_INTEL)).isEqualTo(place.type);
        assertThat(info(inside, CL_MEM_ALLOC_SIZE_INTEL)).isEqualTo(SIZE);
        assertThat(info(inside, CL_MEM_ALLOC_BASE_PTR_INTEL)).isEqualTo(memory.getNativePointer());
    }

    @Test
    void queriesGiveUsableObjects() {
        Pointer memory = filled(Place.DEVICE, 3);
        Pointer base = new Pointer();
        cl_device_id owner = new cl_device_id();

        clGetMemAllocInfoINTEL(
                context, memory.withByteOffset(8), CL_MEM_ALLOC_BASE_PTR_INTEL, 8, Pointer.to(base), null);
        clGetMemAllocInfoINTEL(context, memory, CL_MEM_ALLOC_DEVICE_INTEL, 8, Pointer.to(owner), null);

        assertThat(read(base, SIZE / 4)).containsOnly(3);
        assertThat(owner).isEqualTo(device.id());
    }

    @Test
    void javaMemoryIsNoAllocation() {
        device.skipOnDefect("PoCL", "it fails for an address that it did not allocate");

        assertThat(info(Pointer.to(direct(8)), CL_MEM_ALLOC_TYPE_INTEL)).isEqualTo(CL_MEM_TYPE_UNKNOWN_INTEL);
        assertThat(info(Pointer.to(new int[2]), CL_MEM_ALLOC_TYPE_INTEL)).isEqualTo(CL_MEM_TYPE_UNKNOWN_INTEL);
    }

    @ParameterizedTest
    @EnumSource(names = {"HOST", "SHARED"})
    void hostSeesTheMemoryThroughAViewThatOutlivesIt(Place place) {
        Pointer memory = filled(place, 7);
        ByteBuffer view = memory.getByteBuffer(4, 8).order(ByteOrder.nativeOrder());

        view.putInt(0, 5);

        assertThat(read(memory, 3)).containsExactly(7, 5, 7);
        clMemFreeINTEL(context, memory);
        filled(place, 9);
        assertThat(view.getInt(4)).isEqualTo(7);
    }

    @Test
    void deviceMemoryHasNoViewAndIsNoHostPointer() {
        Pointer memory = filled(Place.DEVICE, 0);
        cl_mem buffer = device.buffer(SIZE);

        assertThat(memory.getByteBuffer(0, SIZE)).isNull();
        assertFails(CL_INVALID_VALUE, () -> clEnqueueReadBuffer(queue, buffer, true, 0, SIZE, memory, 0, null, null));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void freeingLeavesAPendingCommandItsMemory(boolean blockingForm) {
        Pointer memory = filled(Place.SHARED, 7);
        ByteBuffer target = direct(SIZE);
        cl_event gate = device.userEvent();
        clEnqueueMemcpyINTEL(queue, false, Pointer.to(target), memory, SIZE, 1, Kernels.list(gate), null);

        if (blockingForm) {
            CompletableFuture<Void> opening = CompletableFuture.runAsync(
                    () -> clSetUserEventStatus(gate, CL_COMPLETE),
                    CompletableFuture.delayedExecutor(100, MILLISECONDS));
            clMemBlockingFreeINTEL(context, memory);
            assertThat(target.getInt(SIZE - 4))
                    .as("the copy, once the call has returned")
                    .isEqualTo(7);
            opening.join();
        } else {
            clMemFreeINTEL(context, memory);
            clSetUserEventStatus(gate, CL_COMPLETE);
        }
        clFinish(queue);

        assertThat(target.getInt(SIZE - 4)).isEqualTo(7);
        assertThat(memory.getNativePointer()).isZero();
    }

    @Test
    void migrationLeavesTheContentsAlone() {
        Pointer memory = filled(Place.SHARED, 7);
        cl_event migrated = device.own(new cl_event());

        clEnqueueMigrateMemINTEL(queue, memory, SIZE, CL_MIGRATE_MEM_OBJECT_HOST, 0, null, migrated);
        clWaitForEvents(1, Kernels.list(migrated));

        assertThat(read(memory, SIZE / 4)).containsOnly(7);
    }

    @Test
    void adviceLeavesTheContentsAlone() {
        device.skipOnDefect("Intel", "it rejects advice 0, and the registry names no other");
        Pointer memory = filled(Place.SHARED, 7);

        clEnqueueMemAdviseINTEL(queue, memory, SIZE, 0, 0, null, null);

        assertThat(read(memory, SIZE / 4)).containsOnly(7);
    }

    @ParameterizedTest
    @EnumSource
    void rangesPastEitherEndAreRefused(Place place) {
        Pointer memory = filled(place, 7);
        Pointer large = Pointer.to(new byte[2 * SIZE]);

        List<ThrowingCallable> mistakes = List.of(
                () -> copy(memory, large, SIZE + 1),
                () -> copy(large, memory.withByteOffset(1), SIZE),
                () -> copy(memory.withByteOffset(-1), large, 1),
                () -> copy(memory, Pointer.to(new int[1]), 8),
                () -> copy(memory, large, -1),
                () -> copy(null, memory, 4),
                () -> fill(memory, large, 4, SIZE + 4),
                () -> fill(memory, Pointer.to(new byte[2]), 4, SIZE),
                () -> fill(memory, large, 3, 6),
                () -> fill(large, large, 4, 4),
                () -> clEnqueueMigrateMemINTEL(queue, memory, SIZE + 1, CL_MIGRATE_MEM_OBJECT_HOST, 0, null, null),
                () -> clEnqueueMemAdviseINTEL(queue, memory, SIZE + 1, 0, 0, null, null));

        mistakes.forEach(mistake -> assertFails(CL_INVALID_VALUE, mistake));
        assertFails(CL_MEM_COPY_OVERLAP, () -> copy(memory, memory.withByteOffset(4), 8));
        assertThat(read(memory, SIZE / 4)).containsOnly(7);
    }

    @ParameterizedTest
    @EnumSource
    void wrongAllocationsAreRefused(Place place) {
        assertFails(CL_INVALID_BUFFER_SIZE, () -> allocate(place, 0, 0));
        assertFails(CL_INVALID_BUFFER_SIZE, () -> allocate(place, -1, 0));
        assertFails(CL_INVALID_BUFFER_SIZE, () -> allocate(place, Long.MAX_VALUE, 0));
        assertFails(CL_INVALID_VALUE, () -> allocate(place, SIZE, 3));
    }

    @Test
    void freedMemoryIsRefusedEverywhere() {
        Pointer memory = filled(Place.SHARED, 7);
        Pointer stale = memory.withByteOffset(0);
        cl_kernel kernel = Kernels.add(device);
        clSetKernelArgMemPointerINTEL(kernel, 0, memory);
        Kernels.setAmount(kernel, 1);

        clMemFreeINTEL(context, memory);

        List<ThrowingCallable> uses = List.of(
                () -> read(stale, 1),
                () -> fill(stale, Pointer.to(new int[1]), 4, 4),
                () -> clSetKernelArgMemPointerINTEL(kernel, 0, stale),
                () -> device.launch(kernel, 1),
                () -> clMemFreeINTEL(context, stale),
                () -> clMemBlockingFreeINTEL(context, stale));
        uses.forEach(use ->
                assertThatThrownBy(use).isInstanceOf(CLException.class).hasMessageMatching(".*(freed|released).*"));
    }

    @Test
    void onlyTheStartOfAnAllocationOfThisContextCanBeFreed() {
        Pointer memory = filled(Place.HOST, 7);

        assertFails(CL_INVALID_VALUE, () -> clMemFreeINTEL(context, memory.withByteOffset(4)));
        assertFails(CL_INVALID_VALUE, () -> clMemFreeINTEL(context, Pointer.to(direct(4))));
        assertFails(CL_INVALID_VALUE, () -> clMemFreeINTEL(context, device.svm(4)));
        assertFails(CL_INVALID_VALUE, () -> clSVMFree(context, memory));
        assertFails(CL_INVALID_CONTEXT, () -> clMemFreeINTEL(device.newContext(), memory));
        assertThat(read(memory, 1)).containsExactly(7);
    }

    @Test
    void argumentMustBeAPointerWithAnAddress() {
        cl_kernel kernel = Kernels.add(device);
        Pointer memory = filled(Place.SHARED, 0);

        assertThatThrownBy(() -> clSetKernelArgMemPointerINTEL(kernel, 1, memory))
                .isInstanceOf(CLException.class)
                .hasMessageContaining("amount");
        assertFails(CL_INVALID_ARG_INDEX, () -> clSetKernelArgMemPointerINTEL(kernel, 2, memory));
        assertFails(CL_INVALID_ARG_VALUE, () -> clSetKernelArgMemPointerINTEL(kernel, 0, Pointer.to(new int[4])));
    }

    @Test
    void nonBlockingCopyNeedsMemoryThatStaysInPlace() {
        Pointer memory = filled(Place.SHARED, 7);

        assertFails(
                        CL_INVALID_VALUE,
                        () -> clEnqueueMemcpyINTEL(queue, false, Pointer.to(new int[1]), memory, 4, 0, null, null))
                .hasMessageContaining("use a direct buffer");
    }
}
