package org.jocl.fuzz.concurrent;

import dev.ochre.PendingRead;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jocl.fuzz.concurrent.ObjectEpisode.Data;
import org.jocl.fuzz.concurrent.ObjectEpisode.Line;

/** An array that a thread reads into again and again. While it stays on one in-order queue, the last read wins. */
final class Inbox {
    private final ObjectChain chain;
    private final byte[] array;
    private final ByteBuffer expected;
    private final List<String> unchecked = new ArrayList<>();
    private Line line;

    /** The last read, unless that blocked. */
    private PendingRead<byte[]> last;

    Inbox(ObjectChain chain, int size) {
        this.chain = chain;
        array = new byte[size];
        expected = ByteBuffer.allocate(size);
    }

    int size() {
        return array.length;
    }

    void readAsync(Data source, Line next) {
        prepare(source, next, "readIntoAsync");
        last = chain.submit(
                next, (queue, after) -> queue.readIntoAsync(source.buffer(), array, after), "readIntoAsync", source);
    }

    void read(Data source, Line defaultLine) {
        prepare(source, defaultLine, "readInto");
        chain.runBlocking(() -> source.buffer().readInto(array), "readInto", source);
        last = null;
        compare();
    }

    void check() {
        if (unchecked.isEmpty()) {
            return;
        }
        if (last == null || chain.dice().oneIn(2)) {
            chain.finish(line);
        } else {
            chain.await(last);
        }
        compare();
        unchecked.clear();
    }

    private void prepare(Data source, Line next, String method) {
        if (!next.equals(line) || !next.inOrder()) {
            check();
        }
        line = next;
        unchecked.add(method + " " + source);
        Bytes.copy(source.model(), expected);
    }

    private void compare() {
        Bytes.check(ByteBuffer.wrap(array), expected, "the array after " + unchecked + " on " + line);
    }
}
