package org.jocl.fuzz.concurrent;

import dev.ochre.*;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jocl.CLException;
import org.jocl.fuzz.Journal;
import org.jocl.fuzz.concurrent.ObjectEpisode.Data;
import org.jocl.fuzz.concurrent.ObjectEpisode.Line;

/** What one thread does in an episode on the object API. It writes only to its own buffer and to those of the pool. */
final class ObjectThread implements Runnable {
    private static final int FAILED = -1000;

    private final ObjectEpisode episode;
    private final ObjectChain chain;
    private final Data own;
    private final Kernel kernel;
    private final BufferPool pool;
    private final Inbox inbox;

    /** Closed at the end of each move, with their commands still pending. */
    private final List<Resource<?>> brief = new ArrayList<>();

    ObjectThread(ObjectEpisode episode, ObjectChain chain, Data own, Kernel kernel, BufferPool pool) {
        this.episode = episode;
        this.chain = chain;
        this.own = own;
        this.kernel = kernel;
        this.pool = pool;
        int smallestShared =
                episode.readByAll.stream().mapToInt(Data::size).min().orElseThrow();
        inbox = new Inbox(chain, dice().size(Math.min(own.size(), smallestShared)));
    }

    @Override
    public void run() {
        Moves moves = new Moves(dice())
                .add(6, Shape.READS, () -> read(anyPart(anyReadable())))
                .add(4, Shape.READS, () -> readAsync(anyPart(anyReadable())))
                .add(8, Shape.READS, () -> inbox.readAsync(part(anyReadable(), inbox.size()), chain.anyLine()))
                .add(4, Shape.READS, () -> inbox.read(part(anyReadable(), inbox.size()), episode.defaultLine))
                .add(2, inbox::check)
                .add(8, Shape.WRITES, () -> write(anyPart(own)))
                .add(2, Shape.FILLS, () -> fill(anyPart(own)))
                .add(3, Shape.COPIES, this::copyFromShared)
                .add(3, Shape.KERNELS, this::launch)
                .add(3, Shape.MAPS, () -> mapToRead(anyPart(anyReadable())))
                .add(2, Shape.MAPS, () -> mapToWrite(anyPart(own)))
                .add(2, Shape.HOST_BUFFERS, () -> writeFromHostBuffer(anyPart(own)))
                .add(2, Shape.HOST_BUFFERS, () -> readIntoHostBuffer(anyPart(anyReadable())))
                .add(4, Shape.POOLS, this::borrow)
                .add(3, Shape.STAGES, this::readInStage)
                .add(2, Shape.STAGES, chain::holdBackUntilStage)
                .add(3, Shape.GATES, chain::holdBack)
                .add(1, Shape.FAILURES, this::fail)
                .add(2, chain::await);
        for (int left = 3 * episode.scale.movesPerRound; left > 0; left--) {
            chain.nextMove();
            moves.makeOne(dice());
            for (Resource<?> resource : brief) {
                Journal.note("close", resource.getClass().getSimpleName());
                resource.close();
            }
            brief.clear();
        }
        inbox.check();
        read(own);
        chain.close();
    }

    private void read(Data source) {
        chain.runBlocking(() -> check(source.buffer().read(), source.model(), source), "read", source);
    }

    private void readAsync(Data source) {
        PendingRead<byte[]> read = startReading(source);
        ByteBuffer expected = ByteBuffer.wrap(source.snapshot());
        chain.afterwards(() -> check(read.get(), expected, source));
    }

    private PendingRead<byte[]> startReading(Data source) {
        return chain.submit(
                chain.anyLine(), (queue, after) -> queue.readAsync(source.buffer(), after), "readAsync", source);
    }

    private void write(Data target) {
        byte[] values = dice().bytes(target.size());
        target.model().put(0, values);
        if (dice().oneIn(2)) {
            chain.runBlocking(() -> target.buffer().write(values), "write", target);
        } else {
            chain.submit(
                    chain.anyLine(),
                    (queue, after) -> queue.writeAsync(target.buffer(), values, after),
                    "writeAsync",
                    target);
        }
        // Either way the array is the caller's again.
        values[values.length - 1]++;
    }

