package org.jocl.modern;

import static dev.ochre.testing.Checks.*;
import static org.assertj.core.api.Assertions.*;
import static org.jocl.CL.*;

import dev.ochre.testing.FakeDriver;
import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jocl.*;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

/** What a platform lacks is refused by name: its dispatch table has nothing to call there. */
@Tag("modern")
class MissingFeatureTest {
    /** The extensions whose function does the job of a core function on an older platform. */
    private static final Map<String, String> STAND_INS = Map.of(
            "clCreateProgramWithIL", "cl_khr_il_program",
            "clGetKernelSubGroupInfo", "cl_khr_subgroups",
            "clGetKernelSuggestedLocalWorkSize", "cl_khr_suggested_local_work_size");

    @RegisterExtension
    final TestDevice device = new TestDevice();

    /** A function, what it needs, and a call that is right in all else. */
    record Need(String function, String feature, ThrowingCallable call) {
        void assertRefused() {
            assertFails(CL_INVALID_OPERATION, call)
                    .hasMessageStartingWith("CL_INVALID_OPERATION in " + function + ": ")
                    .hasMessageContaining(feature);
        }
    }

    /** Functions that take a semaphore or a command buffer are out of reach once creating one is refused. */
    private static List<Need> extensionFunctions(TestDevice device) {
        cl_context context = device.context();
        cl_command_queue queue = device.queue();
        cl_device_id id = device.id();
        cl_mem[] buffers = {device.buffer(16)};
        cl_kernel kernel = Kernels.add(device, buffers[0], 1);
        Pointer host = Pointer.to(direct(16));
        Pointer word = Pointer.to(new long[] {1});
        long[] one = {1};
        cl_semaphore_properties_khr binary = new cl_semaphore_properties_khr();
        binary.addProperty(CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR);
        cl_semaphore_khr[] none = {new cl_semaphore_khr()};
        String usm = "cl_intel_unified_shared_memory";
        return List.of(
                new Need(
                        "clCreateProgramWithILKHR",
                        "cl_khr_il_program",
                        () -> clCreateProgramWithILKHR(context, new byte[20], 20, null)),
                new Need(
                        "clGetKernelSubGroupInfoKHR",
                        "cl_khr_subgroups",
                        () -> clGetKernelSubGroupInfoKHR(
                                kernel, id, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 8, word, 8, word, null)),
                new Need(
                        "clCreateCommandQueueWithPropertiesKHR",
                        "cl_khr_create_command_queue",
                        () -> clCreateCommandQueueWithPropertiesKHR(context, id, null, null)),
                new Need(
                        "clGetKernelSuggestedLocalWorkSizeKHR",
                        "cl_khr_suggested_local_work_size",
                        () -> clGetKernelSuggestedLocalWorkSizeKHR(queue, kernel, 1, null, one, one)),
                new Need("clTerminateContextKHR", "cl_khr_terminate_context", () -> clTerminateContextKHR(context)),
                new Need(
                        "clCreateEventFromGLsyncKHR",
                        "cl_khr_gl_event",
                        () -> clCreateEventFromGLsyncKHR(context, 1, null)),
                new Need(
                        "clCreateSemaphoreWithPropertiesKHR",
                        "cl_khr_semaphore",
                        () -> clCreateSemaphoreWithPropertiesKHR(context, binary, null)),
                new Need(
                        "clEnqueueSignalSemaphoresKHR",
                        "cl_khr_semaphore",
                        () -> clEnqueueSignalSemaphoresKHR(queue, 1, none, null, 0, null, null)),
                new Need(
                        "clEnqueueWaitSemaphoresKHR",
                        "cl_khr_semaphore",
                        () -> clEnqueueWaitSemaphoresKHR(queue, 1, none, null, 0, null, null)),
                new Need(
                        "clEnqueueAcquireExternalMemObjectsKHR",
                        "cl_khr_external_memory",
                        () -> clEnqueueAcquireExternalMemObjectsKHR(queue, 1, buffers, 0, null, null)),
                new Need(
                        "clEnqueueReleaseExternalMemObjectsKHR",
                        "cl_khr_external_memory",
                        () -> clEnqueueReleaseExternalMemObjectsKHR(queue, 1, buffers, 0, null, null)),
                new Need(
                        "clCreateCommandBufferKHR",
                        "cl_khr_command_buffer",
                        () -> clCreateCommandBufferKHR(1, new cl_command_queue[] {queue}, null, null)),
                new Need("clHostMemAllocINTEL", usm, () -> clHostMemAllocINTEL(context, null, 16, 0, null)),
                new Need("clSharedMemAllocINTEL", usm, () -> clSharedMemAllocINTEL(context, id, null, 16, 0, null)),
                new Need("clDeviceMemAllocINTEL", usm, () -> clDeviceMemAllocINTEL(context, id, null, 16, 0, null)),
                new Need("clMemFreeINTEL", usm, () -> clMemFreeINTEL(context, null)),
                new Need("clMemBlockingFreeINTEL", usm, () -> clMemBlockingFreeINTEL(context, null)),
                new Need(
                        "clGetMemAllocInfoINTEL",
                        usm,
                        () -> clGetMemAllocInfoINTEL(context, host, CL_MEM_ALLOC_SIZE_INTEL, 8, word, null)),
                new Need("clSetKernelArgMemPointerINTEL", usm, () -> clSetKernelArgMemPointerINTEL(kernel, 0, null)),
                new Need(
                        "clEnqueueMemFillINTEL",
                        usm,
                        () -> clEnqueueMemFillINTEL(queue, host, word, 8, 16, 0, null, null)),
                new Need(
                        "clEnqueueMemcpyINTEL",
                        usm,
                        () -> clEnqueueMemcpyINTEL(queue, true, host, word, 8, 0, null, null)),
                new Need(
                        "clEnqueueMigrateMemINTEL",
                        usm,
                        () -> clEnqueueMigrateMemINTEL(queue, host, 16, 0, 0, null, null)),
                new Need(
                        "clEnqueueMemAdviseINTEL",
                        usm,
                        () -> clEnqueueMemAdviseINTEL(queue, host, 16, 0, 0, null, null)));
    }

