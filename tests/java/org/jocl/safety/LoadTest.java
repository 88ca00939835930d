package org.jocl.safety;

import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.ramp;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ochre.testing.Await;
import dev.ochre.testing.TestDevice;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jocl.*;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoadTest {
    private static final int MANY = 100_000;

    @RegisterExtension
    final TestDevice device = new TestDevice();

    private static void together(ExecutorService executor, int tasks, IntConsumer task) {
        try {
            CompletableFuture.allOf(IntStream.range(0, tasks)
                            .mapToObj(i -> CompletableFuture.runAsync(() -> task.accept(i), executor))
                            .toArray(CompletableFuture<?>[]::new))
                    .orTimeout(5, TimeUnit.MINUTES)
                    .join();
        } finally {
            executor.shutdown();
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // Yielding moves a virtual thread between carriers.
    private void addOnOwnQueue(cl_program program, int start, int rounds) {
        cl_command_queue queue = device.newQueue(0);
        cl_kernel kernel = device.own(clCreateKernel(program, "add", null));
        int[] value = {start};
        for (int round = 0; round < rounds; round++) {
            cl_mem buffer = clCreateBuffer(device.context(), CL_MEM_COPY_HOST_PTR, 4, Pointer.to(value), null);
            clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(buffer));
            clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[] {1}, null, 0, null, null);
            clEnqueueReadBuffer(queue, buffer, true, 0, 4, Pointer.to(value), 0, null, null);
            clReleaseMemObject(buffer);
            Thread.yield();
        }
        assertThat(value).containsExactly(start + rounds);
    }

    private cl_program adder() {
        device.skipOnDefect("Oclgrind", "it is not thread-safe");
        return device.program("kernel void add(global int *a) { a[0]++; }");
    }

    @Test
    void eightThreadsShareAContext() {
        cl_program program = adder();

        together(Executors.newFixedThreadPool(8), 8, thread -> addOnOwnQueue(program, 1000 * thread, 200));
    }

    @Test
    @Tag("jdk21")
    void virtualThreadsShareAContextAndKeepTheirOwnFailures() throws ReflectiveOperationException {
        assumeTrue(Runtime.version().feature() >= 21, "This JDK lacks virtual threads");
        cl_program program = adder();
        var executor = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        setExceptionsEnabled(false);

        together(executor, 200, thread -> {
            int status = thread % 2 == 0 ? clFinish(null) : clRetainEvent(null);
            addOnOwnQueue(program, thread, 5);
            assertThat(getLastFailure().getStatus()).isEqualTo(status);
        });
    }

    @Test
    void releaseRacingWithUseGivesRightDataOrARefusal() {
        device.skipOnDefect("Oclgrind", "it is not thread-safe");
        AtomicReference<cl_mem> shared = new AtomicReference<>(device.buffer(ramp(64)));
        AtomicInteger reads = new AtomicInteger();
        setExceptionsEnabled(false);

        together(Executors.newFixedThreadPool(4), 4, thread -> {
            cl_command_queue queue = device.newQueue(0);
            byte[] target = new byte[64];
            while (reads.get() < 2000) {
                if (thread == 0) {
                    cl_mem next =
                            clCreateBuffer(device.context(), CL_MEM_COPY_HOST_PTR, 64, Pointer.to(ramp(64)), null);
                    assertThat(clReleaseMemObject(shared.getAndSet(next))).isZero();
                    continue;
                }
                int status = clEnqueueReadBuffer(queue, shared.get(), true, 0, 64, Pointer.to(target), 0, null, null);
                reads.incrementAndGet();
                assertThat(status).isIn(CL_SUCCESS, CL_INVALID_MEM_OBJECT);
                assertThat(target).isEqualTo(status == CL_SUCCESS ? ramp(64) : new byte[64]);
                Arrays.fill(target, (byte) 0);
            }
        });
        clReleaseMemObject(shared.get());
    }

    @Test
    void threadsThatMisuseOneKernelDoNoHarm() {
        cl_kernel kernel = device.own(clCreateKernel(adder(), "add", null));
        // A GPU's allocations wait while other processes make contexts.
        int rounds = device.isCpu() ? 1000 : 200;
        setExceptionsEnabled(false);

        together(Executors.newFixedThreadPool(4), 4, thread -> {
            cl_command_queue queue = device.newQueue(0);
            for (int round = 0; round < rounds; round++) {
                cl_mem buffer = clCreateBuffer(device.context(), 0, 4, null, null);
                clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(buffer));
                assertThat(clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[] {1}, null, 0, null, null))
                        .isIn(CL_SUCCESS, CL_INVALID_KERNEL_ARGS, CL_INVALID_OPERATION);
                clReleaseMemObject(buffer);
            }
            assertThat(clFinish(queue)).isZero();
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {300, 4 << 20})
    void sharedMemoryIsAllocatedWhileAnotherThreadFrees(int bytes) {
        device.assumeSvm();
        AtomicInteger allocated = new AtomicInteger();

        together(Executors.newFixedThreadPool(2), 2, thread -> {
            for (int round = 0; round < 50; round++) {
                clSVMFree(device.context(), clSVMAlloc(device.context(), CL_MEM_READ_WRITE, bytes, 0));
                allocated.incrementAndGet();
            }
        });

        assertThat(allocated).hasValue(100);
    }

    @Test
    void pendingTransfersTakeNoThreads() {
        device.skipOnDefect("Oclgrind", "it ends the process on a queue this long");
        cl_mem buffer = device.buffer(4 * MANY);
        int[] numbers = IntStream.range(0, MANY).toArray();
        Pointer source = Pointer.to(direct(4 * MANY).asIntBuffer().put(numbers));
        cl_event gate = device.userEvent();
        clEnqueueBarrierWithWaitList(device.queue(), 1, new cl_event[] {gate}, null);
        int threads = Thread.getAllStackTraces().size();

        for (long offset = 0; offset < 4 * MANY; offset += 4) {
            clEnqueueWriteBuffer(
                    device.queue(), buffer, false, offset, 4, source.withByteOffset(offset), 0, null, null);
        }

        assertThat(Thread.getAllStackTraces().size()).isLessThanOrEqualTo(threads + 2);
        clSetUserEventStatus(gate, CL_COMPLETE);
        assertThat(Arrays.mismatch(device.readInts(buffer, MANY), numbers)).isEqualTo(-1);
    }

    @Test
    void everyCallbackArrivesOnAFewThreads() {
        device.skipOnDefect("Oclgrind", "it ends the process on a queue this long");
        AtomicInteger calls = new AtomicInteger();
        Set<Thread> threads = ConcurrentHashMap.newKeySet();
        cl_event event = new cl_event();

        for (int i = 0; i < MANY; i++) {
            clEnqueueMarkerWithWaitList(device.queue(), 0, null, event);
            clSetEventCallback(
                    event,
                    CL_COMPLETE,
                    (handle, status, data) -> {
                        threads.add(Thread.currentThread());
                        calls.incrementAndGet();
                    },
                    null);
            clReleaseEvent(event);
        }
        clFinish(device.queue());

        Await.until("all callbacks have run", () -> calls.get() == MANY);
        assertThat(threads).hasSizeLessThanOrEqualTo(2 * Runtime.getRuntime().availableProcessors() + 4);
    }

    @ParameterizedTest
    @ValueSource(ints = {64, 16 << 20})
    void collectorRunsWhileABlockingReadWaits(int size) {
        device.skipOnDefect("Oclgrind", "it is not thread-safe");
        cl_mem buffer = device.buffer(ramp(size));
        cl_event gate = device.userEvent();
        byte[] target = new byte[size];
        Thread reader = new Thread(() -> clEnqueueReadBuffer(
                device.queue(), buffer, true, 0, size, Pointer.to(target), 1, new cl_event[] {gate}, null));
        reader.start();
        Await.until(
                "the read waits",
                () -> Stream.of(reader.getStackTrace())
                        .limit(1)
                        .anyMatch(frame -> frame.getClassName().endsWith(".Native")));

        Await.collected(new WeakReference<>(new Object()));
        clSetUserEventStatus(gate, CL_COMPLETE);

        Await.until("the read ends", () -> !reader.isAlive());
        assertThat(Arrays.mismatch(target, ramp(size))).isEqualTo(-1);
    }
}
