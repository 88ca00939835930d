package org.jocl.fuzz.concurrent;

import static org.jocl.CL.*;

import java.nio.ByteBuffer;
import org.jocl.*;
import org.jocl.fuzz.Journal;

/** Each command of {@code org.jocl}, enqueued on a chain and applied to the model. */
final class Commands {
    private static final int LARGEST_PATTERN_SHIFT = 7;

    final Chain chain;
    private final Actor actor;

    Commands(Actor actor, Chain chain) {
        this.actor = actor;
        this.chain = chain;
    }

    void read(Region source) {
        Host host = new Host(actor.dice(), source.size());
        enqueueRead(source, host);
        if (host.blocking) {
            host.check(source.model(), source);
            host.giveBack();
        } else {
            expect(host, Bytes.takeCopy(source.model(), false), source);
        }
    }

    void enqueueRead(Region source, Host host) {
        Chain.Command read = (queue, count, waits, event) -> clEnqueueReadBuffer(
                queue,
                source.handle(),
                host.blocking,
                source.start(),
                source.size(),
                host.pointer(),
                count,
                waits,
                event);
        chain.enqueue(CL_COMMAND_READ_BUFFER, host.blocking, read, "clEnqueueReadBuffer", source, host);
    }

    void write(Region target) {
        Host host = new Host(actor.dice(), target.size());
        Bytes.copy(host.contents(), target.model());
        enqueueWrite(target, host);
    }

    /** Gives the host memory back when it is free. */
    void enqueueWrite(Region target, Host host) {
        Chain.Command write = (queue, count, waits, event) -> clEnqueueWriteBuffer(
                queue,
                target.handle(),
                host.blocking,
                target.start(),
                target.size(),
                host.pointer(),
                count,
                waits,
                event);
        chain.enqueue(CL_COMMAND_WRITE_BUFFER, host.blocking, write, "clEnqueueWriteBuffer", target, host);
        written(host);
    }

    void readRectangle(Region source) {
        if (source.size() < Box.Extent.LEAST_ROOM) {
            return;
        }
        Dice dice = actor.dice();
        Box from = Box.after(dice, Box.Extent.within(dice, source.size()), source.start());
        Box to = Box.after(dice, from.extent(), 0);
        Host host = new Host(dice, to.end());
        ByteBuffer expected = Bytes.takeCopy(host.contents(), false);
        from.copy(source.handleModel(), to, expected);
        Chain.Command read = (queue, count, waits, event) -> clEnqueueReadBufferRect(
                queue,
                source.handle(),
                host.blocking,
                from.origin(),
                to.origin(),
                from.extent().region(),
                from.rowPitch(),
                from.slicePitch(),
                to.rowPitch(),
                to.slicePitch(),
                host.pointer(),
                count,
                waits,
                event);
        chain.enqueue(
                CL_COMMAND_READ_BUFFER_RECT, host.blocking, read, "clEnqueueReadBufferRect", source, from, to, host);
        expect(host, expected, source);
    }

    void writeRectangle(Region target) {
        if (target.size() < Box.Extent.LEAST_ROOM) {
            return;
        }
        Dice dice = actor.dice();
        Box to = Box.after(dice, Box.Extent.within(dice, target.size()), target.start());
        Box from = Box.after(dice, to.extent(), 0);
        Host host = new Host(dice, from.end());
        from.copy(host.contents(), to, target.handleModel());
        Chain.Command write = (queue, count, waits, event) -> clEnqueueWriteBufferRect(
                queue,
                target.handle(),
                host.blocking,
                to.origin(),
                from.origin(),
                to.extent().region(),
                to.rowPitch(),
                to.slicePitch(),
                from.rowPitch(),
                from.slicePitch(),
                host.pointer(),
                count,
                waits,
                event);
        chain.enqueue(
                CL_COMMAND_WRITE_BUFFER_RECT, host.blocking, write, "clEnqueueWriteBufferRect", target, to, from, host);
        written(host);
    }

    /** The regions have one size, and lie in different buffers. So do those of the next two methods. */
    void copy(Region source, Region target) {
        Bytes.copy(source.model(), target.model());
        Chain.Command copy = (queue, count, waits, event) -> clEnqueueCopyBuffer(
                queue,
                source.handle(),
                target.handle(),
                source.start(),
                target.start(),
                source.size(),
                count,
                waits,
                event);
        chain.enqueue(CL_COMMAND_COPY_BUFFER, false, copy, "clEnqueueCopyBuffer", source, target);
    }

    void copyRectangle(Region source, Region target) {
        boolean crashes = actor.driver.has(Defect.RECTANGLE_COPY_OF_SUB_BUFFER_CRASHES)
                && (source.isOfSubBuffer() || target.isOfSubBuffer());
        if (source.size() < Box.Extent.LEAST_ROOM || crashes) {
            return;
        }
        Dice dice = actor.dice();
        Box from = Box.after(dice, Box.Extent.within(dice, source.size()), source.start());
        Box to = Box.after(dice, from.extent(), target.start());
        from.copy(source.handleModel(), to, target.handleModel());
        Chain.Command copy = (queue, count, waits, event) -> clEnqueueCopyBufferRect(
                queue,
                source.handle(),
                target.handle(),
                from.origin(),
                to.origin(),
                from.extent().region(),
                from.rowPitch(),
                from.slicePitch(),
                to.rowPitch(),
                to.slicePitch(),
                count,
                waits,
                event);
        chain.enqueue(CL_COMMAND_COPY_BUFFER_RECT, false, copy, "clEnqueueCopyBufferRect", source, from, target, to);
    }