    @SuppressWarnings("deprecation")
    private static List<Need> coreFunctions(TestDevice device) {
        cl_context context = device.context();
        cl_command_queue queue = device.queue();
        cl_device_id id = device.id();
        cl_kernel kernel = Kernels.add(device, device.buffer(16), 1);
        cl_program program = device.own(clCreateProgramWithSource(context, 1, new String[] {" "}, null, null));
        Pointer word = Pointer.to(direct(8));
        long[] one = {1};
        cl_mem_properties properties = new cl_mem_properties();
        properties.addProperty(CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR, -1);
        List<Need> needs = List.of(
                new Need("clCloneKernel", "2.1", () -> clCloneKernel(kernel, null)),
                new Need("clCreateProgramWithIL", "2.1", () -> clCreateProgramWithIL(context, new byte[20], 20, null)),
                new Need(
                        "clEnqueueSVMMigrateMem",
                        "2.1",
                        () -> clEnqueueSVMMigrateMem(queue, 1, new Pointer[] {word}, null, 0, 0, null, null)),
                new Need("clGetDeviceAndHostTimer", "2.1", () -> clGetDeviceAndHostTimer(id, one, one)),
                new Need("clGetHostTimer", "2.1", () -> clGetHostTimer(id, one)),
                new Need(
                        "clGetKernelSubGroupInfo",
                        "2.1",
                        () -> clGetKernelSubGroupInfo(
                                kernel, id, CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, null, 8, word, null)),
                new Need(
                        "clSetDefaultDeviceCommandQueue",
                        "2.1",
                        () -> clSetDefaultDeviceCommandQueue(context, id, queue)),
                new Need(
                        "clSetProgramReleaseCallback",
                        "2.2",
                        () -> clSetProgramReleaseCallback(program, (released, data) -> {}, null)),
                new Need(
                        "clSetProgramSpecializationConstant",
                        "2.2",
                        () -> clSetProgramSpecializationConstant(program, 1, 4, word)),
                new Need(
                        "clCreateBufferWithProperties",
                        "3.0",
                        () -> clCreateBufferWithProperties(context, properties, 0, 16, null, null)),
                new Need(
                        "clCreateImageWithProperties",
                        "3.0",
                        () -> clCreateImageWithProperties(
                                context, properties, 0, TestDevice.rgba8(), TestDevice.image2d(2, 2), null, null)),
                new Need(
                        "clSetContextDestructorCallback",
                        "3.0",
                        () -> clSetContextDestructorCallback(context, (destroyed, data) -> {}, null)),
                new Need(
                        "clGetKernelSuggestedLocalWorkSize",
                        "3.1",
                        () -> clGetKernelSuggestedLocalWorkSize(queue, kernel, 1, null, one, one)));
        return needs.stream()
                .filter(need -> !device.hasExtension(STAND_INS.getOrDefault(need.function(), "none")))
                .toList();
    }

