package org.jocl;

/** An OpenCL kernel. */
public final class cl_kernel extends NativePointerObject {
    /** Creates a blank handle, which stands for NULL until a call fills it in. */
    public cl_kernel() {}

    @Override
    Kind kind() {
        return Kind.KERNEL;
    }

    @Override
    public String toString() {
        return describeAs("cl_kernel");
    }
}
