package dev.ochre.bench.work;

import static dev.ochre.bench.work.Shape.*;
import static org.jocl.CL.*;

import java.util.concurrent.Semaphore;
import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.jocl.cl_event;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** Hot calls as JOCL's users write them, with each {@code Pointer} and array made for its call. */
public class FacadeCalls extends FacadeState {
    private static final int NO_SUCH_ARGUMENT = 99;
    private static final int NO_SUCH_QUERY = 0x7777;

    @Benchmark
    public void bufferArgument() {
        check(clSetKernelArg(kernel, 1, Sizeof.cl_mem, Pointer.to(x)));
    }

    @Benchmark
    public void scalarArgument() {
        check(clSetKernelArg(kernel, 3, Sizeof.cl_int, Pointer.to(new int[] {7})));
    }

    @Benchmark
    public void infoQuery() {
        check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, Sizeof.cl_uint, Pointer.to(new int[1]), null));
    }

    @Benchmark
    public void sizeQuery() {
        check(clGetMemObjectInfo(x, CL_MEM_SIZE, Sizeof.size_t, Pointer.to(new long[1]), null));
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void launch() {
        for (int i = 0; i < BATCH; i++) {
            Session.enqueueSaxpy(queue, kernel, x, y);
        }
        check(clFinish(queue));
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void launchChanging() {
        for (int i = 0; i < BATCH; i++) {
            Session.enqueueSaxpy(queue, kernel, (float) i, x, y);
        }
        check(clFinish(queue));
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void smallWrite() {
        for (int i = 0; i < BATCH; i++) {
            check(clEnqueueWriteBuffer(queue, x, false, 0, SMALL_WRITE, Pointer.to(SMALL_BLOCK), 0, null, null));
        }
        check(clFinish(queue));
    }

    @Benchmark
    public void createAndRelease() {
        check(clReleaseMemObject(Session.INSTANCE.buffer(64)));
    }

    @Benchmark
    @OperationsPerInvocation(500)
    public void failFewEvents() {
        failEvents(500);
    }

    @Benchmark
    @OperationsPerInvocation(5000)
    public void failManyEvents() {
        failEvents(5000);
    }

    private static void failEvents(int count) {
        Semaphore callbacks = new Semaphore(0);
        cl_event[] gates = new cl_event[count];
        for (int i = 0; i < count; i++) {
            gates[i] = Session.made(clCreateUserEvent(Session.INSTANCE.context, null));
            check(clSetEventCallback(gates[i], CL_COMPLETE, (event, status, data) -> callbacks.release(), null));
        }
        for (cl_event gate : gates) {
            check(clSetUserEventStatus(gate, -1));
        }
        callbacks.acquireUninterruptibly(count);
        for (cl_event gate : gates) {
            check(clReleaseEvent(gate));
        }
    }

    @Benchmark
    public void wrongIndex() {
        expect(CL_INVALID_ARG_INDEX, clSetKernelArg(kernel, NO_SUCH_ARGUMENT, 4, Pointer.to(new int[] {7})));
    }

    @Benchmark
    public void wrongSize() {
        expect(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 3, 2, Pointer.to(new short[] {7})));
    }

    @Benchmark
    public void wrongQuery() {
        expect(CL_INVALID_VALUE, clGetDeviceInfo(device, NO_SUCH_QUERY, Sizeof.cl_uint, Pointer.to(new int[1]), null));
    }

    private static void expect(int expected, int status) {
        if (status != expected) {
            throw new IllegalStateException("OpenCL status " + status + " instead of " + expected);
        }
    }
}
