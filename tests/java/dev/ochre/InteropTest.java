package dev.ochre;

import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.CL_COMPLETE;
import static org.jocl.CL.CL_INVALID_MEM_OBJECT;
import static org.jocl.CL.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
import static org.jocl.CL.CL_SUCCESS;
import static org.jocl.CL.clEnqueueNDRangeKernel;
import static org.jocl.CL.clReleaseMemObject;
import static org.jocl.CL.clSetKernelArg;
import static org.jocl.CL.clSetUserEventStatus;

import dev.ochre.error.InvalidMemObjectException;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_device_id;
import org.jocl.cl_device_partition_property;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;
import org.junit.jupiter.api.Test;

class InteropTest extends WithContext {
    @Test
    void argumentsSetInEitherLayerAreSeenByBoth() {
        Kernel set = context.build(SET).kernel("set");
        DeviceBuffer<int[]> out = context.buffer(INT, 1);
        set.over(1).run(out, 1);

        clSetKernelArg(set.handle(), 1, Sizeof.cl_int, Pointer.to(new int[] {2}));
        set.over(1).run(out, Kernel.KEEP);
        assertThat(out.read()).containsExactly(2);

        // To this layer alone, the 1 would look unchanged.
        set.over(1).run(out, 1);
        assertThat(out.read()).containsExactly(1);

        out.write(new int[1]);
        clEnqueueNDRangeKernel(context.queue().handle(), set.handle(), 1, null, new long[] {1}, null, 0, null, null);
        assertThat(out.read()).containsExactly(1);
    }

    @Test
    void wrappersShareObjectsAndLeaveTheCallersReferences() {
        cl_mem memory = device.buffer(new int[] {1, 2});
        cl_program program = device.program(SET);
        cl_kernel kernel = device.kernel(SET, "set");
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(memory));
        clSetKernelArg(kernel, 1, Sizeof.cl_int, Pointer.to(new int[] {5}));

        try (Context wrapped = Context.wrap(device.queue())) {
            assertThat(wrapped.handle()).isEqualTo(device.context());
            assertThat(wrapped.queue().handle()).isEqualTo(device.queue());
            Kernel.wrap(wrapped, kernel).over(2).run();
            Program.wrap(wrapped, program).kernel("set").over(1).run(memory, 6);
            assertThat(DeviceBuffer.wrap(wrapped, memory, INT).read()).containsExactly(6, 5);
        }

        assertThat(device.readInts(memory, 2)).containsExactly(6, 5);
        assertThat(clReleaseMemObject(memory)).isEqualTo(CL_SUCCESS);
        assertThat(clReleaseMemObject(memory)).isEqualTo(CL_INVALID_MEM_OBJECT);
    }

    @Test
    void wrappedEventsAndQueuesTakePart() {
        device.skipWhereGatesHang();
        try (Context wrapped = Context.wrap(device.context())) {
            cl_event gate = device.userEvent();
            CommandQueue queue = CommandQueue.wrap(wrapped, device.queue());
            PendingRead<int[]> read = queue.readAsync(wrapped.buffer(new int[] {4}), Event.wrap(wrapped, gate));
            assertThat(read.isDone()).isFalse();

            clSetUserEventStatus(gate, CL_COMPLETE);

            assertThat(read.get()).containsExactly(4);
        }
    }

    @Test
    void unsuitableHandlesAreRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> DeviceBuffer.wrap(context, bufferOfAnotherContext(), INT))
                .withMessageEndingWith("belongs to another context");
        assertThatThrownBy(() -> DeviceBuffer.wrap(context, new cl_mem(), INT))
                .isInstanceOf(InvalidMemObjectException.class);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Context.wrap(device.newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)))
                .withMessageStartingWith("a default queue must run in order");
    }

    @Test
    void wrappedSubDeviceOutlivesTheUsersReference() {
        device.assume(device.number(CL.CL_DEVICE_PARTITION_MAX_SUB_DEVICES) > 1, "sub-devices");
        cl_device_partition_property one = new cl_device_partition_property();
        one.addProperty(CL.CL_DEVICE_PARTITION_BY_COUNTS, 1);
        cl_device_id[] parts = new cl_device_id[1];
        assertThat(CL.clCreateSubDevices(device.id(), one, 1, parts, null)).isZero();

        Device part = Device.wrap(parts[0]);
        assertThat(CL.clReleaseDevice(parts[0])).isZero();

        try (Context onPart = Context.create(part)) {
            assertThat(onPart.device().computeUnits()).isEqualTo(1);
            assertThat(onPart.buffer(new int[] {4}).read()).containsExactly(4);
        }
    }
}
