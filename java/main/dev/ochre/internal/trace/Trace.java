package dev.ochre.internal.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** {@code -Dochre.trace=FILE}: streams the commands that the core has timed to a file, and sums them up at exit. */
public final class Trace {
    private static final long DRAIN_MILLISECONDS = 50;

    /** A finished command. Times are nanoseconds since tracing began. */
    record Command(
            String name,
            boolean isKernel,
            boolean hasTinyGroups,
            String device,
            long queue,
            long bytes,
            long start,
            long end) {}

    /** What times the commands. */
    public interface Recorder {
        void enable(boolean on);

        /** The records of the commands that have finished since the last call. */
        byte[] drain(boolean isLast);

        long untimedCommands();
    }

    private final Recorder recorder;
    private final Path file;
    private final Timeline timeline;
    private final TraceSummary summary = new TraceSummary();
    private boolean ended;

    private Trace(Recorder recorder, Path file) throws IOException {
        this.recorder = recorder;
        this.file = file;
        this.timeline = new Timeline(Files.newBufferedWriter(file));
    }

    /** A file that cannot be written costs a message, not the program. */
    public static void start(Recorder recorder, String setting) {
        Trace trace;
        try {
            trace = new Trace(
                    recorder,
                    Path.of(setting.replace(
                            "%p", Long.toString(ProcessHandle.current().pid()))));
            Runtime.getRuntime().addShutdownHook(new Thread(trace::end, "ochre-trace-end"));
        } catch (IOException | InvalidPathException | IllegalStateException failure) {
            System.err.println("Ochre: no trace, since \"" + setting + "\" cannot be written: " + failure);
            return;
        }
        recorder.enable(true);
        Thread drainer = new Thread(trace::drainUntilEnded, "ochre-trace");
        drainer.setDaemon(true);
        drainer.start();
    }

    private synchronized void drainUntilEnded() {
        try {
            while (!ended) {
                drain(false);
                wait(DRAIN_MILLISECONDS);
            }
        } catch (IOException failure) {
            giveUp(failure);
        } catch (InterruptedException stopped) {
            // What is left is drained at exit.
        }
    }

    private synchronized void end() {
        if (ended) {
            return;
        }
        ended = true;
        try {
            drain(true);
            long untimed = recorder.untimedCommands();
            timeline.end(summary.json(), untimed);
            System.err.print(
                    "Ochre trace: " + file + "\n" + summary.table() + summary.advice() + timeline.omissions(untimed));
        } catch (IOException failure) {
            giveUp(failure);
        }
    }

    private void giveUp(IOException failure) {
        ended = true;
        recorder.enable(false);
        System.err.println("Ochre: the trace in " + file + " is incomplete: " + failure);
    }

    /** Reads the records that {@code src/trace.rs} writes. */
    private void drain(boolean last) throws IOException {
        for (ByteBuffer in = ByteBuffer.wrap(recorder.drain(last)); in.hasRemaining(); ) {
            Command command = new Command(
                    text(in),
                    in.get() != 0,
                    in.get() != 0,
                    text(in),
                    in.getLong(),
                    in.getLong(),
                    in.getLong(),
                    in.getLong());
            timeline.add(command);
            summary.add(command);
        }
    }

    private static String text(ByteBuffer in) {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes);
        return new String(bytes, UTF_8);
    }
}
