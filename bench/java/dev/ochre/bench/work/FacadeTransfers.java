package dev.ochre.bench.work;

import static dev.ochre.bench.work.Shape.*;
import static org.jocl.CL.*;

import java.util.HashMap;
import java.util.Map;
import org.jocl.*;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Blocking transfers of {@link #bytes} bytes. */
public class FacadeTransfers extends FacadeState {
    private static final long[] ORIGIN = new long[3];

    // Device memory lasts until the size changes, as host memory does.
    private static final Map<String, cl_mem> TARGETS = new HashMap<>();
    private static int targetBytes;

    @Param("67108864")
    public int bytes;

    private HostMemory host;

    @Setup
    public void resize() {
        if (targetBytes != bytes) {
            TARGETS.values().forEach(target -> check(clReleaseMemObject(target)));
            TARGETS.clear();
            targetBytes = bytes;
        }
        host = HostMemory.of(bytes);
    }

    @Benchmark
    public void writeArray() {
        write(array(), null);
    }

    @Benchmark
    public void readArray() {
        read(array(), null);
    }

    @Benchmark
    public void writeDirect() {
        write(Pointer.to(host.direct()), null);
    }

    @Benchmark
    public void readDirect() {
        read(Pointer.to(host.direct()), null);
    }

    @Benchmark
    public void writeWithEvent() {
        cl_event event = new cl_event();
        write(array(), event);
        check(clReleaseEvent(event));
    }

    @Benchmark
    public void readWithEvent() {
        cl_event event = new cl_event();
        read(array(), event);
        check(clReleaseEvent(event));
    }

    @Benchmark
    public void writeRectangle() {
        check(clEnqueueWriteBufferRect(
                queue, padded(), true, ORIGIN, ORIGIN, rows(ROW), PADDED_ROW, 0, ROW, 0, array(), 0, null, null));
    }

    @Benchmark
    public void readRectangle() {
        check(clEnqueueReadBufferRect(
                queue, padded(), true, ORIGIN, ORIGIN, rows(ROW), PADDED_ROW, 0, ROW, 0, array(), 0, null, null));
    }

    @Benchmark
    public void writeImage() {
        check(clEnqueueWriteImage(queue, image(), true, ORIGIN, rows(ROW / PIXEL), 0, 0, array(), 0, null, null));
    }

    @Benchmark
    public void readImage() {
        check(clEnqueueReadImage(queue, image(), true, ORIGIN, rows(ROW / PIXEL), 0, 0, array(), 0, null, null));
    }

    /** A kernel reads the new buffer, because a driver may put off the copy to the device until then. */
    @Benchmark
    public void createCopy() {
        useOnce(Session.INSTANCE.copyOf(host.array()));
    }

    @Benchmark
    public void wrapArray() {
        useOnce(Session.made(clCreateBuffer(Session.INSTANCE.context, CL_MEM_USE_HOST_PTR, bytes, array(), null)));
    }

    private void useOnce(cl_mem made) {
        Session.enqueueSaxpy(queue, kernel, made, y);
        check(clFinish(queue));
        check(clReleaseMemObject(made));
    }

    private void write(Pointer source, cl_event event) {
        check(clEnqueueWriteBuffer(queue, buffer(), true, 0, bytes, source, 0, null, event));
    }

    private void read(Pointer target, cl_event event) {
        check(clEnqueueReadBuffer(queue, buffer(), true, 0, bytes, target, 0, null, event));
    }

    private Pointer array() {
        return Pointer.to(host.array());
    }

    private long[] rows(long width) {
        return new long[] {width, bytes / ROW, 1};
    }

    private cl_mem buffer() {
        return TARGETS.computeIfAbsent("buffer", unused -> Session.INSTANCE.buffer(bytes));
    }

    private cl_mem padded() {
        return TARGETS.computeIfAbsent("padded", unused -> Session.INSTANCE.buffer((long) bytes / ROW * PADDED_ROW));
    }

    private cl_mem image() {
        return TARGETS.computeIfAbsent("image", unused -> Session.INSTANCE.image(ROW / PIXEL, bytes / ROW));
    }
}
