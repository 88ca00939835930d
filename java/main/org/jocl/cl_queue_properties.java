package org.jocl;

/** The properties of a command queue. The terminating zero is implied. */
public final class cl_queue_properties extends cl_abstract_properties {
    /** Creates an empty list. */
    public cl_queue_properties() {}

    @Override
    protected String propertyString(long value) {
        return switch ((int) value) {
            case CL.CL_QUEUE_PROPERTIES -> "CL_QUEUE_PROPERTIES";
            case CL.CL_QUEUE_SIZE -> "CL_QUEUE_SIZE";
            default -> UNKNOWN;
        };
    }

    @Override
    public String toString() {
        return "cl_queue_properties[" + buildString() + "]";
    }
}
