package dev.ochre.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;

/**
 * Controls the OpenCL library in {@code tests/fake-driver}, which forwards to the system's and fails on demand. A process
 * opens OpenCL once, so a test runs its program through {@link #fork}, and that program calls {@link #connect} first.
 */
public final class FakeDriver {
    /** Stands for every function but those that release or unmap, whose failure would be a leak by definition. */
    public static final String ANY_FUNCTION = "";

    private FakeDriver() {}

    /** A JVM whose OpenCL library is the fake. */
    public static Fork fork(Class<?> mainClass) {
        return fork(mainClass, "libfake.so");
    }

    /** A JVM whose OpenCL library exports nothing newer than OpenCL 1.2, like the one in macOS. */
    public static Fork forkWithOpenCl12(Class<?> mainClass) {
        return fork(mainClass, "libfake12.so");
    }

    private static Fork fork(Class<?> mainClass, String library) {
        String folder = System.getProperty("ochre.test.fakeDriver");
        assumeTrue(folder != null, "The fake OpenCL library is built on Linux only");
        return Fork.of(mainClass).property("ochre.opencl.library", Path.of(folder, library));
    }

    /** Links the methods below, in the forked JVM. */
    public static void connect() {
        System.load(System.getProperty("ochre.opencl.library"));
    }

    /**
     * Makes this thread's n-th call of the function, counting from 1, give the status without reaching the driver. With 0,
     * no further call fails.
     */
    public static native void fail(String function, int nth, int status);

    /** Replaces the answer to one query of platforms or devices. Call it before the first use of OpenCL. */
    public static native void pretend(int name, byte[] answer);

    /** Makes every call on every thread give the status, except for releases and event queries. */
    public static native void loseDevice(int status);

    /** Ends all failures. Returns the function that {@link #fail} hit, or null if it was not called often enough. */
    public static native String heal();

    /** How many driver references, mappings and SVM blocks the process holds. */
    public static native long references();

    /** Calls the callback last given to {@code clCreateContext}, on a new native thread, and waits for it. */
    public static native void notifyContext(String message);
}
