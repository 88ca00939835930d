package dev.ochre.bench.work;

import static dev.ochre.bench.work.Shape.*;
import static org.jocl.CL.*;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jocl.*;

/**
 * Creates, uses and releases objects of each kind in turn. A request is the number of rounds to run; the answer is
 * resident KiB, JNI global references, handle slots and threads.
 */
@SuppressWarnings("deprecation") // clCreateSampler is the one constructor that every driver has.
public final class Soak {
    private static final int BYTES = 256;
    private static final Path STATUS = Path.of("/proc/self/status");

    private final Session session = Session.INSTANCE;
    private final cl_context context = session.context;
    private final cl_command_queue queue = session.queue();
    private final List<Runnable> kinds = new ArrayList<>(List.of(
            this::bufferWithTransfers,
            this::subBuffer,
            this::hostPointerWithDestructor,
            this::userEventWithCallback,
            this::kernel,
            this::program,
            this::mapping,
            this::refusal));
    private final ByteBuffer direct = ByteBuffer.allocateDirect(BYTES);
    private final Semaphore callbacksRun = new Semaphore(0);
    private int callbacksDue;

    private Soak(boolean images) {
        if (images) {
            kinds.add(() -> clReleaseMemObject(session.image(4, 4)));
            kinds.add(
                    () -> clReleaseSampler(clCreateSampler(context, false, CL_ADDRESS_NONE, CL_FILTER_NEAREST, null)));
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException, JMException {
        setExceptionsEnabled(true);
        Soak soak = new Soak(Boolean.parseBoolean(arguments[0]));
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            soak.run(Integer.parseInt(line));
            System.gc();
            System.out.println("= " + residentKib() + " " + globalReferences() + " "
                    + LiveObjects.snapshot().handleSlots() + " "
                    + ManagementFactory.getThreadMXBean().getThreadCount());
        }
    }

    private void run(int rounds) throws InterruptedException {
        for (int round = 0; round < rounds; round++) {
            kinds.get(round % kinds.size()).run();
            // Queues and contexts are rare in real programs too, and slow to make on a GPU.
            if (round % 1000 == 0) {
                clReleaseCommandQueue(session.queue());
            }
            if (round % 10_000 == 0) {
                cl_device_id[] devices = {session.device};
                clReleaseContext(clCreateContext(null, 1, devices, (text, info, size, data) -> {}, null, null));
            }
        }
        clFinish(queue);
        if (!callbacksRun.tryAcquire(callbacksDue, 30, TimeUnit.SECONDS)) {
            throw new IllegalStateException(callbacksRun.availablePermits() + " of " + callbacksDue + " callbacks ran");
        }
        callbacksDue = 0;
    }

    private void bufferWithTransfers() {
        cl_mem buffer = session.buffer(BYTES);
        int mark = direct.getInt(0) + 1;
        cl_event written = new cl_event();
        clEnqueueWriteBuffer(queue, buffer, false, 0, BYTES, Pointer.to(direct.putInt(0, mark)), 0, null, written);
        expectCallback(written);
        byte[] read = new byte[BYTES];
        clEnqueueReadBuffer(queue, buffer, true, 0, BYTES, Pointer.to(read), 1, new cl_event[] {written}, null);
        clReleaseEvent(written);
        clReleaseMemObject(buffer);
        if (ByteBuffer.wrap(read).getInt() != mark) {
            throw new IllegalStateException("The read did not return what was written");
        }
    }

    private void subBuffer() {
        cl_mem parent = session.buffer(BYTES);
        cl_mem child = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, new cl_buffer_region(0, 64), null);
        clReleaseMemObject(parent);
        clReleaseMemObject(child);
    }

    private void hostPointerWithDestructor() {
        cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, Pointer.to(new byte[BYTES]), null);
        clSetMemObjectDestructorCallback(buffer, (memory, data) -> callbacksRun.release(), null);
        callbacksDue++;
        clReleaseMemObject(buffer);
    }

    private void userEventWithCallback() {
        cl_event event = clCreateUserEvent(context, null);
        expectCallback(event);
        clSetUserEventStatus(event, CL_COMPLETE);
        clReleaseEvent(event);
    }

    private void kernel() {
        cl_kernel kernel = session.kernel();
        Session.enqueueSaxpy(queue, kernel, session.x, session.y);
        clReleaseKernel(kernel);
    }

    private void program() {
        clReleaseProgram(clCreateProgramWithSource(context, 1, new String[] {SOURCE}, null, null));
    }

    private void mapping() {
        cl_mem buffer = session.buffer(BYTES);
        ByteBuffer view = clEnqueueMapBuffer(queue, buffer, true, CL_MAP_WRITE, 0, BYTES, 0, null, null, null);
        clEnqueueUnmapMemObject(queue, buffer, view.putInt(0, 1), 0, null, null);
        clReleaseMemObject(buffer);
    }

    private void refusal() {
        cl_mem buffer = session.buffer(BYTES);
        try {
            clEnqueueReadBuffer(queue, buffer, true, 0, BYTES, Pointer.to(new byte[1]), 0, null, null);
            throw new IllegalStateException("A read past the end of an array was accepted");
        } catch (CLException refused) {
            clReleaseMemObject(buffer);
        }
    }

    private void expectCallback(cl_event event) {
        clSetEventCallback(event, CL_COMPLETE, (completed, status, data) -> callbacksRun.release(), null);
        callbacksDue++;
    }

    /** Known on Linux only. */
    private static double residentKib() throws IOException {
        return Files.exists(STATUS) ? numberAfter("VmRSS:", Files.readString(STATUS)) : Double.NaN;
    }

    /** HotSpot ends a thread dump with these counts. */
    private static double globalReferences() throws JMException {
        String dump = (String) ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "threadPrint",
                        new Object[] {new String[0]},
                        new String[] {String[].class.getName()});
        return numberAfter("JNI global refs:", dump) + numberAfter("weak refs:", dump);
    }

    private static double numberAfter(String label, String text) {
        Matcher number = Pattern.compile(label + "\\s*(\\d+)").matcher(text);
        return number.find() ? Double.parseDouble(number.group(1)) : Double.NaN;
    }
}
