package org.jocl.modern;

import static dev.ochre.testing.Checks.*;
import static org.assertj.core.api.Assertions.*;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.TestDevice;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jocl.*;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Timers, destructors, queues, memory with properties, migration, and functions' addresses. */
@Tag("modern")
class RuntimeFunctionsTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    private boolean hasTimers() {
        device.assumeVersion(2, 1);
        return TestDevice.number((size, value, returned) ->
                        clGetPlatformInfo(device.platform(), CL_PLATFORM_HOST_TIMER_RESOLUTION, size, value, returned))
                > 0;
    }

    @Test
    void timersAdvance() throws InterruptedException {
        device.assume(hasTimers(), "host timers");
        long[] deviceBefore = {0, -1};
        long[] hostBefore = {0, -1};
        long[] hostBetween = new long[1];
        long[] deviceAfter = new long[1];
        long[] hostAfter = new long[1];

        clGetDeviceAndHostTimer(device.id(), deviceBefore, hostBefore);
        Thread.sleep(5);
        clGetHostTimer(device.id(), hostBetween);
        Thread.sleep(5);
        clGetDeviceAndHostTimer(device.id(), deviceAfter, hostAfter);

        assertThat(hostBetween[0]).isStrictlyBetween(hostBefore[0], hostAfter[0]);
        assertThat(deviceAfter[0]).isGreaterThan(deviceBefore[0]);
        assertThat(List.of(deviceBefore[1], hostBefore[1])).containsOnly(-1L);
    }

    @Test
    void timersNeedRoomForTheirAnswers() {
        device.assume(hasTimers(), "host timers");

        assertFails(CL_INVALID_VALUE, () -> clGetHostTimer(device.id(), new long[0]));
        assertFails(CL_INVALID_VALUE, () -> clGetHostTimer(device.id(), null));
        assertFails(CL_INVALID_VALUE, () -> clGetDeviceAndHostTimer(device.id(), new long[0], new long[1]));
        assertFails(CL_INVALID_VALUE, () -> clGetDeviceAndHostTimer(device.id(), new long[1], null));
        assertFails(CL_INVALID_DEVICE, () -> clGetHostTimer(new cl_device_id(), new long[1]));
    }

    @Test
    void platformWithoutTimersSaysSo() {
        device.assume(!hasTimers(), "a platform without host timers");

        assertFails(CL_INVALID_OPERATION, () -> clGetHostTimer(device.id(), new long[1]))
                .hasMessageContaining("host timers");
    }

    @Test
    void contextDestructorsRunLastFirstOnceNothingHoldsTheContext() {
        device.assumeVersion(3, 0);
        cl_context context = device.newContext();
        cl_mem buffer = device.own(clCreateBuffer(context, CL_MEM_READ_WRITE, 4, null, null));
        List<Object> heard = new CopyOnWriteArrayList<>();
        ContextDestructorCallbackFunction listener = (destroyed, data) -> heard.addAll(List.of(destroyed, data));
        clSetContextDestructorCallback(context, listener, "first");
        clSetContextDestructorCallback(context, listener, "second");

        clReleaseContext(context);
        assertThat(heard).isEmpty();
        clReleaseMemObject(buffer);

        Await.until("both destructors have run", () -> heard.size() == 4);
        assertThat(heard).containsExactly(context, "second", context, "first");
    }

    @Test
    void destroyedContextCannotBeUsedInItsDestructor() {
        device.assumeVersion(3, 0);
        cl_context context = device.newContext();
        CompletableFuture<Throwable> outcome = new CompletableFuture<>();
        clSetContextDestructorCallback(
                context, (destroyed, data) -> outcome.complete(catchThrowable(() -> clRetainContext(destroyed))), null);

        clReleaseContext(context);

        Await.until("the destructor has run", outcome::isDone);
        assertThat(outcome.join()).hasMessageStartingWith("CL_INVALID_CONTEXT");
    }

    @Test
    void destructorNeedsAFunctionAndALiveContext() {
        device.assumeVersion(3, 0);
        cl_context context = device.newContext();

        assertFails(CL_INVALID_VALUE, () -> clSetContextDestructorCallback(context, null, null));
        clReleaseContext(context);
        assertFails(CL_INVALID_CONTEXT, () -> clSetContextDestructorCallback(context, (destroyed, data) -> {}, null));
    }

    /** OpenCL 3.0 lets a driver answer CL_INVALID_OPERATION, since its programs have no destructors to run. */
    @Test
    @SuppressWarnings("deprecation")
    void programReleaseCallbackRunsAtRelease() {
        device.assumeVersion(2, 2);
        cl_program program = device.program("kernel void nothing() {}");
        CompletableFuture<List<Object>> heard = new CompletableFuture<>();
        setExceptionsEnabled(false);

        int status = clSetProgramReleaseCallback(
                program, (released, data) -> heard.complete(List.of(released, data)), "data");

        device.assume(status != CL_INVALID_OPERATION, "program release callbacks");
        assertThat(status).isEqualTo(CL_SUCCESS);
        assertThat(heard).isNotDone();
        clReleaseProgram(program);
        Await.until("the callback has run", heard::isDone);
        assertThat(heard.join()).containsExactly(program, "data");
    }

    private static cl_queue_properties queueProperties(long bits) {
        cl_queue_properties properties = new cl_queue_properties();
        properties.addProperty(CL_QUEUE_PROPERTIES, bits);
        return properties;
    }

    private static long queueInfo(cl_command_queue queue, int name) {
        return TestDevice.number((size, value, returned) -> clGetCommandQueueInfo(queue, name, size, value, returned));
    }

    private cl_command_queue deviceQueue(long extraBits) {
        device.assume(
                device.hasVersion(3, 0)
                        && (device.number(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES) & CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT)
                                != 0,
                "replaceable device-side queues");
        long bits = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | extraBits;
        return device.own(
                clCreateCommandQueueWithProperties(device.context(), device.id(), queueProperties(bits), null));
    }

    @Test
    void defaultDeviceQueueIsReplaced() {
        cl_command_queue first = deviceQueue(CL_QUEUE_ON_DEVICE_DEFAULT);
        cl_command_queue second = deviceQueue(0);
        assertThat(queueInfo(device.queue(), CL_QUEUE_DEVICE_DEFAULT)).isEqualTo(first.getNativePointer());

        clSetDefaultDeviceCommandQueue(device.context(), device.id(), second);

        cl_command_queue found = new cl_command_queue();
        clGetCommandQueueInfo(
                device.queue(), CL_QUEUE_DEVICE_DEFAULT, Sizeof.cl_command_queue, Pointer.to(found), null);
        assertThat(found).isEqualTo(second);
    }

    @Test
    void onlyALiveDeviceQueueCanBeTheDefault() {
        cl_command_queue released = deviceQueue(0);
        clReleaseCommandQueue(released);

        for (cl_command_queue queue : List.of(released, device.queue())) {
            assertFails(
                    CL_INVALID_COMMAND_QUEUE,
                    () -> clSetDefaultDeviceCommandQueue(device.context(), device.id(), queue));
        }
    }

    @Test
    void extensionMakesAQueueWithProperties() {
        device.assumeExtension("cl_khr_create_command_queue");

        cl_command_queue queue = device.own(clCreateCommandQueueWithPropertiesKHR(
                device.context(), device.id(), queueProperties(CL_QUEUE_PROFILING_ENABLE), null));

        assertThat(queueInfo(queue, CL_QUEUE_PROPERTIES)).isEqualTo(CL_QUEUE_PROFILING_ENABLE);
    }

    @Test
    void terminatedContextRefusesWork() {
        device.assumeExtension("cl_khr_terminate_context");
        cl_context_properties properties = new cl_context_properties();
        properties.addProperty(CL_CONTEXT_TERMINATE_KHR, 1);
        cl_context context = device.own(clCreateContext(properties, 1, device.ids(), null, null, null));

        clTerminateContextKHR(context);

        assertFails(CL_CONTEXT_TERMINATED_KHR, () -> clCreateBuffer(context, CL_MEM_READ_WRITE, 4, null, null));
    }

    @Test
    void bufferWithPropertiesHoldsItsData() {
        device.assumeVersion(3, 0);
        for (cl_mem_properties none : Arrays.asList(null, new cl_mem_properties())) {
            cl_mem buffer = device.own(clCreateBufferWithProperties(
                    device.context(), none, CL_MEM_COPY_HOST_PTR, 64, Pointer.to(ramp(64)), null));

            assertThat(device.readBytes(buffer, 64)).isEqualTo(ramp(64));
        }
    }

    private cl_mem image(cl_mem_properties properties, byte[] pixels) {
        return device.own(clCreateImageWithProperties(
                device.context(),
                properties,
                CL_MEM_COPY_HOST_PTR,
                TestDevice.rgba8(),
                TestDevice.image2d(4, 4),
                Pointer.to(pixels),
                null));
    }

    @Test
    void imageWithPropertiesHoldsItsPixels() {
        device.assumeVersion(3, 0);
        device.assumeImages();
        byte[] read = new byte[64];

        clEnqueueReadImage(
                device.queue(),
                image(new cl_mem_properties(), ramp(64)),
                true,
                xyz(0, 0, 0),
                xyz(4, 4, 1),
                0,
                0,
                Pointer.to(read),
                0,
                null,
                null);

        assertThat(read).isEqualTo(ramp(64));
    }

    @Test
    void memoryWithPropertiesIsCheckedLikeAnyOther() {
        device.assumeVersion(3, 0);
        device.assumeImages();
        cl_context context = device.context();
        cl_mem_properties forged = new cl_mem_properties();
        forged.addProperty(CL_MEM_DEVICE_HANDLE_LIST_KHR, 12345);

        assertThatThrownBy(() -> clCreateBufferWithProperties(
                        context, null, CL_MEM_COPY_HOST_PTR, 64, Pointer.to(ramp(63)), null))
                .isInstanceOf(CLException.class)
                .hasMessageContaining("host_ptr has 63 bytes left");
        assertThatThrownBy(() -> image(null, ramp(63)))
                .isInstanceOf(CLException.class)
                .hasMessageContaining("host_ptr has 63 bytes left");
        assertFails(CL_INVALID_DEVICE, () -> clCreateBufferWithProperties(context, forged, 0, 64, null, null));
        assertFails(CL_INVALID_DEVICE, () -> image(forged, ramp(64)));
    }

    @Test
    void propertiesReachTheDriver() {
        device.assumeVersion(3, 0);
        device.skipOnDefect("Intel", "it ignores memory properties that it does not know");
        cl_mem_properties unknown = new cl_mem_properties();
        unknown.addProperty(0x7777, 1);

        assertFails(
                CL_INVALID_PROPERTY, () -> clCreateBufferWithProperties(device.context(), unknown, 0, 64, null, null));
    }

    private int migrate(int count, Pointer[] pointers, long[] sizes) {
        return clEnqueueSVMMigrateMem(device.queue(), count, pointers, sizes, 0, 0, null, null);
    }

    @Test
    void migrationKeepsSharedMemoryIntact() {
        device.assumeVersion(2, 1);
        Pointer memory = device.svm(64);
        clEnqueueSVMMemcpy(device.queue(), true, memory, Pointer.to(ramp(64)), 64, 0, null, null);
        cl_event migrated = device.own(new cl_event());
        byte[] read = new byte[64];

        migrate(2, new Pointer[] {memory, memory.withByteOffset(32)}, new long[] {32, 32});
        clEnqueueSVMMigrateMem(
                device.queue(), 1, new Pointer[] {memory}, null, CL_MIGRATE_MEM_OBJECT_HOST, 0, null, migrated);
        clEnqueueSVMMemcpy(device.queue(), true, Pointer.to(read), memory, 64, 1, Kernels.list(migrated), null);

        assertThat(read).isEqualTo(ramp(64));
    }

    @Test
    void migrationRefusesWrongRanges() {
        device.assumeVersion(2, 1);
        Pointer memory = device.svm(64);
        Pointer[] twice = {memory.withByteOffset(0), memory.withByteOffset(32)};

        assertFails(CL_INVALID_VALUE, () -> migrate(2, twice, new long[] {32, 33}));
        assertFails(CL_INVALID_VALUE, () -> migrate(2, twice, new long[] {32, -1}));
        assertFails(CL_INVALID_VALUE, () -> migrate(2, twice, new long[] {32})).hasMessageContaining("sizes");
        assertFails(CL_INVALID_VALUE, () -> migrate(0, twice, null));
        assertFails(CL_INVALID_VALUE, () -> migrate(1, null, null));
        assertFails(CL_INVALID_VALUE, () -> migrate(1, new Pointer[] {Pointer.to(new int[16])}, null));
        assertThatThrownBy(() -> migrate(3, twice, null)).isInstanceOf(ArrayIndexOutOfBoundsException.class);
        clSVMFree(device.context(), memory);
        assertFails(CL_INVALID_VALUE, () -> migrate(1, twice, null)).hasMessageContaining("freed");
    }

    @Test
    void platformGivesTheAddressesOfItsExtensionFunctions() {
        device.skipOnDefect("Oclgrind", "it gives no address for a platform's extension functions");
        assertThat(clGetExtensionFunctionAddressForPlatform(device.platform(), "clIcdGetPlatformIDsKHR"))
                .isNotZero();
        assertThat(clGetExtensionFunctionAddressForPlatform(device.platform(), "clNoSuchFunction"))
                .isZero();
        assertFails(CL_INVALID_VALUE, () -> clGetExtensionFunctionAddressForPlatform(device.platform(), null));
        assertFails(
                CL_INVALID_PLATFORM,
                () -> clGetExtensionFunctionAddressForPlatform(new cl_platform_id(), "clIcdGetPlatformIDsKHR"));
    }

    @Test
    @SuppressWarnings("deprecation")
    void loaderGivesTheAddressesOfItsOwnFunctions() {
        assertThat(clGetExtensionFunctionAddress("clNoSuchFunction")).isZero();
        assertFails(CL_INVALID_VALUE, () -> clGetExtensionFunctionAddress(null));
        assertThat(Stream.of("clGetICDLoaderInfoOCLICD", "clGetGLContextInfoKHR")
                        .map(CL::clGetExtensionFunctionAddress))
                .anyMatch(address -> address != 0);
    }
}
