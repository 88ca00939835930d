package org.jocl.diagnosis;

import static org.jocl.CL.*;

import java.util.List;
import org.jocl.*;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

@SuppressWarnings("deprecation") // The old functions explain themselves too.
class DeviceMistakesTest extends Mistakes {
    @TestFactory
    List<DynamicTest> searches() {
        long absent = CL_DEVICE_TYPE_CUSTOM & ~device.number(CL_DEVICE_TYPE);
        int[] count = new int[1];
        return List.of(
                rejected(
                        "platform \"…\" has no CL_DEVICE_TYPE_CUSTOM; it has: \"…\" (CL_DEVICE_TYPE_…)",
                        () -> clGetDeviceIDs(device.platform(), absent, 0, null, count)),
                rejected(
                        "… platform… has no CL_DEVICE_TYPE_CUSTOM; it has: …",
                        () -> device.own(clCreateContextFromType(null, absent, null, null, null))),
                rejected("device_type is 0", () -> clGetDeviceIDs(device.platform(), 0, 0, null, count)),
                rejected(
                        "device_type has the bits 0x200000000000, which are not cl_device_type",
                        () -> clGetDeviceIDs(device.platform(), UNKNOWN_BIT, 0, null, count)),
                refused(
                        CL_INVALID_VALUE,
                        "platforms and the array for their number are both null",
                        () -> clGetPlatformIDs(0, null, null)),
                refused(
                        CL_INVALID_VALUE,
                        "platforms is given, but the number of entries is 0",
                        () -> clGetPlatformIDs(0, new cl_platform_id[1], null)),
                refused(
                        CL_INVALID_VALUE,
                        "the number of entries is negative (-1)",
                        () -> clGetPlatformIDs(-1, new cl_platform_id[1], null)));
    }

    @TestFactory
    List<DynamicTest> contexts() {
        long platform = device.platform().getNativePointer();
        return List.of(
                rejected(
                        "properties has the key 0x7777, which is not a known cl_context_properties",
                        () -> context(CL_CONTEXT_PLATFORM, platform, UNKNOWN_KEY, 1)),
                rejected(
                        "properties has CL_CONTEXT_INTEROP_USER_SYNC twice",
                        () -> context(CL_CONTEXT_INTEROP_USER_SYNC, 1, CL_CONTEXT_INTEROP_USER_SYNC, 1)),
                rejected(
                        "the driver does not accept the properties CL_CONTEXT_TERMINATE_KHR = 0x1 (from"
                                + " cl_khr_terminate_context)",
                        () -> context(CL_CONTEXT_TERMINATE_KHR, 1)),
                refused(
                        CL_INVALID_PROPERTY,
                        "properties has CL_CONTEXT_PLATFORM twice",
                        () -> context(CL_CONTEXT_PLATFORM, platform, CL_CONTEXT_PLATFORM, platform)),
                refused(
                        CL_INVALID_PLATFORM,
                        "CL_CONTEXT_PLATFORM is 0x2a, which is not a platform",
                        () -> context(CL_CONTEXT_PLATFORM, 42)),
                refused(
                        CL_INVALID_VALUE,
                        "the count of devices is 0",
                        () -> clCreateContext(null, 0, device.ids(), null, null, null)),
                refused(
                        CL_INVALID_CONTEXT,
                        "the context was not created from an OpenGL context",
                        () -> clCreateFromGLBuffer(device.context(), CL_MEM_READ_WRITE, 1, null)),
                refused(
                        CL_INVALID_GL_OBJECT,
                        "the memory object was not created from an OpenGL object",
                        () -> clGetGLObjectInfo(device.buffer(4), new int[1], new int[1])));
    }

    @TestFactory
    List<DynamicTest> partitions() {
        device.assume(device.number(CL_DEVICE_PARTITION_MAX_SUB_DEVICES) > 1, "sub-devices");
        long units = device.number(CL_DEVICE_MAX_COMPUTE_UNITS);
        return List.of(
                rejected(
                        "each part is to have 9999 compute units, but the device allows 1 to " + units,
                        () -> partition(CL_DEVICE_PARTITION_EQUALLY, 9999)),
                rejected(
                        "the counts are [9999], but the device has " + units + " compute units, for 1 to … sub-devices",
                        () -> partition(CL_DEVICE_PARTITION_BY_COUNTS, 9999)),
                rejected(
                        "the device has no partition 0x7777; it has: …CL_DEVICE_PARTITION_EQUALLY…",
                        () -> partition(UNKNOWN_KEY, 1)),
                refused(CL_INVALID_VALUE, "properties names no way to partition", () -> partition()),
                refused(
                        CL_INVALID_VALUE,
                        "the call makes " + units + " objects, but out_devices is given with room for 1",
                        () -> partition(CL_DEVICE_PARTITION_EQUALLY, 1)));
    }

    @TestFactory
    List<DynamicTest> affinityDomains() {
        device.assume(device.number(CL_DEVICE_PARTITION_AFFINITY_DOMAIN) != 0, "affinity domains");
        return List.of(rejected(
                "the affinity domain is 0x200000000000, but the device has CL_DEVICE_AFFINITY_DOMAIN_…",
                () -> partition(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, UNKNOWN_BIT)));
    }

    @TestFactory
    List<DynamicTest> deviceThatCannotBeDivided() {
        device.assume(device.number(CL_DEVICE_PARTITION_MAX_SUB_DEVICES) == 0, "the absence of sub-devices");
        return List.of(rejected("device \"…\" cannot be partitioned", () -> partition(CL_DEVICE_PARTITION_EQUALLY, 1)));
    }

