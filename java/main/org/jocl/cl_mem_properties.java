package org.jocl;

/** The properties of a buffer or an image. The terminating zero is implied. */
public final class cl_mem_properties extends cl_abstract_properties {
    /** Creates an empty list. */
    public cl_mem_properties() {}

    /**
     * Appends a list of devices, and its terminator.
     *
     * @param id the property's name
     * @param devices the devices
     */
    public void addProperty(long id, cl_device_id[] devices) {
        appendDevices(id, devices);
    }

    @Override
    boolean isList(long id) {
        return id == CL.CL_MEM_DEVICE_HANDLE_LIST_KHR;
    }

    @Override
    protected String propertyString(long value) {
        return switch ((int) value) {
            case CL.CL_MEM_DEVICE_HANDLE_LIST_KHR -> "CL_MEM_DEVICE_HANDLE_LIST_KHR";
            case CL.CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR -> "CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR";
            case CL.CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KHR -> "CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KHR";
            case CL.CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR -> "CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR";
            default -> UNKNOWN;
        };
    }

    @Override
    public String toString() {
        return "cl_mem_properties[" + buildString() + "]";
    }
}