    private void fill(Data target) {
        byte[] pattern = dice().bytes(1);
        Bytes.fill(target.model(), pattern);
        chain.run(() -> target.buffer().fill(pattern), "fill", target);
    }

    private void copyFromShared() {
        Data shared = dice().pick(episode.readByAll);
        int size = dice().size(Math.min(shared.size(), own.size()));
        copy(part(shared, size), part(own, size));
    }

    private void copy(Data source, Data target) {
        Bytes.copy(source.model(), target.model());
        if (dice().oneIn(2)) {
            chain.run(() -> source.buffer().copyTo(target.buffer()), "copyTo", source, target);
        } else {
            chain.submit(
                    chain.anyLine(),
                    (queue, after) -> queue.copyAsync(source.buffer(), target.buffer(), after),
                    "copyAsync",
                    source,
                    target);
        }
    }

    private void launch() {
        Data source = dice().pick(episode.readByAll);
        int size = dice().size(Math.min(Driver.LARGEST_LAUNCH, Math.min(source.size(), own.size())));
        int from = dice().offset(size, source.size());
        int to = dice().offset(size, own.size());
        int key = dice().below(256);
        Bytes.mix(source.model().slice(from, size), own.model().slice(to, size), key);
        Object[] arguments = {source.buffer(), from, own.buffer(), to, size, key};
        Launch launch = kernel.over(Driver.globalSize(size)).local(Driver.GROUP_SIZE);
        if (dice().oneIn(2)) {
            chain.run(() -> launch.run(arguments), "run", source, from, own, to, size);
        } else {
            chain.submit(
                    chain.anyLine(),
                    (queue, after) -> launch.on(queue).after(after).submit(arguments),
                    "submit",
                    source,
                    from,
                    own,
                    to,
                    size);
        }
    }

    private void mapToRead(Data source) {
        Runnable use = () -> {
            try (HostBuffer<byte[]> mapping = source.buffer().map(HostBuffer.Access.READ)) {
                Bytes.check(mapping.bytes(), source.model(), "the mapping of " + source);
            }
        };
        chain.runBlocking(use, "map READ", source);
    }

    private void mapToWrite(Data target) {
        HostBuffer.Access access = dice().oneIn(2) ? HostBuffer.Access.OVERWRITE : HostBuffer.Access.READ_WRITE;
        ByteBuffer data = dice().noise(target.size());
        Runnable use = () -> {
            try (HostBuffer<byte[]> mapping = target.buffer().map(access)) {
                if (access == HostBuffer.Access.READ_WRITE) {
                    Bytes.check(mapping.bytes(), target.model(), "the mapping of " + target);
                }
                Bytes.copy(data, mapping.bytes());
            }
        };
        chain.runBlocking(use, "map", access, target);
        Bytes.copy(data, target.model());
    }

    private void writeFromHostBuffer(Data target) {
        HostBuffer<byte[]> host = newHostBuffer(target.size());
        ByteBuffer data = dice().noise(target.size());
        Bytes.copy(data, host.bytes());
        Bytes.copy(data, target.model());
        chain.submit(
                chain.anyLine(),
                (queue, after) -> queue.writeAsync(target.buffer(), host, after),
                "writeAsync from a host buffer",
                target);
        brief.add(host);
    }

    private void readIntoHostBuffer(Data source) {
        HostBuffer<byte[]> host = newHostBuffer(source.size());
        ByteBuffer expected = ByteBuffer.wrap(source.snapshot());
        chain.submit(
                chain.anyLine(),
                (queue, after) -> queue.readIntoAsync(source.buffer(), host, after),
                "readIntoAsync a host buffer",
                source);
        chain.afterwards(() -> {
            Bytes.check(host.bytes(), expected, source);
            host.close();
        });
    }

