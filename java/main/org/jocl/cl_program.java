package org.jocl;

/** An OpenCL program. */
public final class cl_program extends NativePointerObject {
    /** Creates a blank handle, which stands for NULL until a call fills it in. */
    public cl_program() {}

    @Override
    Kind kind() {
        return Kind.PROGRAM;
    }

    @Override
    public String toString() {
        return describeAs("cl_program");
    }
}
