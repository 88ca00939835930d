package org.jocl;

/** The properties of a sampler. The terminating zero is implied. */
public final class cl_sampler_properties extends cl_abstract_properties {
    /** Creates an empty list. */
    public cl_sampler_properties() {}

    /**
     * Appends a property whose value is a {@code cl_bool}.
     *
     * @param id the property's name
     * @param value its value
     */
    public void addProperty(long id, boolean value) {
        addProperty(id, value ? 1L : 0L);
    }

    /**
     * Appends a property whose value is a {@code cl_float}.
     *
     * @param id the property's name
     * @param value its value
     */
    public void addProperty(long id, float value) {
        addProperty(id, Integer.toUnsignedLong(Float.floatToRawIntBits(value)));
    }

    @Override
    protected String propertyString(long value) {
        return CL.stringFor_cl_sampler_info((int) value);
    }

    @Override
    public String toString() {
        return "cl_sampler_properties[" + buildString() + "]";
    }
}
