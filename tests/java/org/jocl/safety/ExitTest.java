package org.jocl.safety;

import static dev.ochre.testing.Checks.direct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExitTest {
    @ParameterizedTest
    @CsvSource({"finished, return", "blocked, return", "blocked, exit", "running, return", "running, exit"})
    void jvmExitsCleanlyWhateverIsPending(String work, String way) {
        Fork.Result result = Fork.of(Pending.class).run(work, way).succeeded();

        assertThat(result.output()).isEqualTo("leaving");
    }

    public static final class Pending {
        public static void main(String[] arguments) {
            TestDevice device = TestDevice.open();
            cl_mem buffer = device.buffer(4096);
            cl_event gate = device.userEvent();
            AtomicInteger calls = new AtomicInteger();
            clEnqueueBarrierWithWaitList(device.queue(), 1, new cl_event[] {gate}, null);
            for (int i = 0; i < 5000; i++) {
                cl_event event = new cl_event();
                clEnqueueReadBuffer(device.queue(), buffer, false, 0, 4096, Pointer.to(direct(4096)), 0, null, event);
                clSetEventCallback(event, CL_COMPLETE, (handle, status, data) -> calls.incrementAndGet(), null);
            }
            if (!arguments[0].equals("blocked")) {
                clSetUserEventStatus(gate, CL_COMPLETE);
                clFlush(device.queue());
                int awaited = arguments[0].equals("finished") ? 5000 : 1;
                Await.until("callbacks have run", () -> calls.get() >= awaited);
            }
            System.out.print("leaving");
            if (arguments[1].equals("exit")) {
                System.exit(0);
            }
        }
    }

    @Test
    void driverMayCallBackAfterTheClassLoaderIsClosed() {
        assertThat(Fork.of(Host.class).run().succeeded().stdout()).isEqualTo("done");
    }

    /** Loads {@link Guest} with an Ochre of its own, and opens the guest's gate only after dropping it. */
    public static final class Host {
        public static void main(String[] arguments) throws Exception {
            try (TestDevice device = TestDevice.open()) {
                cl_event gate = device.userEvent();
                runGuest(device.queue().getNativePointer(), gate.getNativePointer());
                for (int i = 0; i < 5; i++) {
                    System.gc();
                    Thread.sleep(20);
                }
                clSetUserEventStatus(gate, CL_COMPLETE);
                clFinish(device.queue());
                System.out.print("done");
            }
        }

        private static void runGuest(long queue, long gate) throws Exception {
            List<URL> path = new ArrayList<>();
            for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
                path.add(Path.of(entry).toUri().toURL());
            }
            try (var loader = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
                loader.loadClass(Guest.class.getName())
                        .getMethod("run", long.class, long.class)
                        .invoke(null, queue, gate);
            }
        }
    }

    public static final class Guest {
        public static void run(long queueAddress, long gateAddress) {
            setExceptionsEnabled(true);
            cl_command_queue queue = Interop.wrap(cl_command_queue.class, queueAddress);
            cl_event[] gate = {Interop.wrap(cl_event.class, gateAddress)};
            cl_context context = new cl_context();
            clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, Sizeof.cl_context, Pointer.to(context), null);
            cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 64, Pointer.to(new byte[64]), null);
            cl_event event = new cl_event();
            clEnqueueReadBuffer(queue, buffer, false, 0, 64, Pointer.to(ByteBuffer.allocateDirect(64)), 1, gate, event);
            clSetEventCallback(event, CL_COMPLETE, (handle, status, data) -> {}, null);
            clReleaseEvent(event);
            clReleaseMemObject(buffer);
        }
    }
}
