package org.jocl.safety;

import static dev.ochre.testing.Checks.xyz;
import static dev.ochre.testing.TestDevice.image2d;
import static dev.ochre.testing.TestDevice.rgba8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;
import org.jocl.*;
import org.jocl.modern.SpirV;

/** Valid arguments for every function of {@code CL}. A function that is added there fails the tests until it is here. */
final class SampleCalls {
    private static final Object NULL = null;

    private final Scene scene;
    private final TestDevice device;
    private final cl_context context;
    private final cl_command_queue queue;

    private SampleCalls(Scene scene) {
        this.scene = scene;
        device = scene.device;
        context = device.context();
        queue = device.queue();
    }

    /** Throws {@link TestAbortedException} if the device cannot make the objects that the call needs. */
    static Call of(Method function, Scene scene) {
        Object[] arguments = new SampleCalls(scene).arguments(function);
        assertThat(arguments).as(function.getName()).hasSize(function.getParameterCount());
        return new Call(function, arguments);
    }

    private static Object[] list(Object... arguments) {
        return arguments;
    }

    private static Object[] join(Object[] first, Object... rest) {
        return Stream.concat(Stream.of(first), Stream.of(rest)).toArray();
    }

    private Object[] create(Object... arguments) {
        return join(arguments, (Object) new int[1]);
    }

    private Object[] query(Object... arguments) {
        return join(arguments, 4096L, Pointer.to(scene.guarded(4096)), new long[1]);
    }

    private Object[] enqueue(Object... arguments) {
        return join(join(list(queue), arguments), 1, events(), device.own(new cl_event()));
    }

    private cl_event[] events() {
        return new cl_event[] {scene.finishedEvent()};
    }

    private cl_mem[] buffers() {
        return new cl_mem[] {scene.buffer()};
    }

    private static long[] origin() {
        return xyz(0, 0, 0);
    }

    private static long[] square() {
        return xyz(4, 4, 1);
    }

    private cl_context_properties platformProperty() {
        cl_context_properties properties = new cl_context_properties();
        properties.addProperty(CL_CONTEXT_PLATFORM, device.platform());
        return properties;
    }

