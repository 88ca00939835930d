package org.jocl;

/** A command of {@code cl_khr_command_buffer_mutable_dispatch}. Ochre does not bind that extension, so pass null. */
public final class cl_mutable_command_khr extends NativePointerObject {
    /** Creates a blank handle. */
    public cl_mutable_command_khr() {}
}
