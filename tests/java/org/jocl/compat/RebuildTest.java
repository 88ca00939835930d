package org.jocl.compat;

import static dev.ochre.testing.TestDevice.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jocl.CL;
import org.jocl.cl_kernel;
import org.jocl.cl_program;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A program whose kernels are released can be built again, whatever other threads do. */
class RebuildTest {
    private static final String SOURCE = "kernel void k(global int* out) { *out = 1; }";
    private static final String OPTIONS = "-cl-kernel-arg-info -DN=1";

    @RegisterExtension
    final TestDevice device = new TestDevice();

    private final AtomicBoolean isOver = new AtomicBoolean();

    @Test
    void otherThreadsBuildsDoNotKeepReleasedKernels() throws InterruptedException {
        device.skipOnDefect("Oclgrind", "it is not thread-safe");
        cl_program program = device.program(SOURCE);
        setExceptionsEnabled(false);
        List<Thread> others = Stream.generate(this::startBuilding).limit(4).toList();
        try {
            for (int round = 0; round < 20; round++) {
                List<cl_kernel> kernels = Stream.generate(() -> clCreateKernel(program, "k", null))
                        .limit(2000)
                        .toList();
                kernels.forEach(CL::clReleaseKernel);

                assertThat(clBuildProgram(program, 0, null, null, null, null)).isEqualTo(CL_SUCCESS);
            }
        } finally {
            isOver.set(true);
            for (Thread other : others) {
                other.join();
            }
        }
    }

    @Test
    void aRefusedBuildLeavesTheOptions() {
        cl_program program = builtWithAKernel();
        setExceptionsEnabled(false);

        int status = clBuildProgram(program, 0, null, "-DN=2", null, null);

        assertThat(status).isEqualTo(CL_INVALID_OPERATION);
        assertThat(optionsOf(program)).isEqualTo(OPTIONS);
    }

    @Test
    void refusedBuildsOfSeveralThreadsLeaveTheOptions() {
        device.skipOnDefect("Oclgrind", "it is not thread-safe");
        cl_program program = builtWithAKernel();
        setExceptionsEnabled(false);

        Runnable rebuilds = () -> {
            for (int i = 0; i < 20_000; i++) {
                assertThat(clBuildProgram(program, 0, null, "-DN=2", null, null))
                        .isEqualTo(CL_INVALID_OPERATION);
            }
        };
        CompletableFuture<Void> other = CompletableFuture.runAsync(rebuilds);
        rebuilds.run();
        other.join();

        assertThat(optionsOf(program)).isEqualTo(OPTIONS);
    }

    private cl_program unbuilt() {
        return device.source(SOURCE);
    }

    private cl_program builtWithAKernel() {
        cl_program program = unbuilt();
        clBuildProgram(program, 0, null, OPTIONS, null, null);
        device.own(clCreateKernel(program, "k", null));
        return program;
    }

    private String optionsOf(cl_program program) {
        return text((s, p, r) -> clGetProgramBuildInfo(program, device.id(), CL_PROGRAM_BUILD_OPTIONS, s, p, r));
    }

    private Thread startBuilding() {
        cl_program program = unbuilt();
        Thread thread = new Thread(() -> {
            while (!isOver.get()) {
                // A bad option ends the build soonest.
                clBuildProgram(program, 0, null, "-no-such-option", null, null);
            }
        });
        thread.start();
        return thread;
    }
}
