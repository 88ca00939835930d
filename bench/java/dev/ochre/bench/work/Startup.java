package dev.ochre.bench.work;

import org.jocl.CL;

/** Prints the nanoseconds from the start of {@code main} to the end of the first call, library loading included. */
public final class Startup {
    private Startup() {}

    public static void main(String[] arguments) {
        long start = System.nanoTime();
        int status = CL.clGetPlatformIDs(0, null, new int[1]);
        long elapsed = System.nanoTime() - start;
        Shape.check(status);
        System.out.println("= " + elapsed);
    }
}
