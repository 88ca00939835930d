package org.jocl;

/** A semaphore of {@code cl_khr_semaphore}. */
public final class cl_semaphore_khr extends NativePointerObject {
    /** Creates a blank handle, which stands for NULL until a call fills it in. */
    public cl_semaphore_khr() {}

    @Override
    Kind kind() {
        return Kind.SEMAPHORE;
    }

    @Override
    public String toString() {
        return describeAs("cl_semaphore_khr");
    }
}