    private Object[] arguments(Method function) {
        long size = Scene.SIZE;
        long copy = CL_MEM_COPY_HOST_PTR;
        BuildProgramFunction built = (program, data) -> {};
        CreateContextFunction notified = (text, info, length, data) -> {};
        return switch (function.getName()) {
            case "clGetPlatformIDs" -> list(1, new cl_platform_id[1], new int[1]);
            case "clGetPlatformInfo" -> query(device.platform(), CL_PLATFORM_NAME);
            case "clGetDeviceIDs" -> list(device.platform(), CL_DEVICE_TYPE_ALL, 1, new cl_device_id[1], new int[1]);
            case "clGetDeviceInfo" -> query(device.id(), CL_DEVICE_NAME);
            case "clCreateSubDevices" -> {
                cl_device_partition_property whole = new cl_device_partition_property();
                whole.addProperty(CL_DEVICE_PARTITION_EQUALLY, device.number(CL_DEVICE_MAX_COMPUTE_UNITS));
                yield list(device.id(), whole, 1, new cl_device_id[] {device.own(new cl_device_id())}, new int[1]);
            }
            case "clRetainDevice", "clReleaseDevice" -> list(device.id());
            case "clUnloadCompiler" -> list();
            case "clUnloadPlatformCompiler" -> list(device.platform());
            case "clGetExtensionFunctionAddress" -> list("clIcdGetPlatformIDsKHR");
            case "clGetExtensionFunctionAddressForPlatform" -> list(device.platform(), "clIcdGetPlatformIDsKHR");

            case "clCreateContext" -> create(platformProperty(), 1, device.ids(), notified, "data");
            case "clCreateContextFromType" -> create(platformProperty(), CL_DEVICE_TYPE_ALL, notified, "data");
            case "clRetainContext", "clReleaseContext" -> list(device.newContext());
            case "clGetContextInfo" -> query(context, CL_CONTEXT_DEVICES);
            case "clSetPrintfCallback" -> list(context, (PrintfCallbackFunction) (c, length, line, data) -> {}, "data");

            case "clCreateCommandQueue" -> create(context, device.id(), 0L);
            case "clCreateCommandQueueWithProperties", "clCreateCommandQueueWithPropertiesKHR" ->
                create(context, device.id(), new cl_queue_properties());
            case "clRetainCommandQueue", "clReleaseCommandQueue" -> list(device.newQueue(0));
            case "clGetCommandQueueInfo" -> query(queue, CL_QUEUE_CONTEXT);
            case "clSetCommandQueueProperty" -> list(queue, CL_QUEUE_PROFILING_ENABLE, true, new long[1]);
            case "clFlush", "clFinish", "clEnqueueBarrier" -> list(queue);

            case "clCreateBuffer" -> create(context, copy, size, scene.host());
            case "clCreateSubBuffer" ->
                create(
                        scene.buffer(),
                        0L,
                        CL_BUFFER_CREATE_TYPE_REGION,
                        function.getParameterTypes()[3] == Pointer.class
                                ? Pointer.to(new long[] {0, 4})
                                : new cl_buffer_region(0, 4));
            case "clRetainMemObject", "clReleaseMemObject" -> list(scene.buffer());
            case "clGetMemObjectInfo" -> query(scene.buffer(), CL_MEM_SIZE);
            case "clSetMemObjectDestructorCallback" ->
                list(scene.buffer(), (MemObjectDestructorCallbackFunction) (memory, data) -> {}, "data");
            case "clEnqueueReadBuffer", "clEnqueueWriteBuffer" -> enqueue(scene.buffer(), true, 0L, size, scene.host());
            case "clEnqueueReadBufferRect", "clEnqueueWriteBufferRect" ->
                enqueue(scene.buffer(), true, origin(), origin(), xyz(4, 4, 4), 4L, 16L, 4L, 16L, scene.host());
            case "clEnqueueCopyBuffer" -> enqueue(scene.buffer(), scene.buffer(), 0L, 0L, size);
            case "clEnqueueCopyBufferRect" ->
                enqueue(scene.buffer(), scene.buffer(), origin(), origin(), xyz(4, 4, 4), 4L, 16L, 4L, 16L);
            case "clEnqueueFillBuffer" -> enqueue(scene.buffer(), scene.host(), 4L, 0L, size);
            case "clEnqueueMapBuffer" -> create(enqueue(scene.buffer(), true, CL_MAP_READ, 0L, size));
            case "clEnqueueUnmapMemObject" -> {
                cl_mem buffer = scene.buffer();
                yield enqueue(
                        buffer, clEnqueueMapBuffer(queue, buffer, true, CL_MAP_WRITE, 0, size, 0, null, null, null));
            }
            case "clEnqueueMigrateMemObjects" -> enqueue(1, buffers(), 0L);
            case "clCreatePipe" -> create(context, 0L, 4, 4, NULL);
            case "clGetPipeInfo" -> query(scene.pipe(), CL_PIPE_PACKET_SIZE);

            case "clCreateImage" -> create(context, copy, rgba8(), image2d(4, 4), scene.host());
            case "clCreateImage2D" -> create(context, copy, new cl_image_format[] {rgba8()}, 4L, 4L, 16L, scene.host());
            case "clCreateImage3D" ->
                create(context, copy, new cl_image_format[] {rgba8()}, 4L, 2L, 2L, 16L, 32L, scene.host());
            case "clGetSupportedImageFormats" ->
                list(context, CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, 1, new cl_image_format[1], new int[1]);
            case "clGetImageInfo" -> query(scene.image(), CL_IMAGE_FORMAT);
            case "clEnqueueReadImage", "clEnqueueWriteImage" ->
                enqueue(scene.image(), true, origin(), square(), 16L, 0L, scene.host());
            case "clEnqueueCopyImage" -> enqueue(scene.image(), scene.image(), origin(), origin(), square());
            case "clEnqueueCopyImageToBuffer" -> enqueue(scene.image(), scene.buffer(), origin(), square(), 0L);
            case "clEnqueueCopyBufferToImage" -> enqueue(scene.buffer(), scene.image(), 0L, origin(), square());
            case "clEnqueueFillImage" -> enqueue(scene.image(), scene.host(), origin(), square());
            case "clEnqueueMapImage" ->
                create(enqueue(scene.image(), true, CL_MAP_READ, origin(), square(), new long[1], new long[1]));
            case "clCreateSampler" -> create(context, false, CL_ADDRESS_NONE, CL_FILTER_NEAREST);
            case "clCreateSamplerWithProperties" -> {
                cl_sampler_properties properties = new cl_sampler_properties();
                properties.addProperty(CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR);
                yield create(context, properties);
            }
            case "clRetainSampler", "clReleaseSampler" -> list(scene.sampler());
            case "clGetSamplerInfo" -> query(scene.sampler(), CL_SAMPLER_CONTEXT);

            case "clSVMAlloc" -> list(context, CL_MEM_READ_WRITE, size, 0);
            case "clSVMFree" -> list(context, scene.svm());
            case "clEnqueueSVMFree" -> enqueue(1, new Pointer[] {scene.svm()}, NULL, NULL);
            case "clEnqueueSVMMemcpy" -> enqueue(true, scene.host(), scene.svm(), size);
            case "clEnqueueSVMMemFill" -> enqueue(scene.svm(), scene.host(), 4L, size);
            case "clEnqueueSVMMap" -> enqueue(true, CL_MAP_READ, scene.svm(), size);
            case "clEnqueueSVMUnmap" -> enqueue(scene.mappedSvm());

            case "clCreateProgramWithSource" ->
                create(context, 1, new String[] {Scene.SOURCE}, new long[] {Scene.SOURCE.length()});
            case "clCreateProgramWithBinary" ->
                create(
                        context,
                        1,
                        device.ids(),
                        new long[] {scene.binary().length},
                        new byte[][] {scene.binary()},
                        new int[1]);
            case "clCreateProgramWithBuiltInKernels" ->
                create(
                        context,
                        1,
                        device.ids(),
                        device.text(CL_DEVICE_BUILT_IN_KERNELS).split(";", 2)[0]);
            case "clRetainProgram", "clReleaseProgram" -> list(scene.source());
            case "clBuildProgram" -> list(scene.source(), 1, device.ids(), "-w", built, "data");
            case "clCompileProgram" ->
                list(
                        scene.source(),
                        1,
                        device.ids(),
                        "-w",
                        1,
                        new cl_program[] {scene.source()},
                        new String[] {"unused.h"},
                        built,
                        "data");
            case "clLinkProgram" ->
                create(context, 1, device.ids(), "", 1, new cl_program[] {scene.compiled()}, built, "data");
            case "clGetProgramInfo" -> query(scene.program(), CL_PROGRAM_KERNEL_NAMES);
            case "clGetProgramBuildInfo" -> query(scene.program(), device.id(), CL_PROGRAM_BUILD_OPTIONS);

            case "clCreateKernel" -> create(scene.program(), "sample");
            case "clCreateKernelsInProgram" ->
                list(scene.program(), 1, new cl_kernel[] {device.own(new cl_kernel())}, new int[1]);
            case "clRetainKernel", "clReleaseKernel" -> list(scene.kernel());
            case "clSetKernelArg" -> list(scene.kernel(), 0, (long) Sizeof.cl_mem, Pointer.to(scene.buffer()));
            case "clSetKernelArgSVMPointer" -> list(scene.kernel(), 0, scene.svm());
            case "clSetKernelExecInfo" ->
                list(scene.kernel(), CL_KERNEL_EXEC_INFO_SVM_PTRS, (long) Sizeof.POINTER, Pointer.to(scene.svm()));
            case "clGetKernelInfo" -> query(scene.kernel(), CL_KERNEL_FUNCTION_NAME);
            case "clGetKernelArgInfo" -> query(scene.kernel(), 0, CL_KERNEL_ARG_NAME);
            case "clGetKernelWorkGroupInfo" -> query(scene.kernel(), device.id(), CL_KERNEL_WORK_GROUP_SIZE);
            case "clEnqueueNDRangeKernel" -> enqueue(scene.kernel(), 1, new long[] {0}, new long[] {4}, new long[] {1});
            case "clEnqueueTask" -> enqueue(scene.kernel());
            case "clEnqueueNativeKernel" ->
                enqueue((EnqueueNativeKernelFunction) data -> {}, "data", 8L, 1, buffers(), NULL);

            case "clCreateUserEvent" -> create(context);
            case "clSetUserEventStatus" -> list(device.userEvent(), CL_COMPLETE);
            case "clRetainEvent", "clReleaseEvent" -> list(scene.finishedEvent());
            case "clWaitForEvents" -> list(1, events());
            case "clGetEventInfo" -> query(scene.finishedEvent(), CL_EVENT_COMMAND_QUEUE);
            case "clGetEventProfilingInfo" -> query(scene.finishedEvent(), CL_PROFILING_COMMAND_END);
            case "clSetEventCallback" ->
                list(scene.finishedEvent(), CL_COMPLETE, (EventCallbackFunction) (event, status, data) -> {}, "data");
            case "clEnqueueMarker" -> list(queue, device.own(new cl_event()));
            case "clEnqueueWaitForEvents" -> list(queue, 1, events());
            case "clEnqueueMarkerWithWaitList", "clEnqueueBarrierWithWaitList" -> enqueue();

            case "clCreateFromGLBuffer", "clCreateFromGLRenderbuffer" -> create(context, CL_MEM_READ_WRITE, 1);
            case "clCreateFromGLTexture", "clCreateFromGLTexture2D", "clCreateFromGLTexture3D" ->
                create(context, CL_MEM_READ_WRITE, 0x0DE1, 0, 1);
            case "clEnqueueAcquireGLObjects", "clEnqueueReleaseGLObjects" -> enqueue(1, buffers());
            case "clGetGLObjectInfo" -> list(scene.buffer(), new int[1], new int[1]);
            case "clGetGLTextureInfo" -> query(scene.image(), CL_GL_TEXTURE_TARGET);
            case "clGetGLContextInfoAPPLE" -> query(context, 0L, 0);

            default -> newerArguments(function.getName());
        };
    }