    private HostBuffer<byte[]> newHostBuffer(int size) {
        chain.beforeWaiting();
        Journal.note("hostBuffer", size);
        return episode.context.hostBuffer(ElementType.BYTE, size);
    }

    /** Another thread may get the same memory, but only after this one's commands. Few sizes make that likely. */
    private void borrow() {
        int size = dice().pick(episode.readByAll).size() >> dice().below(2);
        Journal.note("pool.buffer", size);
        Data borrowed = new Data("pooled", pool.buffer(ElementType.BYTE, size), ByteBuffer.allocate(size));
        brief.add(borrowed.buffer());
        write(borrowed);
        readAsync(borrowed);
    }

    /** A stage checks a read, and then waits for one of its own in one of three ways. */
    private void readInStage() {
        Data source = anyPart(anyReadable());
        ByteBuffer expected = ByteBuffer.wrap(source.snapshot());
        Data shared = dice().pick(episode.readByAll);
        Runnable waiting = dice().pick(List.<Runnable>of(
                () -> check(shared.buffer().read(), shared.model(), shared),
                () -> {
                    try (PendingRead<byte[]> read = shared.buffer().readAsync()) {
                        check(read.get(), shared.model(), shared);
                    }
                },
                () -> {
                    try (PendingRead<byte[]> read = shared.buffer().readAsync()) {
                        check(read.future().join(), shared.model(), shared);
                    }
                }));
        PendingRead<byte[]> read = startReading(source);
        // If the read has ended, the stage runs on this thread.
        chain.beforeWaiting();
        Journal.note("future", "a stage waits");
        CompletableFuture<Void> stage = read.future().thenAccept(values -> {
            check(values, expected, source);
            Journal.note("read in a stage", shared);
            waiting.run();
        });
        chain.afterwards(stage::join);
    }

    /** OpenCL says nothing of a queue or a buffer after a failed command, so this has its own. */
    private void fail() {
        chain.beforeWaiting();
        Line line = episode.newLine("doomed queue", episode.driver.pickOutOfOrder(dice()));
        int size = episode.scale.bufferSize(dice());
        Journal.note("readAsync", "behind a failure", size, line);
        try (CommandQueue queue = line.queue();
                DeviceBuffer<byte[]> buffer = episode.context.buffer(ElementType.BYTE, size);
                UserEvent gate = episode.context.userEvent();
                PendingRead<byte[]> read = queue.readAsync(buffer, gate)) {
            CompletableFuture<Void> failed = new CompletableFuture<>();
            Crew.soon(dice(), () -> {
                Journal.note("fail");
                gate.fail(FAILED);
                failed.complete(null);
            });
            Crew.require(
                    fails(dice().oneIn(4) ? read.future()::join : read::await), "a read behind a failure succeeded");
            failed.join();
        }
    }

    private static boolean fails(Runnable wait) {
        Journal.note("await", "behind a failure");
        try {
            wait.run();
            return false;
        } catch (CLException expected) {
            return true;
        } catch (CompletionException failure) {
            if (failure.getCause() instanceof CLException) {
                return true;
            }
            throw failure;
        }
    }

    private Data anyReadable() {
        return dice().oneIn(2) ? own : dice().pick(episode.readByAll);
    }

    private Data anyPart(Data whole) {
        return part(whole, dice().size(whole.size()));
    }

    private Data part(Data whole, int size) {
        if (size == whole.size()) {
            return whole;
        }
        int start = dice().offset(size, whole.size());
        String name = whole + "[" + start + " +" + size + "]";
        Journal.note("slice", name);
        DeviceBuffer<byte[]> slice = whole.buffer().slice(start, size);
        brief.add(slice);
        return new Data(name, slice, whole.model().slice(start, size));
    }

    private static void check(byte[] actual, ByteBuffer expected, Data source) {
        Crew.requireEqual(actual.length, source.size(), "an array's length");
        Bytes.check(ByteBuffer.wrap(actual), expected, source);
    }

    private Dice dice() {
        return chain.dice();
    }
}
