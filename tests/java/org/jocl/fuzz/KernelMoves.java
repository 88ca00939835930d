package org.jocl.fuzz;

import static org.jocl.CL.*;

import java.util.List;
import java.util.function.IntSupplier;
import org.jocl.*;

/** Arguments and launches of a kernel that adds a number to each byte. */
final class KernelMoves {
    private final World world;
    private final cl_program program;
    private cl_kernel kernel;
    private Memory target;
    private int targetOffset;
    private Byte addend;
    private boolean hasHadSvm;

    KernelMoves(World world) {
        this.world = world;
        String[] source = {"kernel void add(global uchar *a, uchar b) { a[get_global_id(0)] += b; }"};
        program = world.device.own(clCreateProgramWithSource(world.device.context(), 1, source, null, null));
        clBuildProgram(program, 0, null, world.oneIn(2) ? null : "-w", null, null);
        kernel = world.device.own(clCreateKernel(program, "add", null));
    }

    List<Runnable> all() {
        return List.of(this::setMemory, this::setAddend, this::setNonsense, this::launch, this::launch);
    }

    private void setMemory() {
        boolean svm = !world.blocks.isEmpty() && world.oneIn(4);
        Memory memory = world.any(svm ? world.blocks : world.buffers);
        int offset = svm ? world.offsetIn(memory) : 0;
        boolean asNumber = !svm && memory.live() && world.oneIn(4);
        if (svm
                ? memory.svm == null || memory.svm.equals(new Pointer())
                : memory.handle == null || memory.handle.equals(new cl_mem())) {
            return; // NULL is a valid argument, and this kernel would write through it.
        }
        if (!svm && hasHadSvm && world.device.driver().contains("NVIDIA")) {
            renewKernel(); // See docs/drivers.md.
        }
        hasHadSvm |= svm;
        IntSupplier call = () -> svm
                ? clSetKernelArgSVMPointer(kernel, 0, memory.svm.withByteOffset(offset))
                : clSetKernelArg(
                        kernel,
                        0,
                        Sizeof.cl_mem,
                        asNumber
                                ? Pointer.to(new long[] {memory.handle.getNativePointer()})
                                : Pointer.to(memory.handle));
        if (world.judge.call(
                Verdict.of(memory.live()), call, svm ? "set SVM" : "set buffer", memory, offset, asNumber)) {
            target = memory;
            targetOffset = offset;
        }
    }

    private void setAddend() {
        Host host = new Host(world, 1, false);
        long size = world.mostly(1);
        if (world.judge.call(
                host.holds(1).and(size == 1),
                () -> clSetKernelArg(kernel, 1, size, host.pointer),
                "set scalar",
                size,
                host)) {
            addend = host.model[host.start()];
        }
    }

    private void renewKernel() {
        cl_kernel old = kernel;
        world.judge.call(Verdict.VALID, () -> clReleaseKernel(old), "release kernel");
        kernel = world.device.own(
                world.judge.create(Verdict.VALID, code -> clCreateKernel(program, "add", code), "create kernel"));
        world.judge.call(
                Verdict.INVALID, () -> clSetKernelArg(old, 1, 1, Pointer.to(new byte[1])), "set on released kernel");
        target = null;
        addend = null;
        hasHadSvm = false;
    }

    private void setNonsense() {
        if (world.oneIn(30)) {
            renewKernel();
        } else if (world.oneIn(3)) {
            Memory image = world.any(world.images);
            Pointer value = image.live()
                    ? Pointer.to(image.handle)
                    : world.oneIn(2) ? Pointer.to(world.bytes(8)) : Pointer.to(world.queue());
            int index = world.pick(List.of(0, 0, 0, 2, -1, Integer.MAX_VALUE));
            world.judge.call(
                    Verdict.INVALID, () -> clSetKernelArg(kernel, index, Sizeof.cl_mem, value), "set", index, value);
        }
    }

    private void launch() {
        if (target != null && target.lingers()) {
            return;
        }
        int items = target == null ? 1 : world.upTo(Math.min(500, target.size - targetOffset));
        int dimensions = world.oneIn(30) ? world.pick(List.of(-1, 0, 2, 4)) : 1;
        // One work-group size, since some drivers compile the kernel anew for each.
        long[] local = {1};
        World.Command c = world.command(false);
        if (c.enqueue(
                Verdict.of(target != null && target.live() && addend != null && dimensions == 1),
                () -> clEnqueueNDRangeKernel(
                        c.queue, kernel, dimensions, null, new long[] {items}, local, c.count, c.waits, c.event),
                "launch",
                target,
                addend,
                dimensions,
                items)) {
            for (int i = 0; i < items; i++) {
                target.store[target.at(targetOffset + i)] += addend;
            }
        }
    }
}
