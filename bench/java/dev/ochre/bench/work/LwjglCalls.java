package dev.ochre.bench.work;

import static dev.ochre.bench.work.Shape.*;
import static org.lwjgl.opencl.CL10.*;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.HashMap;
import java.util.Map;
import org.lwjgl.BufferUtils;
import org.lwjgl.PointerBuffer;
import org.lwjgl.system.MemoryStack;
import org.openjdk.jmh.annotations.*;

/** The same work through LWJGL, in its idiom: typed argument setters, and its stack for short-lived memory. */
@State(Scope.Thread)
public class LwjglCalls {
    private static final ByteBuffer SMALL_BLOCK = ByteBuffer.allocateDirect(SMALL_WRITE);
    private static final IntBuffer STATUS = BufferUtils.createIntBuffer(1);
    private static final long DEVICE_ID = device();
    private static final long CONTEXT = made(clCreateContext(null, DEVICE_ID, null, 0, STATUS));
    private static final long QUEUE = made(clCreateCommandQueue(CONTEXT, DEVICE_ID, 0, STATUS));
    private static final long KERNEL = kernel();
    private static final long X = made(clCreateBuffer(CONTEXT, CL_MEM_COPY_HOST_PTR, SMALL_BLOCK, STATUS));
    private static final long Y = made(clCreateBuffer(CONTEXT, CL_MEM_COPY_HOST_PTR, SMALL_BLOCK, STATUS));
    private static final Map<Integer, Long> BUFFERS = new HashMap<>();

    @Param("67108864")
    public int bytes;

    @Benchmark
    public void bufferArgument() {
        check(clSetKernelArg1p(KERNEL, 1, X));
    }

    @Benchmark
    public void scalarArgument() {
        check(clSetKernelArg1i(KERNEL, 3, 7));
    }

    @Benchmark
    public void infoQuery() {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            check(clGetDeviceInfo(DEVICE_ID, CL_DEVICE_MAX_COMPUTE_UNITS, stack.mallocInt(1), null));
        }
    }

    @Benchmark
    public void sizeQuery() {
        try (MemoryStack stack = MemoryStack.stackPush()) {
            check(clGetMemObjectInfo(X, CL_MEM_SIZE, stack.mallocPointer(1), null));
        }
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void launch() {
        for (int i = 0; i < BATCH; i++) {
            enqueueSaxpy(2);
        }
        check(clFinish(QUEUE));
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void launchChanging() {
        for (int i = 0; i < BATCH; i++) {
            enqueueSaxpy((float) i);
        }
        check(clFinish(QUEUE));
    }

    private static void enqueueSaxpy(float factor) {
        check(clSetKernelArg1f(KERNEL, 0, factor));
        check(clSetKernelArg1p(KERNEL, 1, X));
        check(clSetKernelArg1p(KERNEL, 2, Y));
        check(clSetKernelArg1i(KERNEL, 3, ITEMS));
        try (MemoryStack stack = MemoryStack.stackPush()) {
            check(clEnqueueNDRangeKernel(QUEUE, KERNEL, 1, null, stack.pointers(ITEMS), null, null, null));
        }
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void smallWrite() {
        for (int i = 0; i < BATCH; i++) {
            check(clEnqueueWriteBuffer(QUEUE, X, false, 0, SMALL_BLOCK, null, null));
        }
        check(clFinish(QUEUE));
    }

    @Benchmark
    public void writeArray() {
        check(clEnqueueWriteBuffer(
                QUEUE, buffer(), true, 0, HostMemory.of(bytes).array(), null, null));
    }

    @Benchmark
    public void readArray() {
        check(clEnqueueReadBuffer(QUEUE, buffer(), true, 0, HostMemory.of(bytes).array(), null, null));
    }

    @Benchmark
    public void writeDirect() {
        check(clEnqueueWriteBuffer(
                QUEUE, buffer(), true, 0, HostMemory.of(bytes).direct(), null, null));
    }

    @Benchmark
    public void readDirect() {
        check(clEnqueueReadBuffer(QUEUE, buffer(), true, 0, HostMemory.of(bytes).direct(), null, null));
    }

    private long buffer() {
        return BUFFERS.computeIfAbsent(bytes, size -> made(clCreateBuffer(CONTEXT, CL_MEM_READ_WRITE, size, STATUS)));
    }

    private static long device() {
        PointerBuffer platforms = BufferUtils.createPointerBuffer(PLATFORM + 1);
        check(clGetPlatformIDs(platforms, (IntBuffer) null));
        PointerBuffer devices = BufferUtils.createPointerBuffer(DEVICE + 1);
        check(clGetDeviceIDs(platforms.get(PLATFORM), CL_DEVICE_TYPE_ALL, devices, (IntBuffer) null));
        return devices.get(DEVICE);
    }

    private static long kernel() {
        long program = made(clCreateProgramWithSource(CONTEXT, SOURCE, STATUS));
        check(clBuildProgram(program, DEVICE_ID, "", null, 0));
        return made(clCreateKernel(program, "saxpy", STATUS));
    }

    private static long made(long handle) {
        check(STATUS.get(0));
        return handle;
    }
}
