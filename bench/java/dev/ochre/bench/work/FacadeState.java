package dev.ochre.bench.work;

import java.nio.ByteBuffer;
import org.jocl.*;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.ThreadParams;

/** A thread's own queue and kernel, and the buffers that all threads share. */
@State(Scope.Thread)
public abstract class FacadeState {
    static final ByteBuffer SMALL_BLOCK = ByteBuffer.allocateDirect(Shape.SMALL_WRITE);

    cl_device_id device;
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem x;
    cl_mem y;

    @Setup
    public void join(ThreadParams thread) {
        Session session = Session.INSTANCE;
        Session.Lane lane = session.lane(thread.getThreadIndex());
        device = session.device;
        queue = lane.queue();
        kernel = lane.kernel();
        x = session.x;
        y = session.y;
    }
}
