package demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.jocl.CL.*;

import java.io.IOException;
import java.io.InputStream;
import org.jocl.*;

/** The filters of filters.cl, run through {@code org.jocl.CL} as any JOCL program would. */
final class DeviceFilters implements AutoCloseable {
    private final cl_device_id device;
    private final cl_context context;
    private final cl_command_queue queue;
    private final cl_program program;
    private final cl_kernel blur;
    private final cl_kernel edges;

    @SuppressWarnings("deprecation") // macOS has no clCreateCommandQueueWithProperties.
    DeviceFilters() throws IOException {
        device = findDevice();
        setExceptionsEnabled(true);
        context = clCreateContext(null, 1, new cl_device_id[] {device}, null, null, null);
        queue = clCreateCommandQueue(context, device, 0, null);
        try (InputStream source = DeviceFilters.class.getResourceAsStream("/filters.cl")) {
            String[] sources = {new String(source.readAllBytes(), UTF_8)};
            program = clCreateProgramWithSource(context, 1, sources, null, null);
        }
        clBuildProgram(program, 0, null, null, null, null);
        blur = clCreateKernel(program, "blur", null);
        edges = clCreateKernel(program, "edges", null);
    }

    /** The first GPU, or else the first device of any kind. */
    private static cl_device_id findDevice() {
        setExceptionsEnabled(true);
        int[] count = {0};
        clGetPlatformIDs(0, null, count);
        cl_platform_id[] platforms = new cl_platform_id[count[0]];
        clGetPlatformIDs(platforms.length, platforms, null);

        setExceptionsEnabled(false);
        cl_device_id[] found = new cl_device_id[1];
        for (long type : new long[] {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL}) {
            for (cl_platform_id platform : platforms) {
                if (clGetDeviceIDs(platform, type, 1, found, null) == CL_SUCCESS) {
                    return found[0];
                }
            }
        }
        throw getLastFailure();
    }

    String deviceName() {
        long[] size = {0};
        clGetDeviceInfo(device, CL_DEVICE_NAME, 0, null, size);
        byte[] name = new byte[(int) size[0]];
        clGetDeviceInfo(device, CL_DEVICE_NAME, name.length, Pointer.to(name), null);
        return new String(name, UTF_8).trim();
    }

    Picture apply(Picture picture) {
        int bytes = picture.pixels.length;
        cl_mem image = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, Pointer.to(picture.pixels), null);
        cl_mem blurred = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, null, null);
        launch(blur, image, blurred, picture);
        launch(edges, blurred, image, picture);
        Picture result = new Picture(picture.width, picture.height);
        clEnqueueReadBuffer(queue, image, CL_TRUE, 0, bytes, Pointer.to(result.pixels), 0, null, null);
        clReleaseMemObject(blurred);
        clReleaseMemObject(image);
        return result;
    }

    private void launch(cl_kernel kernel, cl_mem in, cl_mem out, Picture size) {
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(in));
        clSetKernelArg(kernel, 1, Sizeof.cl_mem, Pointer.to(out));
        clSetKernelArg(kernel, 2, Sizeof.cl_int, Pointer.to(new int[] {size.width}));
        clSetKernelArg(kernel, 3, Sizeof.cl_int, Pointer.to(new int[] {size.height}));
        clEnqueueNDRangeKernel(queue, kernel, 2, null, new long[] {size.width, size.height}, null, 0, null, null);
    }

    /** Asks for a kernel by a misspelt name, and returns the status. */
    int makeMistake() {
        int[] status = {0};
        clCreateKernel(program, "blurr", status);
        return status[0];
    }

    @Override
    public void close() {
        clReleaseKernel(edges);
        clReleaseKernel(blur);
        clReleaseProgram(program);
        clReleaseCommandQueue(queue);
        clReleaseContext(context);
    }
}