    @TestFactory
    List<DynamicTest> queues() {
        cl_command_queue released = device.newQueue(0);
        clReleaseCommandQueue(released);
        return List.of(
                rejected(
                        "properties has the bits 0x200000000000, which are not cl_command_queue_properties",
                        () -> device.newQueue(UNKNOWN_BIT)),
                refused(
                        CL_INVALID_COMMAND_QUEUE,
                        "command_queue is a cl_command_queue that was released",
                        () -> clFinish(released)),
                refused(
                        CL_INVALID_COMMAND_QUEUE,
                        "command_queue is null or a blank cl_command_queue",
                        () -> clFinish(new cl_command_queue())),
                refused(
                        CL_INVALID_OPERATION,
                        "OpenCL 1.1 removed this function; give the properties when creating the queue",
                        () -> clSetCommandQueueProperty(device.queue(), 0, true, null)));
    }

    @TestFactory
    List<DynamicTest> queueProperties() {
        device.assumeVersion(2, 0);
        return List.of(
                rejected(
                        "properties has the key 0x7777, which is not a known cl_queue_properties",
                        () -> queue(UNKNOWN_KEY, 1)),
                rejected(
                        "properties has CL_QUEUE_PROPERTIES twice",
                        () -> queue(CL_QUEUE_PROPERTIES, 2, CL_QUEUE_PROPERTIES, 2)),
                rejected("CL_QUEUE_SIZE needs CL_QUEUE_ON_DEVICE", () -> queue(CL_QUEUE_SIZE, 1024)),
                rejected(
                        "CL_QUEUE_ON_DEVICE_DEFAULT needs CL_QUEUE_ON_DEVICE",
                        () -> queue(CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE_DEFAULT)),
                rejected(
                        "the driver does not accept the properties CL_QUEUE_PRIORITY_KHR = 0x63 (from"
                                + " cl_khr_priority_hints)",
                        () -> queue(CL_QUEUE_PRIORITY_KHR, 99)));
    }

    @TestFactory
    List<DynamicTest> deviceSideQueues() {
        device.assume(
                device.hasVersion(2, 0) && device.number(CL_DEVICE_MAX_ON_DEVICE_QUEUES) > 0, "device-side queues");
        long flags = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        return List.of(
                rejected(
                        "CL_QUEUE_ON_DEVICE needs CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE",
                        () -> queue(CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE)),
                rejected(
                        "CL_QUEUE_SIZE is 1099511627776, but the device allows at most …",
                        () -> queue(CL_QUEUE_PROPERTIES, flags, CL_QUEUE_SIZE, 1L << 40)));
    }

    @TestFactory
    List<DynamicTest> queries() {

        return List.of(
                rejected(
                        "param_value_size is 1, but the answer has 8 bytes",
                        () -> deviceInfo(CL_DEVICE_GLOBAL_MEM_SIZE, 1)),
                rejected(
                        "param_name 0x7777 is not a query that the driver knows for this object",
                        () -> deviceInfo(UNKNOWN_KEY, 8)),
                rejected(
                        "param_name is CL_PLATFORM_NAME, which is a cl_platform_info, not a cl_device_info",
                        () -> deviceInfo(CL_PLATFORM_NAME, 64)),
                rejected(
                        "the driver does not answer CL_DEVICE_GFXIP_MAJOR_AMD (from cl_amd_device_attribute_query) for"
                                + " this object",
                        () -> deviceInfo(CL_DEVICE_GFXIP_MAJOR_AMD, 8)));
    }

    @TestFactory
    List<DynamicTest> functionNewerThanThePlatform() {
        device.assume(!device.driver().contains("OpenCL 3.1"), "a version below OpenCL 3.1");
        device.assume(!device.hasExtension("cl_khr_suggested_local_work_size"), "the absence of a stand-in");
        cl_kernel kernel = device.kernel("kernel void k() {}", "k");
        return List.of(refused(
                CL_INVALID_OPERATION,
                "the function needs OpenCL 3.1, but platform \"…\" has OpenCL …",
                () -> clGetKernelSuggestedLocalWorkSize(device.queue(), kernel, 1, null, new long[] {8}, new long[1])));
    }

    @TestFactory
    List<DynamicTest> missingExtension() {
        device.assume(!device.hasExtension("cl_khr_terminate_context"), "the absence of cl_khr_terminate_context");
        return List.of(refused(
                CL_INVALID_OPERATION,
                "device \"…\" does not support cl_khr_terminate_context",
                () -> clTerminateContextKHR(device.context())));
    }

    private void context(long... words) {
        device.own(clCreateContext(
                with(new cl_context_properties(), cl_context_properties::addProperty, words),
                1,
                device.ids(),
                null,
                null,
                null));
    }

    private void partition(long... words) {
        clCreateSubDevices(
                device.id(),
                with(new cl_device_partition_property(), cl_device_partition_property::addProperty, words),
                1,
                new cl_device_id[1],
                null);
    }

    private void queue(long... words) {
        device.own(clCreateCommandQueueWithProperties(
                device.context(),
                device.id(),
                with(new cl_queue_properties(), cl_queue_properties::addProperty, words),
                null));
    }

    private void deviceInfo(int name, int size) {
        clGetDeviceInfo(device.id(), name, size, Pointer.to(new byte[size]), null);
    }
}
