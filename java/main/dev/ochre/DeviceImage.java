package dev.ochre;

import static dev.ochre.internal.handle.Calls.check;
import static dev.ochre.internal.handle.Calls.created;
import static org.jocl.CL.CL_IMAGE_DEPTH;
import static org.jocl.CL.CL_IMAGE_ELEMENT_SIZE;
import static org.jocl.CL.CL_IMAGE_FORMAT;
import static org.jocl.CL.CL_IMAGE_HEIGHT;
import static org.jocl.CL.CL_IMAGE_WIDTH;
import static org.jocl.CL.CL_MEM_COPY_HOST_PTR;
import static org.jocl.CL.CL_MEM_OBJECT_IMAGE2D;
import static org.jocl.CL.CL_MEM_OBJECT_IMAGE3D;
import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.jocl.CL.CL_MEM_TYPE;
import static org.jocl.CL.clCreateImage;
import static org.jocl.CL.clEnqueueReadImage;
import static org.jocl.CL.clEnqueueWriteImage;
import static org.jocl.CL.clGetImageInfo;

import dev.ochre.CommandQueue.Command;
import dev.ochre.error.InvalidHostPtrException;
import dev.ochre.internal.handle.Info;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.lease.Lease;
import dev.ochre.internal.lease.Reclaimer;
import org.jocl.Pointer;
import org.jocl.cl_image_desc;
import org.jocl.cl_image_format;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

/**
 * A 2D or 3D image on the device. Its arrays hold the channels of each pixel, row after row, with no padding. {@link
 * Context#image(ImageFormat, int, int)} and {@link BufferedImages#upload} make one.
 *
 * @param <A> the type of the arrays that hold its channels
 */
public final class DeviceImage<A> extends DeviceMemory<A> {
    private final ImageFormat<A> format;
    private final Shape shape;
    /** Where the pixels start in the image of {@link #openHandle()}, which a region shares with its image. */
    private final long[] origin;
    /** Whether that image has other pixels too. */
    private final boolean isPart;
    /** Keeps the image that this is a region of from being collected. */
    private final @Nullable DeviceImage<A> whole;

    private DeviceImage(Context context, cl_mem handle, ImageFormat<A> format, Shape shape, Lease.Release onRelease) {
        super(context, handle, format.elementType(), shape.lengthAs(format), onRelease, context.lease);
        this.format = format;
        this.shape = shape;
        this.origin = new long[3];
        this.isPart = false;
        this.whole = null;
    }

    private DeviceImage(DeviceImage<A> whole, cl_mem handle, long[] origin, Shape shape) {
        super(
                whole.context,
                handle,
                whole.type(),
                shape.lengthAs(whole.format),
                end -> {},
                whole.context.lease,
                whole.lease);
        this.format = whole.format;
        this.shape = shape;
        this.origin = origin;
        this.isPart = whole.isPart || !shape.equals(whole.shape);
        this.whole = whole;
    }

    static <A> DeviceImage<A> copyOf(Context context, ImageFormat<A> format, HostMemory source, int... sizes) {
        DeviceImage<A> filled = tryCopyAtCreation(context, format, source, sizes);
        DeviceImage<A> image = filled != null ? filled : create(context, format, sizes);
        try {
            if (filled != null) {
                source.requireSourceOf(image);
            } else {
                image.write(context.serviceQueue(), source);
                // A blocking write may return before the data has arrived, and the first use is on another queue.
                context.serviceQueue().finish();
            }
            return image;
        } catch (RuntimeException | Error failure) {
            image.close();
            throw failure;
        }
    }

    /** On a CPU that saves a command. A GPU's driver would keep a copy on the host, and be slower than a write. */
    private static <A> @Nullable DeviceImage<A> tryCopyAtCreation(
            Context context, ImageFormat<A> format, HostMemory source, int[] sizes) {
        if (!source.isReachable() || !context.device().types().contains(Device.Type.CPU)) {
            return null;
        }
        source.requireAccessible();
        try {
            return create(context, format, source.pointer, sizes);
        } catch (InvalidHostPtrException tooShort) {
            return null; // The write says so in elements.
        }
    }

    DeviceImage<A> blankLike() {
        return shape.volume
                ? create(context, format, shape.width, shape.height, shape.depth)
                : create(context, format, shape.width, shape.height);
    }

    /** Makes an image of two or three sizes. */
    static <A> DeviceImage<A> create(Context context, ImageFormat<A> format, int... sizes) {
        return create(context, format, null, sizes);
    }

