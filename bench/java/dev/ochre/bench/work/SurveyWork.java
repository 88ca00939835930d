package dev.ochre.bench.work;

import static dev.ochre.ElementType.FLOAT;
import static org.jocl.CL.*;

import dev.ochre.BufferPool;
import dev.ochre.CommandQueue;
import dev.ochre.Context;
import dev.ochre.Device;
import dev.ochre.DeviceBuffer;
import dev.ochre.Event;
import dev.ochre.HostBuffer;
import dev.ochre.HostMemory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_mem;

/** The object API's transfers and creations, and their best forms in {@code org.jocl}, whose names start with {@code cl}. */
final class SurveyWork {
    static final Context CONTEXT = Context.create(Device.wrap(Session.INSTANCE.device));
    static final CommandQueue QUEUE = CONTEXT.queue();
    static final cl_command_queue RAW = QUEUE.handle();
    private static final Context FOREIGN = Context.create(CONTEXT.device());
    private static final BufferPool POOL = CONTEXT.newPool(1 << 28);
    private static final Pointer ZERO = Pointer.to(new float[1]);

    private final Map<String, Runnable> work = new HashMap<>();
    private final int length;
    private final long bytes;
    private final float[] array;
    private final ByteBuffer direct;
    private final DeviceBuffer<float[]> buffer;

    private SurveyWork(int length) {
        this.length = length;
        bytes = (long) length * Float.BYTES;
        array = new float[length];
        direct = ByteBuffer.allocateDirect(length * Float.BYTES).order(ByteOrder.nativeOrder());
        buffer = CONTEXT.buffer(array);
    }

    static Map<String, Runnable> of(int length) {
        setExceptionsEnabled(true);
        SurveyWork survey = new SurveyWork(length);
        survey.transfers();
        survey.onTheDevice();
        survey.betweenContexts();
        survey.creations();
        if (CONTEXT.device().supportsImages()) {
            survey.work.putAll(ImageSurveyWork.of(survey.buffer, survey.array, survey.direct));
        }
        return survey.work;
    }

    private void transfers() {
        HostBuffer<float[]> host = CONTEXT.hostBuffer(FLOAT, length);
        HostMemory memory = HostMemory.of(direct);
        work.put("write", () -> buffer.write(array));
        work.put("readInto", () -> buffer.readInto(array));
        work.put("read", buffer::read);
        work.put("writeHeap", () -> buffer.write(FloatBuffer.wrap(array)));
        work.put("readHeap", () -> buffer.readInto(FloatBuffer.wrap(array)));
        work.put("writeDirect", () -> buffer.write(direct));
        work.put("readDirect", () -> buffer.readInto(direct));
        work.put("writeAsync", () -> await(buffer.writeAsync(array)));
        work.put("readIntoAsync", () -> await(QUEUE.readIntoAsync(buffer, array)));
        work.put("readAsync", () -> await(buffer.readAsync()));
        work.put("writeAsyncDirect", () -> await(QUEUE.writeAsync(buffer, memory)));
        work.put("readAsyncDirect", () -> await(QUEUE.readIntoAsync(buffer, memory)));
        work.put("writeAsyncHost", () -> await(QUEUE.writeAsync(buffer, host)));
        work.put("readAsyncHost", () -> await(QUEUE.readIntoAsync(buffer, host)));
        work.put("readByFuture", () -> {
            try (Event read = QUEUE.readIntoAsync(buffer, host)) {
                read.future().join();
            }
        });
        work.put("get", () -> buffer.get(1));
        work.put("set", () -> finish(() -> buffer.set(1, 0f)));
        work.put("map", () -> finish(() -> buffer.map().close()));

        Map.of("Array", Pointer.to(array), "Direct", Pointer.to(direct), "Host", Pointer.to(host.bytes()))
                .forEach((name, pointer) -> {
                    work.put("clWrite" + name, () -> write(pointer, bytes));
                    work.put("clRead" + name, () -> read(buffer.handle(), pointer, bytes));
                });
        work.put("clReadNew", () -> read(buffer.handle(), Pointer.to(new float[length]), bytes));
        work.put("clGet", () -> touch(buffer.handle()));
        work.put("clSet", () -> write(ZERO, Float.BYTES));
        work.put("clMap", () -> mapAndUnmap(buffer.handle()));
    }

