package org.jocl;

/** The properties of a context. The terminating zero is implied. */
public final class cl_context_properties extends cl_abstract_properties {
    /** Creates an empty list. */
    public cl_context_properties() {}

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
        return CL.stringFor_cl_context_properties((int) value);
    }

    @Override
    public String toString() {
        return "cl_context_properties[" + buildString() + "]";
    }
}
