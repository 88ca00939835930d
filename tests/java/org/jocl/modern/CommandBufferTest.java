package org.jocl.modern;

import static dev.ochre.testing.Checks.*;
import static org.assertj.core.api.Assertions.*;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.util.Arrays;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jocl.*;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs on each revision of the extension, whose recording functions differ in their parameters. */
@Tag("modern")
class CommandBufferTest {
    private static final long[] ORIGIN = xyz(0, 0, 0);
    private static final long[] SQUARE = xyz(4, 4, 1);

    @RegisterExtension
    final TestDevice device = new TestDevice();

    private cl_command_buffer_khr commands;

    /** The sync point of the last recorded command, for which the next one waits. */
    private final int[] point = new int[1];

    @BeforeEach
    void create() {
        device.assumeExtension("cl_khr_command_buffer");
        commands = clCreateCommandBufferKHR(1, new cl_command_queue[] {device.queue()}, null, null);
        clCommandBarrierWithWaitListKHR(commands, null, null, 0, null, point, null);
    }

    @AfterEach
    void release() {
        setExceptionsEnabled(false);
        clReleaseCommandBufferKHR(commands);
    }

    private void replay() {
        cl_event done = device.own(new cl_event());
        clEnqueueCommandBufferKHR(0, null, commands, 0, null, done);
        clWaitForEvents(1, Kernels.list(done));
        clFinish(device.queue());
    }

    private void run() {
        clFinalizeCommandBufferKHR(commands);
        replay();
    }

    private int fill(cl_mem buffer, int[] pattern, long offset, long size) {
        return clCommandFillBufferKHR(
                commands, null, null, buffer, Pointer.to(pattern), 4, offset, size, 1, point, point, null);
    }

    private int copy(cl_mem source, cl_mem target, long sourceOffset, long targetOffset, long size) {
        return clCommandCopyBufferKHR(
                commands, null, null, source, target, sourceOffset, targetOffset, size, 1, point, point, null);
    }

    private int launch(cl_kernel kernel, int dimensions, long... global) {
        return clCommandNDRangeKernelKHR(
                commands, null, null, kernel, dimensions, null, global, null, 1, point, point, null);
    }

    private long info(int name) {
        return TestDevice.number(
                (size, value, returned) -> clGetCommandBufferInfoKHR(commands, name, size, value, returned));
    }

    @Test
    void commandsRunInOrderAndOnlyWhenEnqueued() {
        cl_mem first = device.buffer(16);
        cl_mem second = device.buffer(16);
        int[] pattern = {5};
        fill(first, pattern, 4, 12);
        pattern[0] = 0;
        launch(Kernels.add(device, first, 10), 1, 2);
        clCommandBarrierWithWaitListKHR(commands, null, new cl_command_properties_khr(), 1, point, point, null);
        copy(first, second, 0, 4, 12);
        assertThat(device.readInts(second, 4)).containsOnly(0);

        run();

        assertThat(device.readInts(second, 4)).containsExactly(0, 10, 15, 5);
    }

    @Test
    void replayUsesTheArgumentsThatWereRecorded() {
        cl_mem data = device.buffer(8);
        cl_kernel kernel = Kernels.add(device, data, 1);
        launch(kernel, 1, 2);
        Kernels.setAmount(kernel, 100);

        run();
        replay();
        replay();

        assertThat(device.readInts(data, 2)).containsOnly(3);
    }

    @Test
    void whatItUsesMayBeReleased() {
        cl_mem scratch = device.buffer(new int[] {1, 2});
        cl_mem result = device.buffer(8);
        cl_kernel kernel = Kernels.add(device, scratch, 10);
        launch(kernel, 1, 2);
        copy(scratch, result, 0, 0, 8);

        clReleaseKernel(kernel);
        clReleaseMemObject(scratch);
        run();

        assertThat(device.readInts(result, 2)).containsExactly(11, 12);
    }

    @Test
    void itMayBeReleasedWhilePending() {
        cl_mem data = device.buffer(4);
        fill(data, new int[] {9}, 0, 4);
        clFinalizeCommandBufferKHR(commands);
        cl_event gate = device.userEvent();
        clEnqueueCommandBufferKHR(1, new cl_command_queue[] {device.queue()}, commands, 1, Kernels.list(gate), null);

        clReleaseCommandBufferKHR(commands);
        clSetUserEventStatus(gate, CL_COMPLETE);
        clFinish(device.queue());

        assertThat(device.readInts(data, 1)).containsExactly(9);
    }

    @Test
    void rectangleIsCopied() {
        cl_mem target = device.buffer(6);
        clCommandCopyBufferRectKHR(
                commands,
                null,
                null,
                device.buffer(ramp(16)),
                target,
                xyz(1, 2, 0),
                xyz(1, 0, 0),
                xyz(2, 2, 1),
                4,
                0,
                3,
                0,
                1,
                point,
                point,
                null);

        run();

        assertThat(device.readBytes(target, 6)).containsExactly(0, 9, 10, 0, 13, 14);
    }

