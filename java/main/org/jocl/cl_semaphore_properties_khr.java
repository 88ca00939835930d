package org.jocl;

/** The properties of a semaphore. The terminating zero is implied. */
public final class cl_semaphore_properties_khr extends cl_abstract_properties {
    /** Creates an empty list. */
    public cl_semaphore_properties_khr() {}

    /**
     * Appends a list of devices, and its terminator.
     *
     * @param id the property's name
     * @param devices the devices
     */
    public void addProperty(long id, cl_device_id[] devices) {
        appendDevices(id, devices);
    }

    /**
     * Appends a list of handle types, and its terminator.
     *
     * @param id the property's name
     * @param values the types
     */
    public void addProperty(long id, long[] values) {
        appendList(id, values);
    }

    @Override
    boolean isList(long id) {
        return id == CL.CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR || id == CL.CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR;
    }

    @Override
    protected String propertyString(long value) {
        return switch ((int) value) {
            case CL.CL_SEMAPHORE_TYPE_KHR -> "CL_SEMAPHORE_TYPE_KHR";
            case CL.CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR -> "CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR";
            case CL.CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR -> "CL_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR";
            case CL.CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR -> "CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR";
            case CL.CL_SEMAPHORE_HANDLE_SYNC_FD_KHR -> "CL_SEMAPHORE_HANDLE_SYNC_FD_KHR";
            default -> UNKNOWN;
        };
    }

    @Override
    public String toString() {
        return "cl_semaphore_properties_khr[" + buildString() + "]";
    }
}
