package dev.ochre.internal.trace;

import dev.ochre.internal.trace.Trace.Command;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes commands in the Trace Event Format, which Perfetto and Chrome open. Each queue is a track. */
final class Timeline {
    private static final int MAX_COMMANDS = 1_000_000;
    private static final int MAX_REMEMBERED_QUEUES = 4096;
    private static final int MAX_TRACKS_OF_A_QUEUE = 64;

    private final Writer out;
    /** Slices of one track must not overlap, so an out-of-order queue may need several. */
    private final Map<Long, List<Track>> tracksOfQueue = new HashMap<>();

    private int tracks;
    private long commands;

    Timeline(Writer out) throws IOException {
        this.out = out;
        out.write("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n");
        out.write("{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"name\":\"OpenCL\"}}");
    }

    void add(Command command) throws IOException {
        if (++commands > MAX_COMMANDS) {
            return;
        }
        Track track = trackFor(command);
        track.end = Math.max(track.end, command.end());
        out.write(",\n{\"ph\":\"X\",\"pid\":1,\"tid\":" + track.id
                + ",\"name\":" + Json.quote(command.name())
                + ",\"cat\":\"" + (command.isKernel() ? "kernel" : "transfer")
                + "\",\"ts\":" + microseconds(command.start())
                + ",\"dur\":" + microseconds(command.end() - command.start())
                + (command.bytes() > 0 ? ",\"args\":{\"bytes\":" + command.bytes() + "}}" : "}"));
    }

    void end(String summary, long untimed) throws IOException {
        out.write("\n],\n\"summary\":" + summary + ",\n\"untimedCommands\":" + untimed + "}\n");
        out.close();
    }

    /** Lines that say what the timeline lacks. */
    String omissions(long untimed) {
        return (commands > MAX_COMMANDS
                        ? "The timeline has the first " + MAX_COMMANDS + " of " + commands + " commands.\n"
                        : "")
                + (untimed > 0 ? "Not timed (failed, unfinished, or too many at once): " + untimed + "\n" : "");
    }

    private Track trackFor(Command command) throws IOException {
        if (tracksOfQueue.size() > MAX_REMEMBERED_QUEUES) {
            tracksOfQueue.clear();
        }
        List<Track> ofQueue = tracksOfQueue.computeIfAbsent(command.queue(), queue -> new ArrayList<>());
        for (Track track : ofQueue) {
            if (track.end <= command.start()) {
                return track;
            }
        }
        if (ofQueue.size() == MAX_TRACKS_OF_A_QUEUE) {
            ofQueue.remove(0);
        }
        Track track = new Track(++tracks);
        ofQueue.add(track);
        out.write(",\n{\"ph\":\"M\",\"pid\":1,\"tid\":" + track.id + ",\"name\":\"thread_name\",\"args\":{\"name\":"
                + Json.quote("queue " + command.queue() + " on " + command.device()) + "}}");
        return track;
    }

    private static String microseconds(long nanoseconds) {
        return BigDecimal.valueOf(nanoseconds, 3).toPlainString();
    }

    private static final class Track {
        final int id;
        long end = Long.MIN_VALUE;

        Track(int id) {
            this.id = id;
        }
    }
}
