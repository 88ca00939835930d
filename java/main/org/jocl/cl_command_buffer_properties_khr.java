package org.jocl;

/** The properties of a command buffer. The terminating zero is implied. */
public final class cl_command_buffer_properties_khr extends cl_abstract_properties {
    /** Creates an empty list. */
    public cl_command_buffer_properties_khr() {}

    @Override
    protected String propertyString(long value) {
        return switch ((int) value) {
            case CL.CL_COMMAND_BUFFER_FLAGS_KHR -> "CL_COMMAND_BUFFER_FLAGS_KHR";
            default -> UNKNOWN;
        };
    }

    @Override
    public String toString() {
        return "cl_command_buffer_properties_khr[" + buildString() + "]";
    }
}
