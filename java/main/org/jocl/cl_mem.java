package org.jocl;

/** An OpenCL buffer, image or pipe. */
public final class cl_mem extends NativePointerObject {
    /** Creates a blank handle, which stands for NULL until a call fills it in. */
    public cl_mem() {}

    @Override
    Kind kind() {
        return Kind.MEM;
    }

    @Override
    public String toString() {
        return describeAs("cl_mem");
    }
}