    private void onTheDevice() {
        DeviceBuffer<float[]> other = CONTEXT.buffer(array);
        work.put("copyTo", () -> finish(() -> buffer.copyTo(other)));
        work.put("copyAsync", () -> await(QUEUE.copyAsync(buffer, other)));
        work.put("fill", () -> finish(() -> buffer.fill(0f)));
        work.put(
                "clCopy",
                () -> finish(
                        () -> clEnqueueCopyBuffer(RAW, buffer.handle(), other.handle(), 0, 0, bytes, 0, null, null)));
        work.put("clFill", () -> finish(() -> fill(buffer.handle())));
    }

    private void betweenContexts() {
        DeviceBuffer<float[]> target = FOREIGN.buffer(array);
        CommandQueue writer = FOREIGN.queue();
        Pointer host = Pointer.to(CONTEXT.hostBuffer(FLOAT, length).bytes());
        work.put("copyAcross", () -> {
            buffer.copyTo(target);
            writer.finish();
        });
        work.put("clCopyAcross", () -> {
            read(buffer.handle(), host, bytes);
            clEnqueueWriteBuffer(writer.handle(), target.handle(), true, 0, bytes, host, 0, null, null);
            writer.finish();
        });
    }

    /** Each new buffer is used, since a driver may put off allocating until then. */
    private void creations() {
        work.put("bufferOfArray", () -> use(CONTEXT.buffer(array)));
        work.put("bufferOfDirect", () -> use(CONTEXT.buffer(FLOAT, direct)));
        work.put("bufferOfZeros", () -> use(CONTEXT.buffer(FLOAT, length)));
        work.put("unfilledBuffer", () -> use(CONTEXT.unfilledBuffer(FLOAT, length)));
        work.put("pooledBuffer", () -> use(POOL.buffer(FLOAT, length)));
        work.put("hostBuffer", () -> CONTEXT.hostBuffer(FLOAT, length).close());
        work.put("clOfArray", () -> use(create(CL_MEM_COPY_HOST_PTR, Pointer.to(array))));
        work.put("clOfDirect", () -> use(create(CL_MEM_COPY_HOST_PTR, Pointer.to(direct))));
        work.put("clOfZeros", () -> use(fill(create(0, null))));
        work.put("clUnfilled", () -> use(create(0, null)));
        work.put("clHost", () -> {
            cl_mem made = fill(create(CL_MEM_ALLOC_HOST_PTR, null));
            mapAndUnmap(made);
            clReleaseMemObject(made);
        });
    }

    /** A blocking write may return before its data has arrived. */
    private void write(Pointer source, long size) {
        finish(() -> clEnqueueWriteBuffer(RAW, buffer.handle(), true, 0, size, source, 0, null, null));
    }

    private static void read(cl_mem source, Pointer target, long size) {
        clEnqueueReadBuffer(RAW, source, true, 0, size, target, 0, null, null);
    }

    private void mapAndUnmap(cl_mem memory) {
        ByteBuffer view =
                clEnqueueMapBuffer(RAW, memory, true, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, null, null, null);
        finish(() -> clEnqueueUnmapMemObject(RAW, memory, view, 0, null, null));
    }

    private cl_mem create(long flags, Pointer contents) {
        return clCreateBuffer(CONTEXT.handle(), flags, bytes, contents, null);
    }

    private cl_mem fill(cl_mem memory) {
        clEnqueueFillBuffer(RAW, memory, ZERO, Float.BYTES, 0, bytes, 0, null, null);
        return memory;
    }

    private static void touch(cl_mem memory) {
        read(memory, Pointer.to(new float[1]), Float.BYTES);
    }

    private static void use(cl_mem made) {
        touch(made);
        clReleaseMemObject(made);
    }

    private static void use(DeviceBuffer<float[]> made) {
        try (made) {
            touch(made.handle());
        }
    }

    static void finish(Runnable enqueue) {
        enqueue.run();
        QUEUE.finish();
    }

    static void await(Event event) {
        try (event) {
            event.await();
        }
    }
}
