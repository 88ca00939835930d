package dev.ochre.checking;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.jocl.CL.*;

import dev.ochre.BufferPool;
import dev.ochre.Context;
import dev.ochre.ElementType;
import dev.ochre.UserEvent;
import dev.ochre.error.FindingException;
import dev.ochre.testing.Await;
import dev.ochre.testing.TestDevice;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Switches the checks on, which works because each test class has a JVM of its own. */
abstract class WithChecks {
    static {
        System.setProperty("ochre.check", "true");
    }

    static final String KERNELS = """
        kernel void poke(global int* out, int at) { out[at] = 7; }
        kernel void peek(global int* in, int at, global int* out) { out[0] = in[at]; }
        kernel void increment(global int* in, global int* out) { out[get_global_id(0)] = in[get_global_id(0)] + 1; }
        """;

    @RegisterExtension
    final TestDevice device = new TestDevice();

    /** The device's context and queue, in the object API. */
    Context context() {
        Context context = Context.wrap(device.queue());
        device.afterwards(context::close);
        return context;
    }

    cl_kernel kernel(String name, Object... arguments) {
        return with(device.kernel(KERNELS, name), arguments);
    }

    static cl_kernel with(cl_kernel kernel, Object... arguments) {
        for (int index = 0; index < arguments.length; index++) {
            if (arguments[index] instanceof cl_mem buffer) {
                clSetKernelArg(kernel, index, Sizeof.cl_mem, Pointer.to(buffer));
            } else if (arguments[index] instanceof Pointer shared) {
                clSetKernelArgSVMPointer(kernel, index, shared);
            } else {
                clSetKernelArg(kernel, index, Sizeof.cl_int, Pointer.to(new int[] {(Integer) arguments[index]}));
            }
        }
        return kernel;
    }

    cl_event launch(cl_command_queue queue, cl_kernel kernel, long items, cl_event... after) {
        cl_event event = new cl_event();
        clEnqueueNDRangeKernel(
                queue,
                kernel,
                1,
                null,
                new long[] {items},
                null,
                after.length,
                after.length == 0 ? null : after,
                event);
        return device.own(event);
    }

    cl_mem blank(long flags, long bytes) {
        return device.own(clCreateBuffer(device.context(), flags, bytes, null, null));
    }

    cl_event gate() {
        device.skipWhereGatesHang();
        return device.userEvent();
    }

    UserEvent gate(Context context) {
        device.skipWhereGatesHang();
        return context.userEvent();
    }

    static <T extends FindingException> T found(Class<T> type, ThrowingCallable call) {
        Throwable thrown = catchThrowable(call);
        assertThat(thrown).isInstanceOf(type);
        return type.cast(thrown);
    }

    static List<String> methods(List<StackTraceElement> stack) {
        return stack.stream().map(StackTraceElement::getMethodName).toList();
    }

    /** Takes buffers until one has the pool's idle block. It neither enqueues nor waits, which would examine commands. */
    void awaitRecycling(BufferPool pool, int length) {
        Await.until("the block is used again", () -> {
            pool.buffer(ElementType.INT, length);
            return pool.idleBytes() == 0;
        });
    }
}
