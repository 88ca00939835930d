package dev.ochre;

import static dev.ochre.internal.handle.Calls.check;
import static dev.ochre.internal.handle.Calls.created;
import static org.jocl.CL.CL_IMAGE_DEPTH;
import static org.jocl.CL.CL_IMAGE_ELEMENT_SIZE;
import static org.jocl.CL.CL_IMAGE_FORMAT;
import static org.jocl.CL.CL_IMAGE_HEIGHT;
import static org.jocl.CL.CL_IMAGE_WIDTH;
import static org.jocl.CL.CL_MEM_OBJECT_IMAGE2D;
import static org.jocl.CL.CL_MEM_OBJECT_IMAGE3D;
import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.jocl.CL.CL_MEM_TYPE;
import static org.jocl.CL.clCreateImage;
import static org.jocl.CL.clEnqueueReadImage;
import static org.jocl.CL.clEnqueueWriteImage;
import static org.jocl.CL.clGetImageInfo;

import dev.ochre.CommandQueue.Command;
import dev.ochre.internal.handle.Info;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.lease.Lease;
import dev.ochre.internal.lease.Reclaimer;
import org.jocl.Pointer;
import org.jocl.cl_image_desc;
import org.jocl.cl_image_format;
import org.jocl.cl_mem;

/**
 * A 2D or 3D image on the device. Its arrays hold the channels of each pixel, row after row, with no padding. {@link
 * Context#image(ImageFormat, int, int)} and {@link BufferedImages#upload} make one.
 *
 * @param <A> the type of the arrays that hold its channels
 */
public final class DeviceImage<A> extends DeviceMemory<A> {
    private static final long[] ORIGIN = {0, 0, 0};

    private final ImageFormat<A> format;
    private final Shape shape;

    private DeviceImage(Context context, cl_mem handle, ImageFormat<A> format, Shape shape, Lease.Release onRelease) {
        super(
                context,
                handle,
                format.elementType(),
                shape.bytes() / format.elementType().bytes(),
                onRelease,
                context.lease);
        this.format = format;
        this.shape = shape;
    }

    /** Makes an image of two or three sizes. */
    static <A> DeviceImage<A> create(Context context, ImageFormat<A> format, int... sizes) {
        cl_image_format layout = new cl_image_format();
        layout.image_channel_order = format.channelOrder();
        layout.image_channel_data_type = format.channelType();
        cl_image_desc description = new cl_image_desc();
        description.image_type = sizes.length == 3 ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D;
        description.image_width = sizes[0];
        description.image_height = sizes[1];
        description.image_depth = sizes.length == 3 ? sizes[2] : 1;
        // An estimate is enough to decide when to collect.
        long bytes = description.image_width
                * description.image_height
                * description.image_depth
                * 4
                * format.elementType().bytes();
        Reclaimer reclaimer = context.reclaimer;
        return reclaimer.allocate(
                bytes,
                () -> created(clCreateImage(context.handle(), CL_MEM_READ_WRITE, layout, description, null, null)),
                handle -> new DeviceImage<>(context, handle, format, Shape.of(handle), end -> reclaimer.freed(bytes)));
    }

    /**
     * {@return an image for a handle} It takes a reference of its own.
     *
     * @param <A> the type of the arrays that hold its channels
     * @param context the context that the handle belongs to
     * @param handle a 2D or 3D image from {@code org.jocl}
     * @param type the Java type of a channel
     */
    public static <A> DeviceImage<A> wrap(Context context, cl_mem handle, ElementType<A> type) {
        Shape shape = Shape.of(handle);
        int[] layout = new int[2];
        check(clGetImageInfo(handle, CL_IMAGE_FORMAT, 2 * Integer.BYTES, Pointer.to(layout), null));
        ImageFormat<A> format = new ImageFormat<>(layout[0], layout[1], type);
        return Kind.MEMORY.adopt(
                context.handle(), handle, own -> new DeviceImage<>(context, own, format, shape, end -> {}));
    }

    /** {@return the layout of a pixel} */
    public ImageFormat<A> format() {
        return format;
    }

    /** {@return the number of pixels in a row} */
    public int width() {
        return shape.width;
    }

    /** {@return the number of rows} */
    public int height() {
        return shape.height;
    }

    /** {@return the number of planes, 1 for a 2D image} */
    public int depth() {
        return shape.depth;
    }

    int imageType() {
        return shape.volume ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D;
    }

    @Override
    Command readCommand(boolean blocking, Pointer host) {
        return (queue, count, waits, event) ->
                clEnqueueReadImage(queue, handle(), blocking, ORIGIN, shape.region(), 0, 0, host, count, waits, event);
    }

    @Override
    Command writeCommand(boolean blocking, Pointer host) {
        return (queue, count, waits, event) ->
                clEnqueueWriteImage(queue, handle(), blocking, ORIGIN, shape.region(), 0, 0, host, count, waits, event);
    }

    @Override
    public String toString() {
        return "image " + width() + "x" + height() + (shape.volume ? "x" + depth() : "") + " " + format;
    }

    private record Shape(boolean volume, int width, int height, int depth, long pixelBytes) {
        static Shape of(cl_mem image) {
            int type = Kind.MEMORY.info(image).int32(CL_MEM_TYPE);
            if (type != CL_MEM_OBJECT_IMAGE2D && type != CL_MEM_OBJECT_IMAGE3D) {
                throw new IllegalArgumentException(image + " is not a 2D or 3D image");
            }
            Info info = (name, size, value, out) -> clGetImageInfo(image, name, size, value, out);
            return new Shape(
                    type == CL_MEM_OBJECT_IMAGE3D,
                    (int) info.int64(CL_IMAGE_WIDTH),
                    (int) info.int64(CL_IMAGE_HEIGHT),
                    (int) Math.max(1, info.int64(CL_IMAGE_DEPTH)),
                    info.int64(CL_IMAGE_ELEMENT_SIZE));
        }

        long bytes() {
            return pixelBytes * width * height * depth;
        }

        long[] region() {
            return new long[] {width, height, depth};
        }
    }
}
