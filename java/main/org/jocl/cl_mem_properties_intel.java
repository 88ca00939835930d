package org.jocl;

/** The properties of an allocation of unified shared memory. The terminating zero is implied. */
public final class cl_mem_properties_intel extends cl_abstract_properties {
    /** Creates an empty list. */
    public cl_mem_properties_intel() {}

    @Override
    protected String propertyString(long value) {
        return switch ((int) value) {
            case CL.CL_MEM_ALLOC_FLAGS_INTEL -> "CL_MEM_ALLOC_FLAGS_INTEL";
            default -> UNKNOWN;
        };
    }

    @Override
    public String toString() {
        return "cl_mem_properties_intel[" + buildString() + "]";
    }
}