    /** No other thread may be using the kernel. */
    void launch(cl_kernel kernel, Region source, Region target) {
        int size = Math.min(source.size(), Driver.LARGEST_LAUNCH);
        int key = actor.dice().below(256);
        Bytes.mix(source.part(0, size).model(), target.model(), key);
        setArgument(kernel, 0, source.handle());
        setArgument(kernel, 1, source.start());
        setArgument(kernel, 2, target.handle());
        setArgument(kernel, 3, target.start());
        setArgument(kernel, 4, size);
        setArgument(kernel, 5, key);
        long[] global = {Driver.globalSize(size)};
        long[] local = {Driver.GROUP_SIZE};
        Chain.Command launch = (queue, count, waits, event) ->
                clEnqueueNDRangeKernel(queue, kernel, 1, null, global, local, count, waits, event);
        chain.enqueue(CL_COMMAND_NDRANGE_KERNEL, false, launch, "clEnqueueNDRangeKernel", source, target);
    }

    void fill(Region within) {
        int unit = 1 << actor.dice().between(0, LARGEST_PATTERN_SHIFT);
        int skipped = Math.floorMod(-within.start(), unit);
        int size = (within.size() - skipped) / unit * unit;
        if (size <= 0) {
            return;
        }
        Region target = within.part(skipped, size);
        byte[] pattern = actor.dice().bytes(unit);
        Bytes.fill(target.model(), pattern);
        Chain.Command fill = (queue, count, waits, event) -> clEnqueueFillBuffer(
                queue, target.handle(), Pointer.to(pattern), unit, target.start(), size, count, waits, event);
        chain.enqueue(CL_COMMAND_FILL_BUFFER, false, fill, "clEnqueueFillBuffer", target, unit);
        // The pattern is the caller's again at once.
        pattern[0]++;
    }

    void mapToRead(Region source) {
        if (source.mappable()) {
            ByteBuffer mapping = map(source, CL_MAP_READ);
            useThenUnmap(source, mapping, () -> Bytes.check(mapping, source.model(), "the mapping of " + source));
        }
    }

    void mapToWrite(Region target) {
        if (!target.mappable()) {
            return;
        }
        if (actor.driver.has(Defect.MAP_OVERTAKES_READS)) {
            chain.await();
        }
        boolean discards = actor.dice().oneIn(3);
        ByteBuffer mapping = map(target, discards ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ | CL_MAP_WRITE);
        if (!discards) {
            Bytes.check(mapping, target.model(), "the mapping of " + target);
        }
        ByteBuffer data =
                actor.dice().noise(discards ? target.size() : actor.dice().size(target.size()));
        Bytes.copy(data, target.model());
        useThenUnmap(target, mapping, () -> Bytes.copy(data, mapping));
    }

    private ByteBuffer map(Region region, long flags) {
        boolean blocking = actor.dice().follows(Habit.BLOCKS);
        if (!blocking && actor.driver.has(Defect.MAP_RACES_WITH_PENDING_UNMAP)) {
            chain.await();
        }
        ByteBuffer[] mapping = new ByteBuffer[1];
        Chain.Command map = (queue, count, waits, event) -> mapping[0] = clEnqueueMapBuffer(
                queue, region.handle(), blocking, flags, region.start(), region.size(), count, waits, event, null);
        chain.enqueue(CL_COMMAND_MAP_BUFFER, blocking, map, "clEnqueueMapBuffer", region, "flags", flags, blocking);
        chain.await();
        Crew.requireEqual(mapping[0].limit(), region.size(), "a mapping's size");
        return mapping[0];
    }

    /** A mapping stays usable while its unmap waits for a gate. */
    private void useThenUnmap(Region region, ByteBuffer mapping, Runnable use) {
        boolean gated = actor.dice().oneIn(4) && Shape.GATES.isOn();
        if (gated) {
            chain.holdBack();
        } else {
            use.run();
        }
        Chain.Command unmap = (queue, count, waits, event) ->
                clEnqueueUnmapMemObject(queue, region.handle(), mapping, count, waits, event);
        chain.enqueue(CL_COMMAND_UNMAP_MEM_OBJECT, false, unmap, "clEnqueueUnmapMemObject", region);
        if (gated) {
            use.run();
        }
    }

    private void expect(Host host, ByteBuffer expected, Region source) {
        chain.afterwards(() -> {
            host.check(expected, source);
            host.giveBack();
            Bytes.giveBack(expected);
        });
    }

    private void written(Host host) {
        if (!host.blocking) {
            chain.afterwards(host::giveBack);
            return;
        }
        host.giveBack();
        if (actor.driver.has(Defect.BLOCKING_WRITE_RETURNS_EARLY)) {
            chain.stillPending();
        }
    }

    private static void setArgument(cl_kernel kernel, int index, cl_mem memory) {
        Journal.note("clSetKernelArg", index);
        clSetKernelArg(kernel, index, Sizeof.cl_mem, Pointer.to(memory));
    }

    private static void setArgument(cl_kernel kernel, int index, int value) {
        Journal.note("clSetKernelArg", index, value);
        clSetKernelArg(kernel, index, Sizeof.cl_int, Pointer.to(new int[] {value}));
    }
}
