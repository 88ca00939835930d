package org.jocl.fuzz;

import static org.jocl.CL.*;

import dev.ochre.testing.Await;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jocl.*;

/** Making, using, mapping and releasing buffers. */
final class BufferMoves {
    private final World world;
    private final int alignment;

    /** A defect of Intel's runtime: it refuses every sub-buffer of a buffer over unaligned host memory. */
    private final boolean needsAlignedHost;

    private final AtomicInteger awaitedDestructors = new AtomicInteger();

    BufferMoves(World world) {
        this.world = world;
        needsAlignedHost = world.device.driver().startsWith("Intel");
        alignment = (int) world.device.number(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    }

    List<Runnable> all() {
        return List.of(
                this::create,
                this::create,
                this::createSubBuffer,
                this::retainOrRelease,
                this::retainOrRelease,
                this::query,
                this::read,
                this::read,
                this::write,
                this::write,
                this::copy,
                this::fill,
                this::map,
                this::scribble);
    }

    private void create() {
        if (!world.hasRoom(world.buffers)) {
            return;
        }
        long size =
                world.mostly(world.upTo(world.oneIn(150) ? World.LARGE : world.oneIn(20) ? 100_000 : 3 * alignment));
        long flags = world.pick(
                List.of(CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR));
        Host host = new Host(world, size, false);
        Verdict verdict = host.holds(size).and(size != 0);
        cl_mem handle = world.judge.create(
                verdict,
                code -> clCreateBuffer(world.device.context(), flags, size, host.pointer, code),
                "create",
                flags,
                size,
                host);
        host.verify();
        if (handle == null) {
            return;
        }
        Memory buffer =
                new Memory(Arrays.copyOfRange(host.model, host.start(), host.start() + (int) size), 0, (int) size);
        buffer.handle = handle;
        buffer.host = flags == CL_MEM_USE_HOST_PTR && host.array != null ? host : null;
        buffer.isInPlace = flags == CL_MEM_USE_HOST_PTR && host.direct;
        world.buffers.add(buffer);
        if (world.oneIn(4)) {
            awaitedDestructors.incrementAndGet();
            world.judge.call(
                    Verdict.VALID,
                    () -> clSetMemObjectDestructorCallback(
                            handle, (memory, data) -> awaitedDestructors.decrementAndGet(), null),
                    "on destruction",
                    buffer);
        }
    }

    private void createSubBuffer() {
        Memory parent = world.any(world.buffers);
        int start = alignment * world.below(1 + (parent.size - 1) / alignment);
        long origin = world.mostly(start);
        long size = world.mostly(world.upTo(parent.size - start));
        if (!world.hasRoom(world.buffers) || (parent.isInPlace && needsAlignedHost)) {
            return;
        }
        Verdict verdict = parent.holds(origin, size)
                .and(size != 0 && !parent.isSubBuffer)
                .and(origin % alignment == 0 ? Verdict.VALID : Verdict.EITHER);
        cl_mem handle = world.judge.create(
                verdict,
                code -> clCreateSubBuffer(
                        parent.handle, 0, CL_BUFFER_CREATE_TYPE_REGION, new cl_buffer_region(origin, size), code),
                "sub-buffer",
                parent,
                origin,
                size);
        if (handle != null && verdict == Verdict.EITHER) {
            clReleaseMemObject(handle);
        } else if (handle != null) {
            Memory part = new Memory(parent.store, (int) origin, (int) size);
            part.handle = handle;
            part.isSubBuffer = true;
            part.host = parent.host;
            parent.children.add(part);
            world.buffers.add(part);
        }
    }

    private void retainOrRelease() {
        Memory memory = world.any(world.oneIn(4) ? world.images : world.buffers);
        if (world.oneIn(3)) {
            return;
        }
        boolean retain = world.oneIn(4);
        if (world.judge.call(
                Verdict.of(memory.live()),
                () -> retain ? clRetainMemObject(memory.handle) : clReleaseMemObject(memory.handle),
                retain ? "retain" : "release",
                memory)) {
            memory.references += retain ? 1 : -1;
        }
    }

    private void query() {
        Memory buffer = world.any(world.buffers);
        Host host = new Host(world, 8, false);
        long stated = world.mostly(8);
        byte[] answer = ByteBuffer.allocate(8)
                .order(ByteOrder.nativeOrder())
                .putLong(buffer.size)
                .array();
        // The zeros at the answer's end need not fit.
        int significant = 8 - Long.numberOfLeadingZeros(buffer.size) / Byte.SIZE;
        Verdict verdict = host.serves(significant, true, true)
                .and(buffer.live())
                .and(stated < 0 ? Verdict.EITHER : Verdict.of(stated >= 8));
        if (world.judge.call(
                verdict,
                () -> clGetMemObjectInfo(buffer.handle, CL_MEM_SIZE, stated, host.pointer, null),
                "query",
                buffer,
                stated,
                host)) {
            System.arraycopy(answer, 0, host.model, host.start(), Math.min(8, host.room()));
        }
        host.verify();
    }

    private void read() {
        Memory buffer = world.any(world.buffers);
        int start = world.offsetIn(buffer);
        long offset = world.mostly(start);
        long size = world.mostly(world.upTo(buffer.size - start));
        World.Command c = world.command(world.oneIn(2));
        Host host = new Host(world, size, !c.blocking);
        boolean done = c.enqueue(
                buffer.holds(offset, size).and(host.serves(size, true, c.blocking)),
                () -> clEnqueueReadBuffer(
                        c.queue, buffer.handle, c.blocking, offset, size, host.pointer, c.count, c.waits, c.event),
                "read",
                buffer,
                offset,
                size,
                host);
        if (done) {
            buffer.copyTo(offset, host.model, host.start(), size);
        }
        c.verify(host, done);
    }

    /** Drops the host memory at once, so that only Ochre keeps it alive. */
    private void write() {
        Memory buffer = world.any(world.buffers);
        int start = world.offsetIn(buffer);
        long offset = world.mostly(start);
        long size = world.mostly(world.upTo(buffer.size - start));
        World.Command c = world.command(world.oneIn(2));
        Host host = new Host(world, size, !c.blocking);
        if (c.enqueue(
                buffer.holds(offset, size).and(host.serves(size, false, c.blocking)),
                () -> clEnqueueWriteBuffer(
                        c.queue, buffer.handle, c.blocking, offset, size, host.pointer, c.count, c.waits, c.event),
                "write",
                buffer,
                offset,
                size,
                host)) {
            buffer.copyFrom(offset, host.model, host.start(), size);
        }
        host.verify();
    }

    private void copy() {
        Memory source = world.any(world.buffers);
        Memory target = world.any(world.buffers);
        int sourceStart = world.offsetIn(source);
        int targetStart = world.offsetIn(target);
        long from = world.mostly(sourceStart);
        long to = world.mostly(targetStart);
        long size = world.mostly(world.upTo(Math.min(source.size - sourceStart, target.size - targetStart)));
        boolean overlap = source.store == target.store && Math.abs(source.at(from) - target.at(to)) < size;
        if (overlap && !source.equals(target)) {
            return; // Undefined between a buffer and its sub-buffer.
        }
        World.Command c = world.command(false);
        if (c.enqueue(
                source.holds(from, size).and(target.holds(to, size)).and(!overlap),
                () -> clEnqueueCopyBuffer(
                        c.queue, source.handle, target.handle, from, to, size, c.count, c.waits, c.event),
                "copy",
                source,
                from,
                target,
                to,
                size)) {
            target.copyFrom(to, source.store, source.at(from), size);
        }
    }

    private void fill() {
        Memory buffer = world.any(world.buffers);
        Fill fill = Fill.random(world, buffer);
        World.Command c = world.command(false);
        if (c.enqueue(
                fill.verdict(),
                () -> clEnqueueFillBuffer(
                        c.queue,
                        buffer.handle,
                        fill.pattern().pointer,
                        fill.patternSize(),
                        fill.offset(),
                        fill.size(),
                        c.count,
                        c.waits,
                        c.event),
                fill)) {
            fill.apply();
        }
    }

    private void map() {
        Memory buffer = world.any(world.buffers);
        int start = world.offsetIn(buffer);
        long offset = world.mostly(start);
        long size = world.mostly(world.upTo(buffer.size - start));
        boolean write = world.oneIn(2);
        long flags = write ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ;
        World.Command c = world.command(!world.oneIn(3));
        ByteBuffer view = c.map(
                buffer.holds(offset, size).and(size != 0),
                code -> clEnqueueMapBuffer(
                        c.queue, buffer.handle, c.blocking, flags, offset, size, c.count, c.waits, c.event, code),
                "map",
                buffer,
                flags,
                offset,
                size);
        if (view == null) {
            return;
        }
        if (!c.blocking) {
            world.finish();
        }
        if (buffer.host != null) {
            int at = buffer.host.start() + buffer.at(offset);
            Judge.assertSame(
                    Arrays.copyOfRange(buffer.host.array, at, at + (int) size),
                    buffer.slice(offset, size),
                    buffer.host);
        }
        boolean throughArray = write && buffer.host != null && world.oneIn(2);
        world.use(view, buffer, offset, size, write && !throughArray);
        if (throughArray) {
            buffer.store[buffer.at(offset)] = ++buffer.host.array[buffer.host.start() + buffer.at(offset)];
        }
        for (Verdict verdict : world.oneIn(8) ? List.of(Verdict.VALID, Verdict.INVALID) : List.of(Verdict.VALID)) {
            world.judge.call(
                    verdict,
                    () -> clEnqueueUnmapMemObject(world.queue(), buffer.handle, view, 0, null, null),
                    "unmap",
                    buffer);
        }
        if (!buffer.isSubBuffer && world.oneIn(4)) {
            world.oldViews.put(buffer, view);
        }
    }

    /** Writes through the views of memory that is gone, which must not show anywhere. */
    private void scribble() {
        List<Memory> gone = world.oldViews.keySet().stream()
                .filter(m -> !m.live() && !m.lingers())
                .toList();
        if (!gone.isEmpty()) {
            world.finish();
            gone.stream().map(world.oldViews::remove).forEach(view -> view.put(0, world.bytes(view.limit())));
        }
    }

    void end() {
        for (Memory buffer : world.buffers) {
            if (buffer.live()) {
                Judge.assertSame(
                        world.device.readBytes(buffer.handle, buffer.size), buffer.slice(0, buffer.size), buffer);
            }
        }
        Stream.concat(world.buffers.stream(), world.images.stream()).forEach(memory -> {
            for (; memory.live(); memory.references--) {
                clReleaseMemObject(memory.handle);
            }
        });
        world.oldViews.clear();
    }

    /** Call once the events are released too, since a driver may keep a command's buffers as long as its event. */
    void awaitDestructors() {
        Await.until("every buffer is destroyed", () -> {
            System.gc();
            return awaitedDestructors.get() == 0;
        });
    }
}
