package org.jocl;

/** The type and size of an image. */
public class cl_image_desc {
    /** Such as {@link CL#CL_MEM_OBJECT_IMAGE2D}. */
    public int image_type;

    /** The width in pixels. */
    public long image_width;

    /** The height in pixels, for 2D and 3D images. */
    public long image_height;

    /** The depth in pixels, for 3D images. */
    public long image_depth;

    /** The number of images in an array. */
    public long image_array_size;

    /** The bytes from row to row in host memory, or 0 for packed rows. */
    public long image_row_pitch;

    /** The bytes from slice to slice in host memory, or 0 for packed slices. */
    public long image_slice_pitch;

    /** 0, unless the device has {@code cl_khr_mipmap_image}. */
    public int num_mip_levels;

    /** Must be 0. */
    public int num_samples;

    /** The memory object that holds the pixels, or null. */
    public cl_mem buffer;

    /** Creates one whose fields are all 0. */
    public cl_image_desc() {}

    @Override
    public String toString() {
        return "cl_image_desc[image_type=" + CL.stringFor_cl_mem_object_type(image_type) + ",image_width=" + image_width
                + ",image_height=" + image_height + ",image_depth=" + image_depth + ",image_array_size="
                + image_array_size + ",image_row_pitch=" + image_row_pitch + ",image_slice_pitch=" + image_slice_pitch
                + ",num_mip_levels=" + num_mip_levels + ",num_samples=" + num_samples + ",buffer=" + buffer + "]";
    }
}