    private Object[] recording(Object... arguments) {
        cl_command_buffer_khr commands = scene.commandBuffer();
        int[] earlier = new int[1];
        clCommandFillBufferKHR(commands, null, null, scene.buffer(), scene.host(), 4, 0, 4, 0, null, earlier, null);
        return join(join(list(commands, NULL, NULL), arguments), 1, earlier, new int[1], NULL);
    }

    /** For the functions that JOCL lacks. */
    private Object[] newerArguments(String function) {
        long size = Scene.SIZE;
        long copy = CL_MEM_COPY_HOST_PTR;
        return switch (function) {
            case "clGetHostTimer" -> list(device.id(), new long[1]);
            case "clGetDeviceAndHostTimer" -> list(device.id(), new long[1], new long[1]);
            case "clSetContextDestructorCallback" ->
                list(device.newContext(), (ContextDestructorCallbackFunction) (gone, data) -> {}, "data");
            case "clTerminateContextKHR" -> list(device.newContext());
            case "clSetDefaultDeviceCommandQueue" -> list(context, device.id(), queue);
            case "clCreateBufferWithProperties" -> create(context, new cl_mem_properties(), copy, size, scene.host());
            case "clCreateImageWithProperties" ->
                create(context, new cl_mem_properties(), copy, rgba8(), image2d(4, 4), scene.host());
            case "clEnqueueSVMMigrateMem" -> enqueue(1, new Pointer[] {scene.svm()}, new long[] {size}, 0L);
            case "clCreateProgramWithSourceBytes" -> create(context, Scene.SOURCE.getBytes(StandardCharsets.UTF_8));
            case "clCreateProgramWithIL", "clCreateProgramWithILKHR" ->
                create(context, scene.il(), (long) scene.il().length);
            case "clSetProgramSpecializationConstant" ->
                list(
                        device.own(clCreateProgramWithIL(context, scene.il(), scene.il().length, null)),
                        SpirV.FACTOR_ID,
                        4L,
                        scene.host());
            case "clSetProgramReleaseCallback" ->
                list(scene.source(), (ProgramReleaseCallbackFunction) (gone, data) -> {}, "data");
            case "clCloneKernel" -> create(scene.kernel());
            case "clGetKernelSubGroupInfo", "clGetKernelSubGroupInfoKHR" ->
                query(scene.kernel(), device.id(), CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 8L, Pointer.to(new long[] {
                    4
                }));
            case "clGetKernelSuggestedLocalWorkSize", "clGetKernelSuggestedLocalWorkSizeKHR" ->
                list(queue, scene.kernel(), 1, new long[] {0}, new long[] {4}, new long[1]);

            case "clHostMemAllocINTEL" -> create(context, NULL, size, 0);
            case "clSharedMemAllocINTEL", "clDeviceMemAllocINTEL" -> create(context, device.id(), NULL, size, 0);
            case "clMemFreeINTEL", "clMemBlockingFreeINTEL" -> list(context, scene.usm());
            case "clGetMemAllocInfoINTEL" -> query(context, scene.usm(), CL_MEM_ALLOC_SIZE_INTEL);
            case "clSetKernelArgMemPointerINTEL" -> list(scene.kernel(), 0, scene.usm());
            case "clEnqueueMemFillINTEL" -> enqueue(scene.usm(), scene.host(), 4L, size);
            case "clEnqueueMemcpyINTEL" -> enqueue(true, scene.host(), scene.usm(), size);
            case "clEnqueueMigrateMemINTEL" -> enqueue(scene.usm(), size, CL_MIGRATE_MEM_OBJECT_HOST);
            case "clEnqueueMemAdviseINTEL" -> enqueue(scene.usm(), size, 0);

            case "clCreateCommandBufferKHR" -> create(1, new cl_command_queue[] {queue}, NULL);
            case "clRetainCommandBufferKHR", "clReleaseCommandBufferKHR", "clFinalizeCommandBufferKHR" ->
                list(scene.commandBuffer());
            case "clGetCommandBufferInfoKHR" -> query(scene.commandBuffer(), CL_COMMAND_BUFFER_NUM_QUEUES_KHR);
            case "clEnqueueCommandBufferKHR" -> {
                cl_command_buffer_khr commands = scene.commandBuffer();
                clCommandFillBufferKHR(
                        commands, null, null, scene.buffer(), scene.host(), 4, 0, 4, 0, null, null, null);
                clFinalizeCommandBufferKHR(commands);
                yield list(1, new cl_command_queue[] {queue}, commands, 1, events(), device.own(new cl_event()));
            }
            case "clCommandBarrierWithWaitListKHR" -> recording();
            case "clCommandCopyBufferKHR" -> recording(scene.buffer(), scene.buffer(), 0L, 0L, size);
            case "clCommandCopyBufferRectKHR" ->
                recording(scene.buffer(), scene.buffer(), origin(), origin(), square(), 4L, 16L, 4L, 16L);
            case "clCommandCopyImageKHR" -> recording(scene.image(), scene.image(), origin(), origin(), square());
            case "clCommandCopyImageToBufferKHR" -> recording(scene.image(), scene.buffer(), origin(), square(), 0L);
            case "clCommandCopyBufferToImageKHR" -> recording(scene.buffer(), scene.image(), 0L, origin(), square());
            case "clCommandFillBufferKHR" -> recording(scene.buffer(), scene.host(), 4L, 0L, size);
            case "clCommandFillImageKHR" -> recording(scene.image(), scene.host(), origin(), square());
            case "clCommandNDRangeKernelKHR" ->
                recording(scene.kernel(), 1, new long[] {0}, new long[] {4}, new long[] {1});
            case "clCommandSVMMemcpyKHR" -> recording(scene.svm(), scene.svm(), size);
            case "clCommandSVMMemFillKHR" -> recording(scene.svm(), scene.host(), 4L, size);

            case "clCreateEventFromGLsyncKHR" -> create(context, 1L);
            case "clEnqueueAcquireExternalMemObjectsKHR", "clEnqueueReleaseExternalMemObjectsKHR" ->
                enqueue(1, buffers());
            case "clCreateSemaphoreWithPropertiesKHR" -> create(context, Scene.binarySemaphore());
            case "clRetainSemaphoreKHR", "clReleaseSemaphoreKHR" -> list(scene.semaphore());
            case "clGetSemaphoreInfoKHR" -> query(scene.semaphore(), CL_SEMAPHORE_TYPE_KHR);
            case "clGetSemaphoreHandleForTypeKHR" ->
                query(scene.semaphore(), device.id(), CL_SEMAPHORE_HANDLE_SYNC_FD_KHR);
            case "clReImportSemaphoreSyncFdKHR" -> list(scene.semaphore(), NULL, -1);
            case "clEnqueueSignalSemaphoresKHR" -> enqueue(1, new cl_semaphore_khr[] {scene.semaphore()}, NULL);
            case "clEnqueueWaitSemaphoresKHR" -> {
                cl_semaphore_khr[] signalled = {scene.semaphore()};
                clEnqueueSignalSemaphoresKHR(queue, 1, signalled, null, 0, null, null);
                yield enqueue(1, signalled, NULL);
            }
            default -> throw new AssertionError("SampleCalls has no arguments for " + function);
        };
    }
}