    @Test
    void pixelsPassThroughEveryImageCommand() {
        cl_mem first = device.image(4, 4);
        cl_mem second = device.image(4, 4);
        cl_mem result = device.buffer(68);
        Pointer white = Pointer.to(new int[] {255, 255, 255, 255});
        clCommandCopyBufferToImageKHR(
                commands, null, null, device.buffer(ramp(68)), first, 4, ORIGIN, SQUARE, 1, point, point, null);
        clCommandFillImageKHR(commands, null, null, first, white, xyz(1, 0, 0), xyz(1, 1, 1), 1, point, point, null);
        clCommandCopyImageKHR(commands, null, null, first, second, ORIGIN, ORIGIN, SQUARE, 1, point, point, null);
        clCommandCopyImageToBufferKHR(commands, null, null, second, result, ORIGIN, SQUARE, 4, 1, point, point, null);

        run();

        byte[] expected = ramp(68);
        Arrays.fill(expected, 0, 4, (byte) 0);
        Arrays.fill(expected, 8, 12, (byte) 255);
        assertThat(device.readBytes(result, 68)).isEqualTo(expected);
    }

    private int svmFill(Pointer target, long size) {
        return clCommandSVMMemFillKHR(
                commands, null, null, target, Pointer.to(new int[] {7}), 4, size, 1, point, point, null);
    }

    private int svmCopy(Pointer target, Pointer source, long size) {
        return clCommandSVMMemcpyKHR(commands, null, null, target, source, size, 1, point, point, null);
    }

    private void assumeSvmCommands() {
        device.assume(
                clGetExtensionFunctionAddressForPlatform(device.platform(), "clCommandSVMMemcpyKHR") != 0,
                "SVM commands in command buffers");
    }

    @Test
    void sharedMemoryIsFilledAndCopiedEvenIfFreedMeanwhile() {
        assumeSvmCommands();
        Pointer scratch = device.svm(16);
        Pointer result = device.svm(16);
        svmFill(scratch, 16);
        svmCopy(result, scratch, 16);
        int[] read = new int[4];

        clSVMFree(device.context(), scratch);
        run();

        clEnqueueSVMMemcpy(device.queue(), true, Pointer.to(read), result, 16, 0, null, null);
        assertThat(read).containsOnly(7);
    }

    @Test
    void wrongSharedMemoryIsRefused() {
        assumeSvmCommands();
        Pointer memory = device.svm(16);

        assertFails(CL_INVALID_VALUE, () -> svmFill(memory, 20));
        assertFails(CL_INVALID_VALUE, () -> svmCopy(memory, device.svm(8), 16));
        assertFails(CL_INVALID_VALUE, () -> svmCopy(memory, Pointer.to(new int[4]), 16));
        assertFails(CL_MEM_COPY_OVERLAP, () -> svmCopy(memory, memory.withByteOffset(4), 8));
    }

    @Test
    void queriesFollowItsLife() {
        cl_command_queue[] queues = new cl_command_queue[1];
        clGetCommandBufferInfoKHR(
                commands, CL_COMMAND_BUFFER_QUEUES_KHR, Sizeof.cl_command_queue, Pointer.to(queues), null);

        assertThat(queues).containsExactly(device.queue());
        assertThat(clFlush(queues[0])).isEqualTo(CL_SUCCESS);
        assertThat(info(CL_COMMAND_BUFFER_NUM_QUEUES_KHR)).isOne();
        assertThat(info(CL_COMMAND_BUFFER_STATE_KHR)).isEqualTo(CL_COMMAND_BUFFER_STATE_RECORDING_KHR);
        clFinalizeCommandBufferKHR(commands);
        assertThat(info(CL_COMMAND_BUFFER_STATE_KHR)).isEqualTo(CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);
    }

    @Test
    void referencesAreCountedAndTheLastOneEndsIt() {
        clRetainCommandBufferKHR(commands);
        assertThat(info(CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR)).isEqualTo(2);
        clReleaseCommandBufferKHR(commands);
        assertThat(info(CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR)).isOne();

        clReleaseCommandBufferKHR(commands);

        List<ThrowingCallable> uses = List.of(
                () -> clReleaseCommandBufferKHR(commands),
                () -> clRetainCommandBufferKHR(commands),
                () -> clFinalizeCommandBufferKHR(commands),
                () -> info(CL_COMMAND_BUFFER_STATE_KHR),
                () -> fill(device.buffer(4), new int[1], 0, 4),
                this::replay);
        uses.forEach(use -> assertFails(CL_INVALID_COMMAND_BUFFER_KHR, use));
    }

    @Test
    void recordingComesBeforeFinalisingAndRunningAfter() {
        cl_mem data = device.buffer(4);

        assertFails(CL_INVALID_OPERATION, this::replay);
        clFinalizeCommandBufferKHR(commands);
        assertFails(CL_INVALID_OPERATION, () -> fill(data, new int[1], 0, 4));
        assertFails(CL_INVALID_OPERATION, () -> clFinalizeCommandBufferKHR(commands));
    }

