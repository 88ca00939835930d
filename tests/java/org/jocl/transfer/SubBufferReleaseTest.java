package org.jocl.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When the driver hears of a sub-buffer's release, as destructor callbacks show. */
class SubBufferReleaseTest {
    private static final String SET = "kernel void set(global uchar* out) { *out = 7; }";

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
        assertThat(deleted).isEqualTo(waits ? List.of("apart") : List.of("apart", "older"));
        release(newer, 3);

        // NVIDIA's callbacks come on several threads, and so in any order.
        assertThat(deleted).containsExactlyInAnyOrder("apart", "newer", "older");
    }

    /** A driver deletes a released sub-buffer when its last command ends, which may be while a newer one is in use. */
    @ParameterizedTest
    @ValueSource(strings = {"launch", "fill", "write", "read", "copy from", "copy to", "rectangle", "unmap", "migrate"})
    void aPendingCommandDoesNotUpsetNvidiasOrder(String kind) {
        device.skipWhereGatesHang();
        cl_mem parent = device.buffer(new byte[3 * step()]);
        cl_mem older = part("older", parent, 0, 2);
        cl_command_queue held = device.newQueue(0);
        cl_event gate = enqueueBehindAGate(kind, held, older);
        clReleaseMemObject(older);
        cl_mem newer = part("newer", parent, 1, 2);

        clSetUserEventStatus(gate, CL_COMPLETE);
        clFinish(held);
        clEnqueueFillBuffer(device.queue(), newer, Pointer.to(new byte[] {9}), 1, 0, 1, 0, null, null);
        clFinish(device.queue());
        if (device.driver().contains("NVIDIA")) {
            assertThat(deleted).isEmpty();
        }
        release(newer, 2);

        assertThat(device.readBytes(parent, 3 * step())[step()]).isEqualTo((byte) 9);
    }

    private cl_event enqueueBehindAGate(String kind, cl_command_queue queue, cl_mem part) {
        Pointer host = Pointer.to(ByteBuffer.allocateDirect(1));
        cl_mem other = device.buffer(1);
        long[] zero = new long[3];
        long[] one = {1, 1, 1};
        cl_kernel kernel = device.kernel(SET, "set");
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(part));
        ByteBuffer mapped = kind.equals("unmap")
                ? clEnqueueMapBuffer(queue, part, true, CL_MAP_WRITE, 0, 1, 0, null, null, null)
                : null;
        cl_event[] gate = {device.userEvent()};
        switch (kind) {
            case "launch" -> clEnqueueNDRangeKernel(queue, kernel, 1, null, one, null, 1, gate, null);
            case "fill" -> clEnqueueFillBuffer(queue, part, host, 1, 0, 1, 1, gate, null);
            case "write" -> clEnqueueWriteBuffer(queue, part, false, 0, 1, host, 1, gate, null);
            case "read" -> clEnqueueReadBuffer(queue, part, false, 0, 1, host, 1, gate, null);
            case "copy from" -> clEnqueueCopyBuffer(queue, part, other, 0, 0, 1, 1, gate, null);
            case "copy to" -> clEnqueueCopyBuffer(queue, other, part, 0, 0, 1, 1, gate, null);
            case "rectangle" ->
                clEnqueueWriteBufferRect(queue, part, false, zero, zero, one, 0, 0, 0, 0, host, 1, gate, null);
            case "unmap" -> clEnqueueUnmapMemObject(queue, part, mapped, 1, gate, null);
            default -> clEnqueueMigrateMemObjects(queue, 1, new cl_mem[] {part}, 0, 1, gate, null);
        }
        return gate[0];
    }

    @ParameterizedTest(name = "beside a user event: {0}")
    @ValueSource(booleans = {false, true})
    void theyDoNotPileUpThoughOneIsAlwaysInUse(boolean hasUserEvent) {
        cl_mem parent = device.buffer(3 * step());
        cl_kernel kernel = device.kernel(SET, "set");
        release(part("first", parent, 0, 1), 1);
        if (hasUserEvent) {
            device.userEvent();
        }
        for (int round = 0; round < 2000; round++) {
            cl_mem part = part("part", parent, round % 2, 2);
            clFinish(device.queue());
            clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(part));
            device.launch(kernel, 1);
            clFlush(device.queue());
            clReleaseMemObject(part);
        }
        cl_mem newest = part("newest", parent, 0, 3);

        Await.until("many are deleted", () -> deleted.size() >= 200);
        assertThat(device.readBytes(newest, 1)).containsExactly(7);
    }

    @Test
    void oneIsMadeWhileAnothersDestructorWaits() {
        device.skipOnDefect("Oclgrind", "it is not thread-safe");
        cl_mem parent = device.buffer(2 * step());
        cl_mem first = part("first", parent, 0, 2);
        CompletableFuture<Object> entered = new CompletableFuture<>();
        CompletableFuture<cl_mem> made = new CompletableFuture<>();
        clSetMemObjectDestructorCallback(
                first,
                (memory, data) -> {
                    entered.complete(memory);
                    made.join();
                },
                null);

        CompletableFuture<Integer> released = Checklist.onNewThread(() -> clReleaseMemObject(first));
        entered.join();
        made.complete(part("second", parent, 1, 1));

        assertThat(released.join()).isEqualTo(CL_SUCCESS);
    }

    @Test
    void aUserEventThatIsSetTwiceHoldsNoneBack() {
        cl_event gate = device.userEvent();
        clSetUserEventStatus(gate, CL_COMPLETE);
        setExceptionsEnabled(false);
        assertThat(clSetUserEventStatus(gate, CL_COMPLETE)).isIn(CL_SUCCESS, CL_INVALID_OPERATION);
        setExceptionsEnabled(true);

        release(part("part", device.buffer(step()), 0, 1), 1);

        assertThat(deleted).containsExactly("part");
    }

    @Test
    void whatAKernelWroteOutlastsTheRelease() {
        cl_mem parent = device.buffer(2 * step());
        cl_mem part = part("part", parent, 1, 1);
        cl_kernel kernel = device.kernel(SET, "set");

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
