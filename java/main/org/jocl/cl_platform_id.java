package org.jocl;

/** An OpenCL platform. */
public final class cl_platform_id extends NativePointerObject {
    /** Creates a blank handle, which stands for NULL until a call fills it in. */
    public cl_platform_id() {}

    @Override
    Kind kind() {
        return Kind.PLATFORM;
    }

    @Override
    public String toString() {
        return describeAs("cl_platform_id");
    }
}
