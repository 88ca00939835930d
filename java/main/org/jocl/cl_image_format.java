package org.jocl;

/** The format of an image. */
public final class cl_image_format {
    /** The channels and their order, such as {@link CL#CL_RGBA}. */
    public int image_channel_order;

    /** The type of a channel, such as {@link CL#CL_FLOAT}. */
    public int image_channel_data_type;

    /** Creates one whose fields are all 0. */
    public cl_image_format() {}

    @Override
    public String toString() {
        return "cl_image_format[image_channel_order=" + CL.stringFor_cl_channel_order(image_channel_order)
                + ",image_channel_data_type=" + CL.stringFor_cl_channel_type(image_channel_data_type) + "]";
    }
}
