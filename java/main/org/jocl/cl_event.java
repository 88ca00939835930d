package org.jocl;

/** An OpenCL event. */
public final class cl_event extends NativePointerObject {
    /** Creates a blank handle, which stands for NULL until a call fills it in. */
    public cl_event() {}

    @Override
    Kind kind() {
        return Kind.EVENT;
    }

    @Override
    public String toString() {
        return describeAs("cl_event");
    }
}
