package org.jocl;

/** A command buffer of the experimental {@code cl_khr_command_buffer}. */
public final class cl_command_buffer_khr extends NativePointerObject {
    /** Creates a blank handle, which stands for NULL until a call fills it in. */
    public cl_command_buffer_khr() {}

    @Override
    Kind kind() {
        return Kind.COMMAND_BUFFER;
    }

    @Override
    public String toString() {
        return describeAs("cl_command_buffer_khr");
    }
}
