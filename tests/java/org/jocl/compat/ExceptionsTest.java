package org.jocl.compat;

import static dev.ochre.testing.Checks.assertFails;
import static dev.ochre.testing.TestDevice.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.jocl.CL.*;

import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@SuppressWarnings("deprecation")
class ExceptionsTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    public static final class FreshJvm {
        public static void main(String[] arguments) {
            System.out.print(clFinish(null));
        }
    }

    @Test
    void switchIsOffByDefault() {
        assertThat(Fork.of(FreshJvm.class).run().succeeded().stdout()).isEqualTo("" + CL_INVALID_COMMAND_QUEUE);
    }

    @Test
    void switchIsSeenByAllThreads() {
        assertThat(CompletableFuture.supplyAsync(() -> catchThrowable(() -> clFinish(null)))
                        .join())
                .isInstanceOf(CLException.class)
                .hasMessageStartingWith("CL_INVALID_COMMAND_QUEUE");

        CompletableFuture.runAsync(() -> setExceptionsEnabled(false)).join();
        assertThat(clFinish(null)).isEqualTo(CL_INVALID_COMMAND_QUEUE);
    }

    @Test
    void errcodeIsWrittenBeforeTheThrow() {
        int[] status = new int[1];

        assertFails(CL_INVALID_BUFFER_SIZE, () -> clCreateBuffer(device.context(), 0, 0, null, status));
        assertThat(status).containsExactly(CL_INVALID_BUFFER_SIZE);
    }

    @Test
    void failedBuildAppendsEachDevicesLog() {
        cl_program program = device.source("kernel void k() { oops; }");

        Throwable failure = catchThrowable(() -> clBuildProgram(program, 0, null, null, null, null));

        String log = text((s, p, r) -> clGetProgramBuildInfo(program, device.id(), CL_PROGRAM_BUILD_LOG, s, p, r));
        assertThat(log).contains("oops");
        assertThat(failure).hasMessage("CL_BUILD_PROGRAM_FAILURE\nBuild log for device 0:\n" + log + "\n");
    }

    @Test
    void failedSvmAllocationIsNullOrStatusMinusOne() {
        device.assumeSvm();

        assertFails(-1, () -> clSVMAlloc(device.context(), CL_MEM_READ_WRITE, 0, 0))
                .isExactlyInstanceOf(CLException.class)
                .hasMessageContaining("Could not allocate SVM pointer");
        setExceptionsEnabled(false);
        assertThat(clSVMAlloc(device.context(), CL_MEM_READ_WRITE, 0, 0)).isNull();
    }

    private <T> void assertListIsChecked(T[] valid, Consumer<T[]> callWithCountOfOne) {
        assertThatThrownBy(() -> callWithCountOfOne.accept(Arrays.copyOf(valid, 0)))
                .isInstanceOf(ArrayIndexOutOfBoundsException.class);
        assertThatThrownBy(() -> callWithCountOfOne.accept(Arrays.copyOf(Arrays.copyOf(valid, 0), 1)))
                .isInstanceOf(NullPointerException.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void shortListsAndNullElementsThrowInBothModes(boolean exceptions) {
        cl_command_queue queue = device.queue();
        cl_program program = device.program("kernel void k() {}");
        setExceptionsEnabled(exceptions);

        assertListIsChecked(new cl_event[1], list -> clWaitForEvents(1, list));
        assertListIsChecked(new cl_event[1], list -> clEnqueueMarkerWithWaitList(queue, 1, list, null));
        assertListIsChecked(new cl_device_id[1], list -> clBuildProgram(program, 1, list, null, null, null));
        assertListIsChecked(new cl_mem[1], list -> clEnqueueMigrateMemObjects(queue, 1, list, 0, 0, null, null));
        assertListIsChecked(
                new cl_program[1], list -> clLinkProgram(device.context(), 0, null, null, 1, list, null, null, null));
        assertListIsChecked(new Pointer[1], list -> clEnqueueSVMFree(queue, 1, list, null, null, 0, null, null));
    }

    @Test
    void nullDeviceOfANewContextIsAStatus() {
        assertFails(CL_INVALID_DEVICE, () -> clCreateContext(null, 1, new cl_device_id[1], null, null, null));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void printfCallbackIsNeverSupported(boolean exceptions) {
        setExceptionsEnabled(exceptions);

        assertThatThrownBy(() -> clSetPrintfCallback(device.context(), (context, length, line, data) -> {}, null))
                .isInstanceOf(UnsupportedOperationException.class)
                .hasMessage("The function clSetPrintfCallback is not supported");
    }

    @Test
    void exceptionKeepsItsConstructorsAndSerialForm() {
        Throwable cause = new Error();
        ObjectStreamClass form = ObjectStreamClass.lookup(CLException.class);

        assertThat(new CLException("m").getStatus())
                .isEqualTo(CL_JOCL_INTERNAL_ERROR)
                .isEqualTo(-16384);
        assertThat(new CLException("m", cause).getStatus()).isEqualTo(CL_JOCL_INTERNAL_ERROR);
        assertThat(new CLException("m", -5).getStatus()).isEqualTo(-5);
        assertThat(new CLException("m", cause, -5))
                .isInstanceOf(RuntimeException.class)
                .hasMessage("m")
                .hasCause(cause);
        assertThat(form.getSerialVersionUID()).isEqualTo(1587809813906124159L);
        assertThat(form.getFields()).extracting(ObjectStreamField::toString).containsExactly("I status");
    }
}
