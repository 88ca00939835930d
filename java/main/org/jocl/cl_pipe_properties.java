package org.jocl;

/** The properties of a pipe. The terminating zero is implied. */
public final class cl_pipe_properties extends cl_abstract_properties {
    /** Creates an empty list. */
    public cl_pipe_properties() {}

    @Override
    protected String propertyString(long value) {
        return UNKNOWN;
    }

    @Override
    public String toString() {
        return "cl_pipe_properties[" + buildString() + "]";
    }
}