    @Test
    void functionsOfMissingExtensionsAreRefused() {
        List<Need> missing = extensionFunctions(device).stream()
                .filter(need -> !device.hasExtension(need.feature()))
                .toList();
        device.assume(!missing.isEmpty(), "a missing extension");

        missing.forEach(Need::assertRefused);
    }

    @Test
    void functionsNewerThanThePlatformAreRefused() {
        device.assume(!device.hasVersion(3, 1), "a version older than 3.1");

        coreFunctions(device).stream()
                .filter(need -> !device.hasVersion(
                        need.feature().charAt(0) - '0', need.feature().charAt(2) - '0'))
                .forEach(Need::assertRefused);
    }

    @Test
    void everyNewerFunctionIsRefusedOnOpenCl12() {
        assertThat(FakeDriver.fork(OnOpenCl12.class).run().succeeded().stdout()).containsPattern("^1[0-3] refused");
    }

    static final class OnOpenCl12 {
        public static void main(String[] arguments) {
            FakeDriver.connect();
            FakeDriver.pretend(CL_PLATFORM_VERSION, "OpenCL 1.2 \0".getBytes(StandardCharsets.UTF_8));
            try (TestDevice device = TestDevice.open()) {
                List<Need> needs = coreFunctions(device);
                needs.forEach(need ->
                        new Need(need.function(), "needs OpenCL " + need.feature(), need.call()).assertRefused());
                System.out.println(needs.size() + " refused");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"0, 9, 9, 0.9.9", "2, 0, 0, 2.0"})
    void unknownRevisionOfCommandBuffersIsRefused(String major, String minor, String patch, String revision) {
        device.assumeVersion(3, 0);

        assertThat(FakeDriver.fork(WithRevision.class)
                        .run(major, minor, patch)
                        .succeeded()
                        .stdout())
                .contains(
                        "CL_INVALID_OPERATION in clCreateCommandBufferKHR",
                        "revision " + revision + " of cl_khr_command_buffer");
    }

    static final class WithRevision {
        public static void main(String[] revision) {
            int packed = Integer.parseInt(revision[0]) << 22
                    | Integer.parseInt(revision[1]) << 12
                    | Integer.parseInt(revision[2]);
            ByteBuffer entry =
                    ByteBuffer.allocate(4 + CL_NAME_VERSION_MAX_NAME_SIZE).order(ByteOrder.nativeOrder());
            entry.putInt(packed).put("cl_khr_command_buffer".getBytes(StandardCharsets.UTF_8));
            FakeDriver.connect();
            FakeDriver.pretend(CL_DEVICE_EXTENSIONS_WITH_VERSION, entry.array());
            try (TestDevice device = TestDevice.open()) {
                setExceptionsEnabled(false);
                clCreateCommandBufferKHR(1, new cl_command_queue[] {device.queue()}, null, null);
                System.out.println(getLastFailure());
            }
        }
    }

    @Test
    void glEventNeedsAContextThatSharesWithGl() {
        device.assumeExtension("cl_khr_gl_event");

        assertFails(CL_INVALID_CONTEXT, () -> clCreateEventFromGLsyncKHR(device.context(), 1, null));
    }
}