    private static <A> DeviceImage<A> create(
            Context context, ImageFormat<A> format, @Nullable Pointer contents, int[] sizes) {
        long flags = contents == null ? CL_MEM_READ_WRITE : CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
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
                () -> created(clCreateImage(context.handle(), flags, layout, description, contents, null)),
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

    /**
     * {@return a view of a rectangle of this image, through all its planes}
     *
     * @param x its first column
     * @param y its first row
     * @param width pixels in a row
     * @param height rows
     * @see #region(int, int, int, int, int, int)
     */
    public DeviceImage<A> region(int x, int y, int width, int height) {
        return region(x, y, 0, width, height, depth());
    }

    /**
     * {@return a view of a box of this image, which is closed with it} It can be read, written, filled and copied like
     * an image of its size. OpenCL has no handle for it, so a kernel cannot take it.
     *
     * @param x its first column
     * @param y its first row
     * @param z its first plane
     * @param width pixels in a row
     * @param height rows
     * @param depth planes
     */
    public DeviceImage<A> region(int x, int y, int z, int width, int height, int depth) {
        boolean isInside = (x | y | z | width | height | depth) >= 0
                && width <= width() - x
                && height <= height() - y
                && depth <= depth() - z;
        Shape part = new Shape(shape.volume, width, height, depth, shape.pixelBytes);
        if (!isInside) {
            throw new IndexOutOfBoundsException(width + "x" + height + "x" + depth + " pixels at (" + x + ", " + y
                    + ", " + z + ") are not within " + this);
        }
        long[] start = {origin[0] + x, origin[1] + y, origin[2] + z};
        return Kind.MEMORY.share(openHandle(), own -> new DeviceImage<>(this, own, start, part));
    }

    /**
     * {@return the channels of one pixel of the first plane} Each call is a blocking transfer.
     *
     * @param x its column
     * @param y its row
     */
    public A get(int x, int y) {
        try (DeviceImage<A> one = region(x, y, 0, 1, 1, 1)) {
            return one.read();
        }
    }

    /**
     * Replaces one pixel of the first plane. Each call is a blocking transfer.
     *
     * @param x its column
     * @param y its row
     * @param pixel its channels
     */
    public void set(int x, int y, A pixel) {
        requireOnePixel(pixel);
        try (DeviceImage<A> one = region(x, y, 0, 1, 1, 1)) {
            one.write(pixel);
        }
    }

    /**
     * Enqueues setting every pixel, on the default queue.
     *
     * @param pixel the channels of one pixel, as {@link #read()} gives them
     */
    public void fill(A pixel) {
        requireOnePixel(pixel);
        requireOpen();
        if (length() > 0) {
            Fills.fill(context.queue(), this, Fills.bytesOf(type(), pixel));
        }
    }

    /**
     * Enqueues setting every channel of every pixel, on the default queue.
     *
     * @param value a number that the arrays hold exactly, so 255 and not 1 for the brightest of {@link ImageFormat#R8}
     */
    public void fill(Number value) {
        A channel = SingleElements.arrayOf(type(), value);
        A pixel = type().newArray(channels());
        for (int i = 0; i < channels(); i++) {
            System.arraycopy(channel, 0, pixel, i * type().places(), type().places());
        }
        fill(pixel);
    }

    boolean isVolume() {
        return shape.volume;
    }

    private int channels() {
        return (int) (shape.pixelBytes / type().bytes());
    }

    private void requireOnePixel(A pixel) {
        int given = type().lengthOf(pixel);
        if (given != channels()) {
            throw new IllegalArgumentException(
                    "a pixel of " + format + " has " + channels() + " elements, but was given " + given);
        }
    }

    /**
     * {@inheritDoc}
     *
     * @throws IllegalStateException also for a {@linkplain #region region} that is not the whole image
     */
    @Override
    public cl_mem handle() {
        if (isPart) {
            throw new IllegalStateException("a " + this + " has no handle; copy it to an image of its own");
        }
        return openHandle();
    }

    @Override
    long token() {
        if (isPart) {
            throw new IllegalArgumentException("a kernel cannot take a " + this + "; copy it to an image of its own");
        }
        return super.token();
    }

    int imageType() {
        return shape.volume ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D;
    }

    long[] origin() {
        return origin;
    }

    long[] sizes() {
        return new long[] {width(), height(), depth()};
    }

    @Override
    Command readCommand(boolean blocking, Pointer host) {
        return unlessEmpty((queue, count, waits, event) ->
                clEnqueueReadImage(queue, openHandle(), blocking, origin, sizes(), 0, 0, host, count, waits, event));
    }

    @Override
    Command writeCommand(boolean blocking, Pointer host) {
        return unlessEmpty((queue, count, waits, event) ->
                clEnqueueWriteImage(queue, openHandle(), blocking, origin, sizes(), 0, 0, host, count, waits, event));
    }

    @Override
    public String toString() {
        return (whole == null ? "image " : "region ") + width() + "x" + height() + (shape.volume ? "x" + depth() : "")
                + " " + format;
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

        long lengthAs(ImageFormat<?> format) {
            return pixelBytes * width * height * depth / format.elementType().bytes();
        }
    }
}
