package dev.ochre.bench.work;

import dev.ochre.CommandQueue;
import dev.ochre.Context;
import dev.ochre.Device;
import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;
import dev.ochre.Event;
import dev.ochre.Kernel;
import dev.ochre.Launch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Work on {@link #bytes} bytes of floats, written the way that comes first to mind. */
@State(Scope.Thread)
public class ObjectCliffs {
    private static final int FRAMES = 12;
    private static final int FRAMES_AT_ONCE = 3;
    private static final int ROUND = 4096;

    private static final Context CONTEXT = Context.create(Device.wrap(Session.INSTANCE.device));
    private static final CommandQueue UPLOADS = CONTEXT.newQueue();
    private static final CommandQueue DOWNLOADS = CONTEXT.newQueue();
    private static final Kernel RAISE = CONTEXT.build("""
        kernel void raise(global float* a, int n) {
            if (get_global_id(0) < n) a[get_global_id(0)] += 1;
        }\
        """).kernel("raise");

    @SuppressWarnings("ArrayRecordComponent") // Frames are never compared.
    private record Frame(float[] input, DeviceBuffer<float[]> buffer, float[] output) {}

    private static final List<Frame> SLOTS = new ArrayList<>();

    @Param("67108864")
    public int bytes;

    private int items;
    private Frame frame;

    @Setup
    public void resize() {
        items = bytes / Float.BYTES;
        if (SLOTS.isEmpty() || SLOTS.get(0).input.length != items) {
            SLOTS.forEach(slot -> slot.buffer.close());
            SLOTS.clear();
            for (int i = 0; i < FRAMES_AT_ONCE; i++) {
                SLOTS.add(new Frame(new float[items], CONTEXT.buffer(ElementType.FLOAT, items), new float[items]));
            }
        }
        frame = SLOTS.get(0);
    }

    @Benchmark
    public void writeBlocking() {
        frame.buffer.write(frame.input);
    }

    @Benchmark
    public void readBlocking() {
        frame.buffer.readInto(frame.output);
    }

    @Benchmark
    public void writeAwaited() {
        awaitAndClose(UPLOADS.writeAsync(frame.buffer, frame.input));
    }

    @Benchmark
    public void readAwaited() {
        awaitAndClose(DOWNLOADS.readIntoAsync(frame.buffer, frame.output));
    }

    @Benchmark
    @OperationsPerInvocation(FRAMES)
    public void frames() {
        Event[] reads = new Event[FRAMES_AT_ONCE];
        for (int i = 0; i < FRAMES; i++) {
            int slot = i % FRAMES_AT_ONCE;
            Frame next = SLOTS.get(slot);
            if (reads[slot] != null) {
                awaitAndClose(reads[slot]);
            }
            try (Event written = UPLOADS.writeAsync(next.buffer, next.input);
                    Event raised = RAISE.covering(items).after(written).submit(next.buffer, items)) {
                reads[slot] = DOWNLOADS.readIntoAsync(next.buffer, next.output, raised);
            }
        }
        Arrays.stream(reads).forEach(ObjectCliffs::awaitAndClose);
    }

    @Benchmark
    public void rangeExact() {
        finish(RAISE.over(items));
    }

    @Benchmark
    public void rangeCovering() {
        finish(RAISE.covering(items));
    }

    @Benchmark
    public void rangeRounded() {
        finish(RAISE.over((items + ROUND - 1) / ROUND * ROUND));
    }

    private void finish(Launch launch) {
        launch.run(frame.buffer, items);
        CONTEXT.queue().finish();
    }

    private static void awaitAndClose(Event event) {
        try (event) {
            event.await();
        }
    }
}
