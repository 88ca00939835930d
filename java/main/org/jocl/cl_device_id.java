package org.jocl;

/** An OpenCL device or sub-device. */
public final class cl_device_id extends NativePointerObject {
    /** Creates a blank handle, which stands for NULL until a call fills it in. */
    public cl_device_id() {}

    @Override
    Kind kind() {
        return Kind.DEVICE;
    }

    @Override
    public String toString() {
        return describeAs("cl_device_id");
    }
}
