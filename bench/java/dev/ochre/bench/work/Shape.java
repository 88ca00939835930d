package dev.ochre.bench.work;

/** What all contenders have in common. {@code workloads.c} has the same values. */
final class Shape {
    static final String SOURCE = "kernel void saxpy(float a, global const float* x, global float* y, int n) {"
            + "  int i = get_global_id(0); if (i < n) y[i] += a * x[i]; }";
    static final int ITEMS = 64;

    /** Commands between two {@code clFinish} calls: without those, the queue would grow for as long as a sample. */
    static final int BATCH = 128;

    static final int SMALL_WRITE = 4096;

    /** Bytes in a row of a rectangle or an image. A rectangle's rows are padded on the device. */
    static final int ROW = 16384;

    static final int PADDED_ROW = ROW + 256;
    static final int PIXEL = 16;

    static final int PLATFORM = Integer.getInteger("bench.platform");
    static final int DEVICE = Integer.getInteger("bench.device");

    private Shape() {}

    /** Exceptions stay off, which is the default, so a benchmark checks statuses as C does. */
    static void check(int status) {
        if (status != 0) {
            throw new IllegalStateException("OpenCL status " + status);
        }
    }
}
