package dev.ochre.bench.work;

import static dev.ochre.bench.work.Shape.*;
import static org.jocl.CL.*;

import org.jocl.Pointer;
import org.jocl.Sizeof;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** The hot calls with their arguments made beforehand, so that whatever is allocated is the library's own. */
public class FacadePrepared extends FacadeState {
    private final Pointer factor = Pointer.to(new float[] {2f});
    private final Pointer count = Pointer.to(new int[] {ITEMS});
    private final Pointer answer = Pointer.to(new int[1]);
    private final Pointer block = Pointer.to(SMALL_BLOCK);
    private final long[] items = {ITEMS};
    private final Pointer toX = Pointer.to(Session.INSTANCE.x);
    private final Pointer toY = Pointer.to(Session.INSTANCE.y);

    @Benchmark
    public void bufferArgumentPrepared() {
        check(clSetKernelArg(kernel, 1, Sizeof.cl_mem, toX));
    }

    @Benchmark
    public void scalarArgumentPrepared() {
        check(clSetKernelArg(kernel, 3, Sizeof.cl_int, count));
    }

    @Benchmark
    public void infoQueryPrepared() {
        check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, Sizeof.cl_uint, answer, null));
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void launchPrepared() {
        for (int i = 0; i < BATCH; i++) {
            check(clSetKernelArg(kernel, 0, Sizeof.cl_float, factor));
            check(clSetKernelArg(kernel, 1, Sizeof.cl_mem, toX));
            check(clSetKernelArg(kernel, 2, Sizeof.cl_mem, toY));
            check(clSetKernelArg(kernel, 3, Sizeof.cl_int, count));
            check(clEnqueueNDRangeKernel(queue, kernel, 1, null, items, null, 0, null, null));
        }
        check(clFinish(queue));
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void smallWritePrepared() {
        for (int i = 0; i < BATCH; i++) {
            check(clEnqueueWriteBuffer(queue, x, false, 0, SMALL_WRITE, block, 0, null, null));
        }
        check(clFinish(queue));
    }
}
