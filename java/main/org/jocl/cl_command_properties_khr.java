package org.jocl;

/** The properties of a recorded command. The terminating zero is implied. */
public final class cl_command_properties_khr extends cl_abstract_properties {
    /** Creates an empty list. */
    public cl_command_properties_khr() {}

    @Override
    protected String propertyString(long value) {
        return UNKNOWN;
    }

    @Override
    public String toString() {
        return "cl_command_properties_khr[" + buildString() + "]";
    }
}
