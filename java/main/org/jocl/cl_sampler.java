package org.jocl;

/** An OpenCL sampler. */
public final class cl_sampler extends NativePointerObject {
    /** Creates a blank handle, which stands for NULL until a call fills it in. */
    public cl_sampler() {}

    @Override
    Kind kind() {
        return Kind.SAMPLER;
    }

    @Override
    public String toString() {
        return describeAs("cl_sampler");
    }
}
