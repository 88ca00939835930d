package dev.ochre.bench.work;

import static dev.ochre.bench.work.Shape.*;
import static org.jocl.CL.*;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jocl.*;

/** The {@code org.jocl} objects of this JVM, which last from one sample to the next. */
@SuppressWarnings("deprecation") // clCreateCommandQueue is the one constructor that every driver has.
final class Session {
    static final Session INSTANCE = new Session();

    /** What one thread uses. */
    record Lane(cl_command_queue queue, cl_kernel kernel) {}

    final cl_device_id device;
    final cl_context context;
    final cl_program program;
    final cl_mem x;
    final cl_mem y;
    private final Map<Integer, Lane> lanes = new ConcurrentHashMap<>();

    private Session() {
        cl_platform_id[] platforms = new cl_platform_id[PLATFORM + 1];
        check(clGetPlatformIDs(platforms.length, platforms, null));
        cl_device_id[] devices = new cl_device_id[DEVICE + 1];
        check(clGetDeviceIDs(platforms[PLATFORM], CL_DEVICE_TYPE_ALL, devices.length, devices, null));
        device = devices[DEVICE];
        context = made(clCreateContext(null, 1, new cl_device_id[] {device}, null, null, null));
        program = made(clCreateProgramWithSource(context, 1, new String[] {SOURCE}, null, null));
        check(clBuildProgram(program, 0, null, null, null, null));
        // These come first, so that the buffers in use are the last of the crowd.
        for (int i = Integer.getInteger("bench.live", 0); i > 0; i--) {
            buffer(64);
        }
        x = copyOf(new float[SMALL_WRITE / Float.BYTES]);
        y = copyOf(new float[SMALL_WRITE / Float.BYTES]);
    }

    Lane lane(int thread) {
        return lanes.computeIfAbsent(thread, unused -> new Lane(queue(), kernel()));
    }

    cl_command_queue queue() {
        return made(clCreateCommandQueue(context, device, 0, null));
    }

    cl_kernel kernel() {
        return made(clCreateKernel(program, "saxpy", null));
    }

    cl_mem buffer(long bytes) {
        return made(clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, null, null));
    }

    cl_mem copyOf(float[] contents) {
        long bytes = (long) Sizeof.cl_float * contents.length;
        return made(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, Pointer.to(contents), null));
    }

    /** An image of four floats to a pixel. */
    cl_mem image(long width, long height) {
        cl_image_format format = new cl_image_format();
        format.image_channel_order = CL_RGBA;
        format.image_channel_data_type = CL_FLOAT;
        cl_image_desc shape = new cl_image_desc();
        shape.image_type = CL_MEM_OBJECT_IMAGE2D;
        shape.image_width = width;
        shape.image_height = height;
        return made(clCreateImage(context, CL_MEM_READ_WRITE, format, shape, null, null));
    }

    /** Four arguments and a launch, written as JOCL's users write them. */
    static void enqueueSaxpy(cl_command_queue queue, cl_kernel kernel, cl_mem x, cl_mem y) {
        enqueueSaxpy(queue, kernel, 2, x, y);
    }

    static void enqueueSaxpy(cl_command_queue queue, cl_kernel kernel, float factor, cl_mem x, cl_mem y) {
        check(clSetKernelArg(kernel, 0, Sizeof.cl_float, Pointer.to(new float[] {factor})));
        check(clSetKernelArg(kernel, 1, Sizeof.cl_mem, Pointer.to(x)));
        check(clSetKernelArg(kernel, 2, Sizeof.cl_mem, Pointer.to(y)));
        check(clSetKernelArg(kernel, 3, Sizeof.cl_int, Pointer.to(new int[] {ITEMS})));
        check(clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[] {ITEMS}, null, 0, null, null));
    }

    static <T> T made(T object) {
        return Objects.requireNonNull(object, "OpenCL did not create the object");
    }
}
