package org.jocl.modern;

import static dev.ochre.testing.Checks.*;
import static org.assertj.core.api.Assertions.*;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jocl.*;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

/** Semaphores, and the calls that share semaphores and memory with other APIs. */
@Tag("modern")
class SemaphoreTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    private final List<cl_semaphore_khr> created = new ArrayList<>();

    @BeforeEach
    void assumeExtension() {
        device.assumeExtension("cl_khr_semaphore");
    }

    @AfterEach
    void releaseAll() {
        setExceptionsEnabled(false);
        created.forEach(CL::clReleaseSemaphoreKHR);
    }

    private static cl_semaphore_properties_khr binary() {
        cl_semaphore_properties_khr properties = new cl_semaphore_properties_khr();
        properties.addProperty(CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR);
        return properties;
    }

    private cl_semaphore_khr create(cl_semaphore_properties_khr properties) {
        cl_semaphore_khr semaphore = clCreateSemaphoreWithPropertiesKHR(device.context(), properties, null);
        created.add(semaphore);
        return semaphore;
    }

    private static int signal(cl_command_queue queue, cl_semaphore_khr... semaphores) {
        return clEnqueueSignalSemaphoresKHR(queue, semaphores.length, semaphores, null, 0, null, null);
    }

    private static int await(cl_command_queue queue, cl_semaphore_khr... semaphores) {
        return clEnqueueWaitSemaphoresKHR(queue, semaphores.length, semaphores, null, 0, null, null);
    }

    private static long info(cl_semaphore_khr semaphore, int name) {
        return TestDevice.number(
                (size, value, returned) -> clGetSemaphoreInfoKHR(semaphore, name, size, value, returned));
    }

    /** Polls, so that a wait that never ends fails the test instead of hanging it. */
    private void finish(cl_command_queue queue) {
        cl_event marker = device.own(new cl_event());
        clEnqueueMarkerWithWaitList(queue, 0, null, marker);
        clFlush(queue);
        Await.until(
                "the queue is empty",
                () -> Kernels.eventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS) <= CL_COMPLETE);
    }

    /** One queue adds and signals; another waits and copies. The signal is enqueued first, which all drivers allow. */
    private void assertOrders(cl_semaphore_khr signalled, Supplier<cl_semaphore_khr> awaited) {
        cl_mem data = device.buffer(new int[] {1, 2});
        cl_mem copy = device.buffer(8);
        cl_command_queue consumer = device.newQueue(0);

        device.launch(Kernels.add(device, data, 10), 2);
        signal(device.queue(), signalled);
        clFlush(device.queue());
        await(consumer, awaited.get());
        clEnqueueCopyBuffer(consumer, data, copy, 0, 0, 8, 0, null, null);
        finish(consumer);

        assertThat(device.readInts(copy, 2)).containsExactly(11, 12);
    }

    @Test
    void semaphoreOrdersTwoQueuesAgainAndAgain() {
        cl_semaphore_khr semaphore = create(binary());

        assertOrders(semaphore, () -> semaphore);
        assertOrders(semaphore, () -> semaphore);
    }

    @Test
    void severalAreSignalledAtOnceAndEventsTellTheCommands() {
        cl_semaphore_khr[] both = {create(binary()), create(binary())};
        cl_event signalled = device.own(new cl_event());
        cl_event awaited = device.own(new cl_event());

        clEnqueueSignalSemaphoresKHR(device.queue(), 2, both, null, 0, null, signalled);
        clEnqueueWaitSemaphoresKHR(device.queue(), 2, both, null, 1, Kernels.list(signalled), awaited);
        finish(device.queue());

        assertThat(Kernels.eventInfo(awaited, CL_EVENT_COMMAND_EXECUTION_STATUS))
                .isEqualTo(CL_COMPLETE);
        assertThat(Kernels.eventInfo(signalled, CL_EVENT_COMMAND_TYPE)).isEqualTo(CL_COMMAND_SEMAPHORE_SIGNAL_KHR);
        assertThat(Kernels.eventInfo(awaited, CL_EVENT_COMMAND_TYPE)).isEqualTo(CL_COMMAND_SEMAPHORE_WAIT_KHR);
    }

    @Test
    void contextsAndSemaphoresAreMadeWhileOtherThreadsDeleteSemaphores() {
        AtomicBoolean isOver = new AtomicBoolean();
        Runnable churn = () -> {
            while (!isOver.get()) {
                clReleaseSemaphoreKHR(clCreateSemaphoreWithPropertiesKHR(device.context(), binary(), null));
            }
        };
        CompletableFuture<Void> churned = CompletableFuture.allOf(onNewThread(churn), onNewThread(churn));

        try {
            for (int round = 0; round < 5; round++) {
                assertThat(clReleaseContext(device.newContext())).isEqualTo(CL_SUCCESS);
            }
        } finally {
            isOver.set(true);
            churned.join();
        }
    }

    private static CompletableFuture<Void> onNewThread(Runnable work) {
        return CompletableFuture.runAsync(work, task -> new Thread(task).start());
    }

    @Test
    void semaphoreDescribesItself() {
        cl_semaphore_properties_khr properties = binary();
        properties.addProperty(CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR, device.ids());
        cl_semaphore_khr semaphore = create(properties);
        cl_context context = new cl_context();

        clGetSemaphoreInfoKHR(semaphore, CL_SEMAPHORE_CONTEXT_KHR, Sizeof.cl_context, Pointer.to(context), null);

        assertThat(context).isEqualTo(device.context());
        assertThat(info(semaphore, CL_SEMAPHORE_TYPE_KHR)).isEqualTo(CL_SEMAPHORE_TYPE_BINARY_KHR);
    }

    @Test
    void referencesAreCountedAndTheLastOneEndsIt() {
        cl_semaphore_khr semaphore = create(binary());
        clRetainSemaphoreKHR(semaphore);
        assertThat(info(semaphore, CL_SEMAPHORE_REFERENCE_COUNT_KHR)).isEqualTo(2);
        clReleaseSemaphoreKHR(semaphore);
        assertThat(info(semaphore, CL_SEMAPHORE_REFERENCE_COUNT_KHR)).isOne();

        clReleaseSemaphoreKHR(semaphore);

        List<ThrowingCallable> uses = List.of(
                () -> clReleaseSemaphoreKHR(semaphore),
                () -> clRetainSemaphoreKHR(semaphore),
                () -> info(semaphore, CL_SEMAPHORE_TYPE_KHR),
                () -> signal(device.queue(), semaphore),
                () -> await(device.queue(), semaphore));
        uses.forEach(use -> assertFails(CL_INVALID_SEMAPHORE_KHR, use));
    }

    @Test
    void wrongPropertiesAreRefused() {
        cl_semaphore_properties_khr forged = binary();
        forged.addProperty(CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR, new long[] {12345});

        assertFails(CL_INVALID_VALUE, () -> create(null));
        assertFails(CL_INVALID_VALUE, () -> create(new cl_semaphore_properties_khr()));
        assertFails(CL_INVALID_DEVICE, () -> create(forged));
    }

    @Test
    void wrongListsAreRefused() {
        cl_semaphore_khr[] one = {create(binary())};
        cl_command_queue queue = device.queue();
        @SuppressWarnings("deprecation")
        cl_command_queue foreign = device.own(clCreateCommandQueue(device.newContext(), device.id(), 0, null));

        assertFails(CL_INVALID_VALUE, () -> signal(queue));
        assertFails(CL_INVALID_VALUE, () -> clEnqueueSignalSemaphoresKHR(queue, 1, one, new long[0], 0, null, null))
                .hasMessageContaining("sema_payload_list");
        assertFails(CL_INVALID_CONTEXT, () -> signal(foreign, one));
        assertThatThrownBy(() -> clEnqueueWaitSemaphoresKHR(queue, 2, one, null, 0, null, null))
                .isInstanceOf(ArrayIndexOutOfBoundsException.class);
    }

    private void assumeHandleType(int type, int query, String ability) {
        device.assumeExtension("cl_khr_external_semaphore");
        TestDevice.Query types = (size, value, returned) -> clGetDeviceInfo(device.id(), query, size, value, returned);
        IntBuffer listed =
                ByteBuffer.wrap(types.bytes()).order(ByteOrder.nativeOrder()).asIntBuffer();
        device.assume(
                IntStream.range(0, listed.limit()).map(listed::get).anyMatch(own -> own == type),
                "the " + ability + " of semaphore handles of type 0x" + Integer.toHexString(type));
    }

    private cl_semaphore_khr exportable(int type) {
        assumeHandleType(type, CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR, "export");
        assumeHandleType(type, CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR, "import");
        cl_semaphore_properties_khr properties = binary();
        properties.addProperty(CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR, new long[] {type});
        return create(properties);
    }

    private int export(cl_semaphore_khr semaphore, int type) {
        int[] descriptor = {-2};
        long[] size = new long[1];
        clGetSemaphoreHandleForTypeKHR(semaphore, device.id(), type, Sizeof.cl_int, Pointer.to(descriptor), size);
        assertThat(size).containsExactly(Sizeof.cl_int);
        // -1 is how a sync file says that it is signalled already.
        assertThat(descriptor[0]).isGreaterThanOrEqualTo(-1);
        return descriptor[0];
    }

    private cl_semaphore_khr imported(int type, int descriptor) {
        cl_semaphore_properties_khr properties = binary();
        properties.addProperty(type, descriptor);
        return create(properties);
    }

    /** The export follows the signal, because a sync file stands for one signal that is already enqueued. */
    @ParameterizedTest
    @ValueSource(ints = {CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR, CL_SEMAPHORE_HANDLE_SYNC_FD_KHR})
    void exportedSemaphoreSignalsItsImport(int type) {
        cl_semaphore_khr original = exportable(type);

        assertOrders(original, () -> imported(type, export(original, type)));
    }

    @Test
    void syncFileIsImportedAgain() {
        int type = CL_SEMAPHORE_HANDLE_SYNC_FD_KHR;
        cl_semaphore_khr original = exportable(type);
        cl_semaphore_khr again = imported(type, -1);

        assertOrders(original, () -> {
            clReImportSemaphoreSyncFdKHR(again, null, export(original, type));
            return again;
        });
    }

    @Test
    void exportNeedsRoomForTheHandle() {
        device.assumeExtension("cl_khr_external_semaphore");
        cl_semaphore_khr semaphore = create(binary());
        Pointer small = Pointer.to(new short[1]);

        assertFails(
                        CL_INVALID_VALUE,
                        () -> clGetSemaphoreHandleForTypeKHR(
                                semaphore, device.id(), CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR, 4, small, null))
                .hasMessageContaining("handle_ptr has 2 bytes left");
    }

    /** Importing memory takes another API to export it. An empty list is the one valid call that needs none. */
    @Test
    void acquiringNoExternalMemorySucceeds() {
        device.assumeExtension("cl_khr_external_memory");
        device.skipOnDefect("NVIDIA", "it refuses an empty list of external memory objects");

        assertThat(clEnqueueAcquireExternalMemObjectsKHR(device.queue(), 0, null, 0, null, null))
                .isEqualTo(CL_SUCCESS);
        assertThat(clEnqueueReleaseExternalMemObjectsKHR(device.queue(), 0, null, 0, null, null))
                .isEqualTo(CL_SUCCESS);
    }

    @Test
    void releasedMemoryIsNotAcquired() {
        device.assumeExtension("cl_khr_external_memory");
        cl_mem[] stale = {device.buffer(4)};
        clReleaseMemObject(stale[0]);

        assertFails(
                CL_INVALID_MEM_OBJECT,
                () -> clEnqueueAcquireExternalMemObjectsKHR(device.queue(), 1, stale, 0, null, null));
        assertFails(
                CL_INVALID_MEM_OBJECT,
                () -> clEnqueueReleaseExternalMemObjectsKHR(device.queue(), 1, stale, 0, null, null));
    }
}
