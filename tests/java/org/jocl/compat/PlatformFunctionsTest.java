package org.jocl.compat;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.Checks.ramp;
import static dev.ochre.testing.TestDevice.number;
import static dev.ochre.testing.TestDevice.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@SuppressWarnings("deprecation")
class PlatformFunctionsTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    @Test
    void platformsAndDevicesDescribeThemselves() {
        int[] count = new int[1];
        clGetDeviceIDs(device.platform(), CL_DEVICE_TYPE_ALL, 0, null, count);

        assertThat(count[0]).isPositive();
        assertThat(text((s, p, r) -> clGetPlatformInfo(device.platform(), CL_PLATFORM_VERSION, s, p, r)))
                .startsWith("OpenCL ");
        assertThat(device.number(CL_DEVICE_PLATFORM))
                .isEqualTo(device.platform().getNativePointer());
    }

    @Test
    void absentDeviceTypeIsAStatus() {
        device.skipOnDefect("NVIDIA", "it does not know CL_DEVICE_TYPE_CUSTOM");
        assertFails(
                CL_DEVICE_NOT_FOUND,
                () -> clGetDeviceIDs(device.platform(), CL_DEVICE_TYPE_CUSTOM, 0, null, new int[1]));
    }

    @Test
    void rootDeviceIgnoresRetainAndRelease() {
        clRetainDevice(device.id());
        clReleaseDevice(device.id());
        clReleaseDevice(device.id());

        assertThat(device.text(CL_DEVICE_NAME)).isNotEmpty();
    }

    @Test
    void subDevicesHaveAParentAndAReferenceCount() {
        device.assume(device.number(CL_DEVICE_PARTITION_MAX_SUB_DEVICES) > 1, "sub-devices");
        cl_device_partition_property equally = new cl_device_partition_property();
        equally.addProperty(CL_DEVICE_PARTITION_EQUALLY, 1);
        int[] count = new int[1];
        clCreateSubDevices(device.id(), equally, 0, null, count);
        cl_device_id[] parts = new cl_device_id[count[0]];

        clCreateSubDevices(device.id(), equally, parts.length, parts, null);

        assertThat(parts).doesNotHaveDuplicates().hasSizeGreaterThan(1).allSatisfy(part -> {
            cl_device_id parent = new cl_device_id();
            clGetDeviceInfo(device.own(part), CL_DEVICE_PARENT_DEVICE, Sizeof.cl_device_id, Pointer.to(parent), null);
            assertThat(parent).isEqualTo(device.id());
            clRetainDevice(part);
            clReleaseDevice(part);
            assertThat(number((s, p, r) -> clGetDeviceInfo(part, CL_DEVICE_MAX_COMPUTE_UNITS, s, p, r)))
                    .isOne();
        });
    }

    @Test
    void contextFromTypeHoldsTheDevice() {
        cl_context_properties properties = new cl_context_properties();
        properties.addProperty(CL_CONTEXT_PLATFORM, device.platform());
        cl_context context = device.own(clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, null, null, null));
        cl_device_id[] devices = new cl_device_id[16];

        clGetContextInfo(context, CL_CONTEXT_DEVICES, 16L * Sizeof.cl_device_id, Pointer.to(devices), null);

        assertThat(devices).contains(device.id());
        assertThat(clFinish(device.own(clCreateCommandQueue(context, devices[0], 0, null))))
                .isZero();
    }

    @Test
    void queueWithPropertiesHasThem() {
        device.assumeVersion(2, 0);
        cl_queue_properties properties = new cl_queue_properties();
        properties.addProperty(CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE);

        cl_command_queue queue =
                device.own(clCreateCommandQueueWithProperties(device.context(), device.id(), properties, null));

        assertThat(number((s, p, r) -> clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, s, p, r)))
                .isEqualTo(CL_QUEUE_PROFILING_ENABLE);
    }

    @Test
    void retainedQueueSurvivesARelease() {
        clRetainCommandQueue(device.queue());
        clReleaseCommandQueue(device.queue());

        assertThat(clFlush(device.queue())).isZero();
        assertThat(device.readBytes(device.buffer(ramp(4)), 4)).isEqualTo(ramp(4));
    }

    @Test
    void programsBuildAfterTheCompilerIsUnloaded() {
        assertThat(clUnloadCompiler()).isZero();
        assertThat(clUnloadPlatformCompiler(device.platform())).isZero();
        assertThat(device.kernel("kernel void k() {}", "k")).isNotNull();
    }
}
