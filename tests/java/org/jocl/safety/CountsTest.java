package org.jocl.safety;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.Checks.xyz;
import static dev.ochre.testing.TestDevice.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class CountsTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    @Test
    void countsBeyondTheirArraysAreRefused() {
        cl_context context = device.context();
        String[] source = {"kernel void k() {}"};
        cl_program program = device.program(source[0]);
        cl_kernel kernel = device.own(clCreateKernel(program, "k", null));
        cl_program header = device.own(clCreateProgramWithSource(context, 1, source, null, null));
        cl_mem buffer = device.buffer(8);
        long[] one = {1};
        long[] three = xyz(1, 1, 1);
        List<ThrowingCallable> calls = List.of(
                () -> clCreateProgramWithSource(context, 5, source, null, null),
                () -> clCreateProgramWithSource(context, 1, source, new long[] {20}, null),
                () -> clCreateProgramWithSource(context, 1, source, new long[0], null),
                () -> clCreateProgramWithBinary(context, 1, device.ids(), new long[] {9}, new byte[1][8], null, null),
                () -> clCreateProgramWithBinary(context, 1, device.ids(), one, new byte[0][], null, null),
                () -> clCompileProgram(header, 0, null, null, 1, new cl_program[] {program}, new String[0], null, null),
                () -> clEnqueueNDRangeKernel(device.queue(), kernel, 3, null, one, null, 0, null, null),
                () -> clEnqueueNDRangeKernel(device.queue(), kernel, 3, one, three, null, 0, null, null),
                () -> clEnqueueNDRangeKernel(device.queue(), kernel, 3, null, three, one, 0, null, null),
                () -> clEnqueueCopyBufferRect(
                        device.queue(), buffer, device.buffer(8), one, three, three, 0, 0, 0, 0, 0, null, null),
                () -> clGetPlatformIDs(1, new cl_platform_id[0], null),
                () -> clGetDeviceIDs(device.platform(), CL_DEVICE_TYPE_ALL, 1, new cl_device_id[0], null),
                () -> clCreateKernelsInProgram(program, 1, new cl_kernel[0], null),
                () -> clWaitForEvents(-1, new cl_event[0]));

        assertThat(calls)
                .allSatisfy(call -> assertThatThrownBy(call)
                        .isInstanceOfAny(CLException.class, ArrayIndexOutOfBoundsException.class));
    }

    @Test
    void emptyArrayForASingleResultIsIgnored() {
        cl_mem buffer = device.own(clCreateBuffer(device.context(), 0, 4, null, new int[0]));
        long[] size = new long[1];

        clGetMemObjectInfo(buffer, CL_MEM_SIZE, 8, Pointer.to(size), new long[0]);

        assertThat(size).containsExactly(4);
        assertFails(CL_INVALID_BUFFER_SIZE, () -> clCreateBuffer(device.context(), 0, 0, null, new int[0]));
    }

    @Test
    void failedQueryLeavesItsSizeResultAlone() {
        long[] size = {7};

        assertFails(CL_INVALID_VALUE, () -> clGetDeviceInfo(device.id(), 1, 0, null, size));
        assertThat(size[0]).isIn(0L, 7L);
    }

    @Test
    void propertyListContinuesPastAZeroValue() {
        device.assumeVersion(2, 0);
        cl_sampler_properties properties = new cl_sampler_properties();
        properties.addProperty(CL_SAMPLER_NORMALIZED_COORDS, false);
        properties.addProperty(CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR);

        cl_sampler sampler = device.own(clCreateSamplerWithProperties(device.context(), properties, null));

        assertThat(number((s, p, r) -> clGetSamplerInfo(sampler, CL_SAMPLER_FILTER_MODE, s, p, r)))
                .isEqualTo(CL_FILTER_LINEAR);
    }

    @Test
    void waitListMayBeLong() {
        cl_event[] events = Stream.generate(device::userEvent).limit(300).toArray(cl_event[]::new);
        Stream.of(events).forEach(event -> clSetUserEventStatus(event, CL_COMPLETE));

        assertThat(clEnqueueMarkerWithWaitList(device.queue(), events.length, events, null))
                .isZero();
        assertThat(clWaitForEvents(events.length, events)).isZero();
    }
}
