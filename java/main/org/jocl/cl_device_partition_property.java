package org.jocl;

/** The properties of a partition into sub-devices. The terminating zero is implied. */
public final class cl_device_partition_property extends cl_abstract_properties {
    /** Creates an empty list. */
    public cl_device_partition_property() {}

    /**
     * Appends a property whose value is a platform.
     *
     * @param id the property's name
     * @param value the platform, or null for NULL
     */
    public void addProperty(long id, cl_platform_id value) {
        addProperty(id, value == null ? 0 : value.getNativePointer());
    }

    @Override
    protected String propertyString(long value) {
        return CL.stringFor_cl_device_partition_property((int) value);
    }

    @Override
    public String toString() {
        return "cl_device_partition_property[" + buildString() + "]";
    }
}
