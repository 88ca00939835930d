package dev.ochre.bench.work;

import static dev.ochre.ImageFormat.RGBA_FLOAT;
import static dev.ochre.bench.work.SurveyWork.*;
import static org.jocl.CL.*;

import dev.ochre.BufferedImages;
import dev.ochre.DeviceBuffer;
import dev.ochre.DeviceImage;
import dev.ochre.HostMemory;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferInt;
import java.awt.image.DataBufferUShort;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jocl.Pointer;
import org.jocl.cl_image_desc;
import org.jocl.cl_image_format;
import org.jocl.cl_mem;

/** The part of {@link SurveyWork} that needs images. */
final class ImageSurveyWork {
    private static final long[] ORIGIN = new long[3];
    private static final long[] ONE_PIXEL = {1, 1, 1};
    private static final int CHANNELS = 4;

    private final Map<String, Runnable> work = new HashMap<>();
    private final float[] array;
    private final ByteBuffer direct;
    private final int side;
    private final long[] whole;
    private final DeviceImage<float[]> image;

    private ImageSurveyWork(float[] array, ByteBuffer direct) {
        this.array = array;
        this.direct = direct;
        side = (int) Math.sqrt((double) array.length / CHANNELS);
        whole = new long[] {side, side, 1};
        image = CONTEXT.image(RGBA_FLOAT, side, side);
    }

    static Map<String, Runnable> of(DeviceBuffer<float[]> buffer, float[] array, ByteBuffer direct) {
        ImageSurveyWork survey = new ImageSurveyWork(array, direct);
        survey.transfers();
        survey.parts();
        survey.onTheDevice(buffer);
        survey.creations();
        survey.colourPictures();
        survey.greyPictures();
        return survey.work;
    }

    private void transfers() {
        work.put("writeImage", () -> finish(() -> image.write(array)));
        work.put("readImage", () -> image.readInto(array));
        work.put("writeImageDirect", () -> finish(() -> image.write(direct)));
        work.put("readImageDirect", () -> image.readInto(direct));
        work.put("writeImageAsync", () -> await(image.writeAsync(array)));
        work.put("readImageAsync", () -> await(QUEUE.readIntoAsync(image, array)));
        work.put("clWriteImage", () -> write(image.handle(), whole, Pointer.to(array)));
        work.put("clReadImage", () -> read(image.handle(), whole, Pointer.to(array)));
        work.put("clWriteImageDirect", () -> write(image.handle(), whole, Pointer.to(direct)));
        work.put("clReadImageDirect", () -> read(image.handle(), whole, Pointer.to(direct)));
    }

    private void parts() {
        DeviceImage<float[]> wide = CONTEXT.image(RGBA_FLOAT, side + 1, side);
        DeviceImage<float[]> region = wide.region(0, 0, side, side);
        float[] pixel = new float[CHANNELS];
        work.put("writeRegion", () -> finish(() -> region.write(array)));
        work.put("readRegion", () -> region.readInto(array));
        work.put("getPixel", () -> image.get(0, 0));
        work.put("setPixel", () -> finish(() -> image.set(0, 0, pixel)));
        work.put("clWriteImagePart", () -> write(wide.handle(), whole, Pointer.to(array)));
        work.put("clReadImagePart", () -> read(wide.handle(), whole, Pointer.to(array)));
        work.put("clReadImagePixel", () -> touch(image.handle()));
        work.put("clWriteImagePixel", () -> write(image.handle(), ONE_PIXEL, Pointer.to(pixel)));
    }

    private void onTheDevice(DeviceBuffer<float[]> buffer) {
        DeviceImage<float[]> other = CONTEXT.image(RGBA_FLOAT, side, side);
        cl_mem raw = image.handle();
        Pointer black = Pointer.to(new float[CHANNELS]);
        Map.<String, Runnable>of(
                        "fillImage", () -> image.fill(0f),
                        "imageToBuffer", () -> image.copyTo(buffer),
                        "bufferToImage", () -> buffer.copyTo(image),
                        "imageToImage", () -> image.copyTo(other),
                        "clFillImage", () -> clEnqueueFillImage(RAW, raw, black, ORIGIN, whole, 0, null, null),
                        "clImageToBuffer",
                                () -> clEnqueueCopyImageToBuffer(
                                        RAW, raw, buffer.handle(), ORIGIN, whole, 0, 0, null, null),
                        "clBufferToImage",
                                () -> clEnqueueCopyBufferToImage(
                                        RAW, buffer.handle(), raw, 0, ORIGIN, whole, 0, null, null),
                        "clImageToImage",
                                () -> clEnqueueCopyImage(
                                        RAW, raw, other.handle(), ORIGIN, ORIGIN, whole, 0, null, null))
                .forEach((name, enqueue) -> work.put(name, () -> finish(enqueue)));
    }

