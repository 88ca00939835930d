package org.jocl;

/** An OpenCL context. */
public final class cl_context extends NativePointerObject {
    /** Creates a blank handle, which stands for NULL until a call fills it in. */
    public cl_context() {}

    @Override
    Kind kind() {
        return Kind.CONTEXT;
    }

    @Override
    public String toString() {
        return describeAs("cl_context");
    }
}