    @Test
    void wrongRangesAreRefusedAndNothingIsRecorded() {
        cl_mem data = device.buffer(ramp(16));
        cl_mem other = device.buffer(16);
        cl_mem image = device.image(4, 4);
        Pointer color = Pointer.to(new int[4]);

        List<ThrowingCallable> mistakes = List.of(
                () -> fill(data, new int[1], 4, 16),
                () -> fill(data, new int[0], 0, 16),
                () -> copy(other, data, 0, 1, 16),
                () -> copy(other, data, -1, 0, 4),
                () -> clCommandCopyBufferRectKHR(
                        commands, null, null, other, data, ORIGIN, ORIGIN, SQUARE, 4, 0, 5, 0, 0, null, null, null),
                () -> clCommandCopyBufferRectKHR(
                        commands,
                        null,
                        null,
                        other,
                        data,
                        new long[2],
                        ORIGIN,
                        SQUARE,
                        0,
                        0,
                        0,
                        0,
                        0,
                        null,
                        null,
                        null),
                () -> clCommandCopyImageToBufferKHR(
                        commands, null, null, image, data, ORIGIN, SQUARE, 0, 0, null, null, null),
                () -> clCommandCopyBufferToImageKHR(
                        commands, null, null, data, image, 0, ORIGIN, SQUARE, 0, null, null, null),
                () -> clCommandCopyImageKHR(
                        commands, null, null, image, device.image(2, 2), ORIGIN, ORIGIN, SQUARE, 0, null, null, null),
                () -> clCommandFillImageKHR(
                        commands, null, null, image, color, xyz(1, 0, 0), SQUARE, 0, null, null, null),
                () -> clCommandFillImageKHR(
                        commands, null, null, image, color.withByteOffset(16), ORIGIN, SQUARE, 0, null, null, null));

        mistakes.forEach(mistake -> assertFails(CL_INVALID_VALUE, mistake));
        run();
        assertThat(device.readBytes(data, 16)).isEqualTo(ramp(16));
    }

    @Test
    void wrongLaunchesAreRefused() {
        cl_mem data = device.buffer(16);
        cl_kernel kernel = Kernels.add(device, data, 1);

        assertFails(CL_INVALID_KERNEL_ARGS, () -> launch(Kernels.add(device), 1, 4));
        assertThatThrownBy(() -> launch(kernel, 2, 4))
                .isInstanceOf(CLException.class)
                .hasMessageContaining("global_work_size");
        clReleaseMemObject(data);
        assertThatThrownBy(() -> launch(kernel, 1, 4))
                .isInstanceOf(CLException.class)
                .hasMessageContaining("released");
        assertFails(CL_INVALID_MEM_OBJECT, () -> fill(data, new int[1], 0, 4));
    }

    @Test
    void launchThatCannotRunIsRefusedAtTheLatestWhenItWould() {
        cl_kernel kernel = Kernels.add(device, device.buffer(16), 1);
        long[] huge = {1 << 20};

        // PoCL refuses to record it; Intel's runtime refuses to run it, and calls that a lack of resources.
        assertThatThrownBy(() -> {
                    clCommandNDRangeKernelKHR(commands, null, null, kernel, 1, null, huge, huge, 0, null, null, null);
                    run();
                })
                .hasMessageMatching("(CL_INVALID_WORK_GROUP_SIZE|CL_OUT_OF_RESOURCES) in .*");
    }

    @Test
    void wrongSyncPointsAreRefused() {
        int status = CL_INVALID_SYNC_POINT_WAIT_LIST_KHR;

        assertFails(status, () -> clCommandBarrierWithWaitListKHR(commands, null, null, 2, point, null, null));
        assertFails(status, () -> clCommandBarrierWithWaitListKHR(commands, null, null, 1, null, null, null));
        assertFails(status, () -> clCommandBarrierWithWaitListKHR(commands, null, null, -1, point, null, null));
        for (int never : new int[] {point[0] + 1, point[0] - 1, 1 << 30}) {
            assertFails(
                    status,
                    () -> clCommandBarrierWithWaitListKHR(commands, null, null, 1, new int[] {never}, null, null));
        }
    }

    @Test
    void foreignQueuesAndMutableHandlesAreRefused() {
        cl_command_queue other = device.newQueue(0);
        cl_command_queue[] two = {device.queue(), other};

        assertFails(
                CL_INVALID_COMMAND_QUEUE,
                () -> clCommandBarrierWithWaitListKHR(commands, other, null, 0, null, null, null));
        assertFails(
                CL_INVALID_VALUE,
                () -> clCommandBarrierWithWaitListKHR(
                        commands, null, null, 0, null, null, new cl_mutable_command_khr()));
        clFinalizeCommandBufferKHR(commands);
        assertFails(CL_INVALID_VALUE, () -> clEnqueueCommandBufferKHR(2, two, commands, 0, null, null));
        assertFails(CL_INVALID_VALUE, () -> clCreateCommandBufferKHR(0, two, null, null));
        assertThatThrownBy(() -> clCreateCommandBufferKHR(3, two, null, null))
                .isInstanceOf(ArrayIndexOutOfBoundsException.class);
    }
}
