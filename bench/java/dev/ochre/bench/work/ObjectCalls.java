package dev.ochre.bench.work;

import static dev.ochre.bench.work.Shape.*;

import dev.ochre.Context;
import dev.ochre.Device;
import dev.ochre.DeviceBuffer;
import dev.ochre.Kernel;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** The launch through the object API, written as in the README. */
public class ObjectCalls {
    private static final Context CONTEXT = Context.create(Device.wrap(Session.INSTANCE.device));
    private static final Kernel SAXPY = CONTEXT.build(SOURCE).kernel("saxpy");
    private static final DeviceBuffer<float[]> X = CONTEXT.buffer(new float[SMALL_WRITE / Float.BYTES]);
    private static final DeviceBuffer<float[]> Y = CONTEXT.buffer(new float[SMALL_WRITE / Float.BYTES]);

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void launch() {
        for (int i = 0; i < BATCH; i++) {
            SAXPY.over(ITEMS).run(2f, X, Y, ITEMS);
        }
        CONTEXT.queue().finish();
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public void launchChanging() {
        for (int i = 0; i < BATCH; i++) {
            SAXPY.over(ITEMS).run((float) i, X, Y, ITEMS);
        }
        CONTEXT.queue().finish();
    }
}
