package app;

import static org.jocl.CL.*;

import java.util.Arrays;
import org.jocl.*;
import org.jocl.blast.CLBlast;

/** Hands JOCL's handles to JOCLBlast's native code, and waits for the event that it writes back. */
public final class Axpy {
    public static void main(String[] arguments) {
        Squares device = new Squares();
        float[] xs = {1, 2, 3};
        float[] ys = {10, 20, 30};
        cl_mem x = clCreateBuffer(device.context, CL_MEM_COPY_HOST_PTR, 12, Pointer.to(xs), null);
        cl_mem y = clCreateBuffer(device.context, CL_MEM_COPY_HOST_PTR, 12, Pointer.to(ys), null);

        CLBlast.setExceptionsEnabled(true);
        cl_event done = new cl_event();
        CLBlast.CLBlastSaxpy(3, 2f, x, 0, 1, y, 0, 1, device.queue, done);
        clWaitForEvents(1, new cl_event[] {done});
        clReleaseEvent(done);

        clEnqueueReadBuffer(device.queue, y, CL_TRUE, 0, 12, Pointer.to(ys), 0, null, null);
        System.out.println("axpy " + Arrays.toString(ys));
    }
}
