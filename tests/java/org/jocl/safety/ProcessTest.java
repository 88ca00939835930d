package org.jocl.safety;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Ochre touches signal handlers and the environment only where a driver needs it. */
@EnabledOnOs(OS.LINUX)
class ProcessTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    private boolean needsVariable() {
        return device.driver().startsWith("Intel(R) OpenCL OpenCL");
    }

    /** This JVM has a context too, and so may have the variable. */
    private static Fork environment() {
        return Fork.of(Environment.class).withoutEnvironment("CL_DISABLE_STACK_TRACE");
    }

    @Test
    void aHandlerInstalledWhileDriversStartStays() {
        assertThat(Fork.of(Alarmed.class).run().succeeded().stdout()).isEqualTo("handled");
    }

    @Test
    void theEnvironmentChangesOnlyForTheDriverThatNeedsIt() {
        assertThat(environment().run().succeeded().stdout()).isEqualTo(needsVariable() ? "1" : "");
    }

    @Test
    void aPropertyTurnsTheGuardsOff() {
        // With the JDK's own chaining, the JVM does without them.
        Path chaining = Path.of(System.getProperty("java.home"), "lib", "libjsig.so");
        Fork fork = environment().property("ochre.process.guards", false).environment("LD_PRELOAD", chaining);

        assertThat(fork.run().succeeded().stdout()).isEmpty();
    }

    public static final class Environment {
        public static void main(String[] arguments) throws IOException {
            TestDevice device = TestDevice.open();
            Process shell = new ProcessBuilder("sh", "-c", "printf %s \"$CL_DISABLE_STACK_TRACE\"").start();
            shell.getInputStream().transferTo(System.out);
            System.out.flush();
            device.close();
        }
    }

    public static final class Alarmed {
        /** {@code sun.misc.Signal} is the only way to a handler, and the compiler warns of it. */
        private static void onAlarm(Runnable action) throws ReflectiveOperationException {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            Object proxy = Proxy.newProxyInstance(null, new Class<?>[] {handler}, (self, method, values) -> {
                action.run();
                return null;
            });
            signal.getMethod("handle", signal, handler)
                    .invoke(null, signal.getConstructor(String.class).newInstance("ALRM"), proxy);
        }

        public static void main(String[] arguments) throws Exception {
            CompletableFuture<TestDevice> opening = CompletableFuture.supplyAsync(TestDevice::open);
            // The loader is mapped inside the first call, which goes on to load the drivers.
            while (!opening.isDone()
                    && !Files.readString(Path.of("/proc/self/maps")).contains("libOpenCL")) {
                Thread.onSpinWait();
            }
            Semaphore alarms = new Semaphore(0);
            onAlarm(alarms::release);
            opening.join().close();
            new ProcessBuilder(
                            "sh", "-c", "kill -ALRM " + ProcessHandle.current().pid())
                    .start()
                    .waitFor();
            System.out.print(alarms.tryAcquire(1, TimeUnit.MINUTES) ? "handled" : "lost");
        }
    }
}
