package org.jocl;

/** The properties of a semaphore's re-import. The terminating zero is implied. */
public final class cl_semaphore_reimport_properties_khr extends cl_abstract_properties {
    /** Creates an empty list. */
    public cl_semaphore_reimport_properties_khr() {}

    @Override
    protected String propertyString(long value) {
        return UNKNOWN;
    }

    @Override
    public String toString() {
        return "cl_semaphore_reimport_properties_khr[" + buildString() + "]";
    }
}
