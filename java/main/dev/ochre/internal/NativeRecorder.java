package dev.ochre.internal;

import dev.ochre.internal.trace.Trace;

/** Gives a trace what the native library has timed. */
final class NativeRecorder implements Trace.Recorder {
    private NativeRecorder() {}

    static void startTrace(String setting) {
        Trace.start(new NativeRecorder(), setting);
    }

    @Override
    public void enable(boolean on) {
        Native.traceEnable(on);
    }

    @Override
    public byte[] drain(boolean isLast) {
        return (byte[]) Native.traceDrain(isLast);
    }

    @Override
    public long untimedCommands() {
        return Native.traceUntimed();
    }
}
