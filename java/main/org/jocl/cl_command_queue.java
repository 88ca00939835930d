package org.jocl;

/** An OpenCL command queue. */
public final class cl_command_queue extends NativePointerObject {
    /** Creates a blank handle, which stands for NULL until a call fills it in. */
    public cl_command_queue() {}

    @Override
    Kind kind() {
        return Kind.QUEUE;
    }

    @Override
    public String toString() {
        return describeAs("cl_command_queue");
    }
}
