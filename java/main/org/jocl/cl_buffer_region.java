package org.jocl;

/** The part of a buffer that a sub-buffer covers. */
public final class cl_buffer_region {
    /** The offset in bytes. */
    public long origin;

    /** The size in bytes. */
    public long size;

    /** Creates one whose fields are all 0. */
    public cl_buffer_region() {}

    /**
     * Creates a region.
     *
     * @param origin the offset in bytes
     * @param size the size in bytes
     */
    public cl_buffer_region(long origin, long size) {
        this.origin = origin;
        this.size = size;
    }

    @Override
    public String toString() {
        return "cl_buffer_region[origin=" + origin + ",size=" + size + "]";
    }
}
