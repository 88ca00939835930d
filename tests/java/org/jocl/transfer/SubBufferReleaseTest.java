package org.jocl.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** When the driver hears of a sub-buffer's release, as destructor callbacks show. */
class SubBufferReleaseTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    private final List<String> deleted = new CopyOnWriteArrayList<>();

    private int step() {
        return (int) device.number(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / Byte.SIZE;
    }

    private cl_mem part(String name, cl_mem parent, int start, int steps) {
        cl_buffer_region region = new cl_buffer_region((long) start * step(), (long) steps * step());
        cl_mem part = device.own(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, region, null));
        clSetMemObjectDestructorCallback(part, (memory, data) -> deleted.add(name), null);
        return part;
    }

    private void release(cl_mem part, int deletedThen) {
        clReleaseMemObject(part);
        Await.until(deletedThen + " are deleted", () -> deleted.size() >= deletedThen);
    }

    @Test
    void onlyNvidiasOverlappingOnesWaitForNewerOnes() {
        boolean waits = device.driver().contains("NVIDIA");
        cl_mem parent = device.buffer(4 * step());
        cl_mem apart = part("apart", parent, 3, 1);
        cl_mem older = part("older", parent, 0, 2);
        cl_mem newer = part("newer", parent, 1, 2);

        release(apart, 1);
        release(older, waits ? 1 : 2);
        release(newer, 3);

        assertThat(deleted).isEqualTo(waits ? List.of("apart", "newer", "older") : List.of("apart", "older", "newer"));
    }

    @Test
    void whatAKernelWroteOutlastsTheRelease() {
        cl_mem parent = device.buffer(2 * step());
        cl_mem part = part("part", parent, 1, 1);
        cl_kernel kernel = device.kernel("kernel void set(global uchar* out) { *out = 7; }", "set");

        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(part));
        device.launch(kernel, 1);
        clFinish(device.queue());
        clReleaseMemObject(part);

        assertThat(device.readBytes(parent, 2 * step())[step()]).isEqualTo((byte) 7);
    }

    @Test
    void aSubBufferIsMadeWhileAUserEventHoldsUpItsParent() {
        device.skipOnDefect("Oclgrind", "it runs commands only inside a call that waits");
        cl_mem parent = device.buffer(2 * step());
        cl_event[] gate = {device.userEvent()};
        clEnqueueFillBuffer(device.queue(), parent, Pointer.to(new byte[] {7}), 1, 0, 2L * step(), 1, gate, null);
        clFlush(device.queue());

        cl_mem part = part("part", parent, 1, 1);
        clSetUserEventStatus(gate[0], CL_COMPLETE);

        assertThat(device.readBytes(part, 1)).containsExactly(7);
    }

    @Test
    void aMappingOfTheParentKeepsWhatWasWritten() {
        cl_mem parent = device.buffer(2 * step());
        ByteBuffer mapped =
                clEnqueueMapBuffer(device.queue(), parent, true, CL_MAP_WRITE, 0, 2L * step(), 0, null, null, null);
        mapped.put(step(), (byte) 7);
        cl_mem part = part("part", parent, 1, 1);
        clEnqueueUnmapMemObject(device.queue(), parent, mapped, 0, null, null);
        assertThat(device.readBytes(part, 1)).containsExactly(7);
    }
}