    private void creations() {
        work.put("emptyImage", () -> use(CONTEXT.image(RGBA_FLOAT, side, side)));
        work.put("imageOfDirect", () -> use(CONTEXT.image(RGBA_FLOAT, side, side, HostMemory.of(direct))));
        work.put("clEmptyImage", () -> use(create(CL_RGBA, CL_FLOAT, side, side, null)));
        work.put("clImageOfDirect", () -> use(create(CL_RGBA, CL_FLOAT, side, side, Pointer.to(direct))));
    }

    /** The forms in {@code org.jocl} know the picture's type, and reach into its array. */
    private void colourPictures() {
        int width = 2 * side;
        BufferedImage picture = new BufferedImage(width, width, BufferedImage.TYPE_INT_ARGB);
        DeviceImage<byte[]> uploaded = BufferedImages.upload(CONTEXT, picture);
        work.put("upload", () -> use(BufferedImages.upload(CONTEXT, picture)));
        work.put("download", () -> BufferedImages.download(uploaded));
        work.put("clImageOfPicture", () -> {
            int[] pixels = swapRedAndBlue(colours(picture).clone());
            use(create(CL_RGBA, CL_UNORM_INT8, width, width, Pointer.to(pixels)));
        });
        work.put("clImageToPicture", () -> {
            int[] pixels = colours(new BufferedImage(width, width, BufferedImage.TYPE_INT_ARGB));
            read(uploaded.handle(), new long[] {width, width, 1}, Pointer.to(pixels));
            swapRedAndBlue(pixels);
        });
    }

    private void greyPictures() {
        int width = 4 * side;
        int height = 2 * side;
        BufferedImage picture = new BufferedImage(width, height, BufferedImage.TYPE_USHORT_GRAY);
        DeviceImage<short[]> uploaded = BufferedImages.uploadGrey16(CONTEXT, picture);
        work.put("uploadGrey", () -> use(BufferedImages.uploadGrey16(CONTEXT, picture)));
        work.put("downloadGrey", () -> BufferedImages.downloadGrey16(uploaded));
        work.put("clImageOfGrey", () -> use(create(CL_R, CL_UNORM_INT16, width, height, levels(picture))));
        work.put("clImageToGrey", () -> {
            Pointer target = levels(new BufferedImage(width, height, BufferedImage.TYPE_USHORT_GRAY));
            read(uploaded.handle(), new long[] {width, height, 1}, target);
        });
    }

    private static int[] colours(BufferedImage picture) {
        return ((DataBufferInt) picture.getRaster().getDataBuffer()).getData();
    }

    private static Pointer levels(BufferedImage picture) {
        return Pointer.to(((DataBufferUShort) picture.getRaster().getDataBuffer()).getData());
    }

    private static int[] swapRedAndBlue(int[] pixels) {
        for (int i = 0; i < pixels.length; i++) {
            pixels[i] = (pixels[i] & 0xff00ff00) | Integer.rotateLeft(pixels[i] & 0x00ff00ff, 16);
        }
        return pixels;
    }

    private static cl_mem create(int order, int type, int width, int height, Pointer contents) {
        cl_image_format format = new cl_image_format();
        format.image_channel_order = order;
        format.image_channel_data_type = type;
        cl_image_desc shape = new cl_image_desc();
        shape.image_type = CL_MEM_OBJECT_IMAGE2D;
        shape.image_width = width;
        shape.image_height = height;
        return clCreateImage(
                CONTEXT.handle(), contents == null ? 0 : CL_MEM_COPY_HOST_PTR, format, shape, contents, null);
    }

    private static void write(cl_mem target, long[] region, Pointer source) {
        finish(() -> clEnqueueWriteImage(RAW, target, true, ORIGIN, region, 0, 0, source, 0, null, null));
    }

    private static void read(cl_mem source, long[] region, Pointer target) {
        clEnqueueReadImage(RAW, source, true, ORIGIN, region, 0, 0, target, 0, null, null);
    }

    private static void touch(cl_mem source) {
        read(source, ONE_PIXEL, Pointer.to(new float[CHANNELS]));
    }

    private static void use(cl_mem made) {
        touch(made);
        clReleaseMemObject(made);
    }

    private static void use(DeviceImage<?> made) {
        try (made) {
            touch(made.handle());
        }
    }
}
