package app;

import static org.jocl.CL.*;

import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jocl.*;

/** A program that knows only JOCL 2.0.6. */
@SuppressWarnings("deprecation")
public final class Squares {
    final cl_context context;
    final cl_command_queue queue;

    Squares() {
        setExceptionsEnabled(true);
        cl_platform_id[] platforms = new cl_platform_id[1];
        clGetPlatformIDs(1, platforms, null);
        cl_device_id[] devices = new cl_device_id[1];
        clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, devices, null);
        cl_context_properties properties = new cl_context_properties();
        properties.addProperty(CL_CONTEXT_PLATFORM, platforms[0]);
        context = clCreateContext(properties, 1, devices, null, null, null);
        queue = clCreateCommandQueue(context, devices[0], 0, null);
    }

    public static void main(String[] arguments) throws InterruptedException {
        new Squares().run();
    }

    private void run() throws InterruptedException {
        String[] source = {"kernel void square(global int *a) { a[get_global_id(0)] *= a[get_global_id(0)]; }"};
        cl_program program = clCreateProgramWithSource(context, 1, source, null, null);
        clBuildProgram(program, 0, null, null, null, null);
        cl_kernel kernel = clCreateKernel(program, "square", null);

        int[] values = {1, 2, 3, 4};
        long bytes = (long) Sizeof.cl_int * values.length;
        cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, Pointer.to(values), null);
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(buffer));
        cl_event done = new cl_event();
        clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[] {values.length}, null, 0, null, done);
        CountDownLatch called = new CountDownLatch(1);
        clSetEventCallback(done, CL_COMPLETE, (event, status, latch) -> ((CountDownLatch) latch).countDown(), called);
        clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, Pointer.to(values), 0, null, null);
        System.out.println("squares " + Arrays.toString(values));
        if (called.await(2, TimeUnit.MINUTES)) {
            System.out.println("callback ran");
        }

        try {
            clCreateKernel(program, "cube", null);
        } catch (CLException e) {
            System.out.println(e.getClass().getName() + " " + e.getStatus());
        }
    }
}
