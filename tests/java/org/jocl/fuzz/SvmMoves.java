package org.jocl.fuzz;

import static dev.ochre.testing.Checks.direct;
import static org.jocl.CL.*;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jocl.*;

/** Coarse-grained shared virtual memory. */
final class SvmMoves {
    private final World world;
    private final Map<Memory, Pointer> allocations = new HashMap<>();

    SvmMoves(World world) {
        this.world = world;
    }

    List<Runnable> all() {
        return world.device.hasSvm()
                ? List.of(this::allocate, this::free, this::transfer, this::transfer, this::copy, this::fill, this::map)
                : List.of();
    }

    private static Pointer at(Memory block, long offset) {
        return block.svm == null ? null : block.svm.withByteOffset(offset);
    }

    private void allocate() {
        if (!world.hasRoom(world.blocks) || !world.oneIn(3)) {
            return;
        }
        byte[] contents = world.bytes(world.upTo(world.oneIn(50) ? 300_000 : 400));
        Memory block = new Memory(contents, 0, contents.length);
        Pointer allocation = clSVMAlloc(world.device.context(), CL_MEM_READ_WRITE, block.size, 0);
        allocations.put(block, allocation);
        // Freeing blanks the pointer that it is given, but not this one.
        block.svm = allocation.withByteOffset(0);
        world.judge.call(
                Verdict.VALID,
                () -> clEnqueueSVMMemcpy(
                        world.queue(), false, block.svm, Pointer.to(direct(contents)), block.size, 0, null, null),
                "allocate",
                block);
        world.blocks.add(block);
    }

    private void free() {
        Memory block = world.any(world.blocks);
        if (!allocations.containsKey(block) || !world.oneIn(3)) {
            return;
        }
        Pointer pointer = block.live() ? allocations.get(block) : at(block, 0);
        World.Command c = world.command(false);
        if (block.live() && world.oneIn(2)) {
            clSVMFree(world.device.context(), pointer);
            block.references = 0;
        } else if (c.enqueue(
                Verdict.of(block.live()),
                () -> clEnqueueSVMFree(c.queue, 1, new Pointer[] {pointer}, null, null, c.count, c.waits, c.event),
                "free",
                block)) {
            if (!world.gates.isEmpty()) {
                // While a user event is open, the block stays usable until the command has run.
                world.finish();
            }
            block.references = 0;
        }
    }

    private void transfer() {
        Memory block = world.any(world.blocks);
        int start = world.offsetIn(block);
        long offset = world.mostly(start);
        long size = world.mostly(world.upTo(block.size - start));
        boolean read = world.oneIn(2);
        World.Command c = world.command(world.oneIn(2));
        Host host = new Host(world, size, !c.blocking);
        if (!c.blocking && !host.direct) {
            return;
        }
        Pointer svm = at(block, offset);
        boolean done = c.enqueue(
                size == 0 ? Verdict.EITHER : block.holds(offset, size).and(host.serves(size, read, c.blocking)),
                () -> clEnqueueSVMMemcpy(
                        c.queue,
                        c.blocking,
                        read ? host.pointer : svm,
                        read ? svm : host.pointer,
                        size,
                        c.count,
                        c.waits,
                        c.event),
                read ? "read SVM" : "write SVM",
                block,
                offset,
                size,
                host);
        if (done && read) {
            block.copyTo(offset, host.model, host.start(), size);
        } else if (done) {
            block.copyFrom(offset, host.model, host.start(), size);
        }
        c.verify(host, done && read);
    }

    private void copy() {
        Memory source = world.any(world.blocks);
        Memory target = world.any(world.blocks);
        long from = world.mostly(world.below(source.size / 2));
        long to = world.mostly(world.below(target.size / 2));
        long size = world.mostly(world.upTo(Math.min(source.size, target.size) / 2));
        World.Command c = world.command(false);
        if (c.enqueue(
                size == 0
                        ? Verdict.EITHER
                        : source.holds(from, size)
                                .and(target.holds(to, size))
                                .and(!source.equals(target) || Math.abs(from - to) >= size),
                () -> clEnqueueSVMMemcpy(
                        c.queue, false, at(target, to), at(source, from), size, c.count, c.waits, c.event),
                "copy SVM",
                source,
                from,
                target,
                to,
                size)) {
            target.copyFrom(to, source.store, source.at(from), size);
        }
    }

    private void fill() {
        Memory block = world.any(world.blocks);
        Fill fill = Fill.random(world, block);
        World.Command c = world.command(false);
        if (c.enqueue(
                fill.verdict(),
                () -> clEnqueueSVMMemFill(
                        c.queue,
                        at(block, fill.offset()),
                        fill.pattern().pointer,
                        fill.patternSize(),
                        fill.size(),
                        c.count,
                        c.waits,
                        c.event),
                "SVM",
                fill)) {
            fill.apply();
        }
    }

    private void map() {
        Memory block = world.any(world.blocks);
        int start = world.offsetIn(block);
        long offset = world.mostly(start);
        long size = world.mostly(world.upTo(block.size - start));
        World.Command c = world.command(true);
        if (c.enqueue(
                block.holds(offset, size).and(size != 0),
                () -> clEnqueueSVMMap(
                        c.queue, true, CL_MAP_READ | CL_MAP_WRITE, at(block, offset), size, c.count, c.waits, c.event),
                "map SVM",
                block,
                offset,
                size)) {
            ByteBuffer view = block.svm.getByteBuffer(offset, size);
            world.use(view, block, offset, size, true);
            world.judge.call(
                    Verdict.VALID,
                    () -> clEnqueueSVMUnmap(world.queue(), at(block, offset), 0, null, null),
                    "unmap SVM",
                    block);
            if (world.device.number(CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU) {
                world.oldViews.put(block, view);
            }
        }
    }

    void end() {
        for (Memory block : world.blocks) {
            if (block.live()) {
                byte[] contents = new byte[block.size];
                clEnqueueSVMMemcpy(world.queue(), true, Pointer.to(contents), block.svm, block.size, 0, null, null);
                Judge.assertSame(contents, block.store, block);
                clSVMFree(world.device.context(), allocations.get(block));
            }
        }
    }
}
