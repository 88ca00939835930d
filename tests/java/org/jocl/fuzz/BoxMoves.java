package org.jocl.fuzz;

import static dev.ochre.testing.Checks.bytes;
import static dev.ochre.testing.TestDevice.image2d;
import static dev.ochre.testing.TestDevice.rgba8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jocl.*;

/** Rectangles of buffers, and images. */
final class BoxMoves {
    private final World world;
    private final boolean isNvidia;

    BoxMoves(World world) {
        this.world = world;
        this.isNvidia = world.device.driver().contains("NVIDIA");
    }

    List<Runnable> all() {
        List<Runnable> moves =
                new ArrayList<>(List.of(this::transferRectangle, this::transferRectangle, this::copyRectangle));
        if (world.device.hasImages()) {
            moves.addAll(List.of(
                    this::createImage,
                    this::transferImage,
                    this::transferImage,
                    this::copyImage,
                    this::copyWithBuffer,
                    this::fillImage,
                    this::mapImage));
        }
        return moves;
    }

    /** Now and then spoils one of the three. */
    private long[] mostly(long x, long y, long z) {
        long[] values = {x, y, z};
        int index = world.below(3);
        values[index] = world.mostly(values[index]);
        return values;
    }

    private long[] regionFor(Memory buffer) {
        int height = world.upTo(3);
        int depth = world.upTo(2);
        return mostly(world.upTo(buffer.size / (4L * height * depth)), height, depth);
    }

    private Box box(long[] region) {
        long row = world.oneIn(3) ? 0 : region[0] + world.below(5);
        long slice = world.oneIn(2) ? 0 : (row == 0 ? region[0] : row) * (region[1] + world.below(2));
        return new Box(
                mostly(world.below(4), world.below(2), world.below(2)), region, world.mostly(row), world.mostly(slice));
    }

    private Verdict inside(Box box, Memory memory) {
        boolean mayBeRefused = isNvidia && memory.holds(0, box.endOfSlices()) != Verdict.VALID; // See docs/drivers.md.
        return box.shape().and(memory.holds(0, box.end())).and(mayBeRefused ? Verdict.EITHER : Verdict.VALID);
    }

    private void transfer(
            boolean read,
            World.Command c,
            Verdict verdict,
            Memory memory,
            Box inMemory,
            Box inHost,
            ToIntFunction<Pointer> call) {
        Host host = new Host(world, inHost.end(), !c.blocking);
        boolean done = c.enqueue(
                verdict.and(inHost.shape()).and(host.serves(inHost.start(), inHost.end(), read, c.blocking)),
                () -> call.applyAsInt(host.pointer),
                read ? "read" : "write",
                memory,
                inMemory,
                host,
                inHost);
        if (done && read) {
            inMemory.copy(memory.store, memory.base, inHost, host.model, host.start());
        } else if (done) {
            inHost.copy(host.model, host.start(), inMemory, memory.store, memory.base);
        }
        c.verify(host, done && read);
    }

    private void transferRectangle() {
        Memory buffer = world.any(world.buffers);
        long[] region = regionFor(buffer);
        Box b = box(region);
        Box h = box(region);
        boolean read = world.oneIn(2);
        World.Command c = world.command(world.oneIn(2));
        transfer(
                read,
                c,
                inside(b, buffer),
                buffer,
                b,
                h,
                pointer -> read
                        ? clEnqueueReadBufferRect(
                                c.queue,
                                buffer.handle,
                                c.blocking,
                                b.origin(),
                                h.origin(),
                                region,
                                b.rowPitch(),
                                b.slicePitch(),
                                h.rowPitch(),
                                h.slicePitch(),
                                pointer,
                                c.count,
                                c.waits,
                                c.event)
                        : clEnqueueWriteBufferRect(
                                c.queue,
                                buffer.handle,
                                c.blocking,
                                b.origin(),
                                h.origin(),
                                region,
                                b.rowPitch(),
                                b.slicePitch(),
                                h.rowPitch(),
                                h.slicePitch(),
                                pointer,
                                c.count,
                                c.waits,
                                c.event));
    }

    private void copyRectangle() {
        Memory source = world.any(world.buffers);
        Memory target = world.any(world.buffers);
        if (source.store == target.store) {
            return;
        }
        long[] region = regionFor(source.size < target.size ? source : target);
        Box from = box(region);
        Box to = box(region);
        World.Command c = world.command(false);
        if (c.enqueue(
                inside(from, source).and(inside(to, target)),
                () -> clEnqueueCopyBufferRect(
                        c.queue,
                        source.handle,
                        target.handle,
                        from.origin(),
                        to.origin(),
                        region,
                        from.rowPitch(),
                        from.slicePitch(),
                        to.rowPitch(),
                        to.slicePitch(),
                        c.count,
                        c.waits,
                        c.event),
                "copy",
                source,
                from,
                target,
                to)) {
            from.copy(source.store, source.base, to, target.store, target.base);
        }
    }

    private void createImage() {
        if (!world.hasRoom(world.images)) {
            return;
        }
        cl_image_format format = rgba8();
        int pixel = world.oneIn(3) ? 16 : 4;
        format.image_channel_data_type = pixel == 16 ? CL_UNSIGNED_INT32 : CL_UNSIGNED_INT8;
        boolean large = world.oneIn(100);
        cl_image_desc shape = image2d(world.upTo(large ? 700 : 9), world.upTo(large ? 400 : 5));
        if (!large && world.oneIn(3)) {
            shape.image_type = CL_MEM_OBJECT_IMAGE3D;
            shape.image_depth = 2L + world.below(3);
        }
        long[] extent = {shape.image_width, shape.image_height, Math.max(1, shape.image_depth)};
        int size = (int) (pixel * extent[0] * extent[1] * extent[2]);
        Host host = new Host(world, size, false);
        cl_mem handle = world.judge.create(
                host.holds(size),
                code -> clCreateImage(world.device.context(), CL_MEM_COPY_HOST_PTR, format, shape, host.pointer, code),
                "create image",
                format,
                shape,
                host);
        if (handle != null) {
            Memory image = new Memory(Arrays.copyOfRange(host.model, host.start(), host.start() + size), 0, size);
            image.handle = handle;
            image.extent = extent;
            image.pixel = pixel;
            world.images.add(image);
        }
    }

    /** Pixels of an image. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Area(Memory image, long[] origin, long[] region) {
        Verdict verdict() {
            return Verdict.of(image.live()
                    && IntStream.range(0, 3)
                            .allMatch(d -> Verdict.ofRange(origin[d], region[d], image.extent[d]) == Verdict.VALID));
        }

        private long[] inBytes(long[] pixels) {
            return new long[] {pixels[0] * image.pixel, pixels[1], pixels[2]};
        }

        Box box() {
            long row = image.extent[0] * image.pixel;
            return new Box(inBytes(origin), inBytes(region), row, row * image.extent[1]);
        }

        /** The same pixels in linear memory. */
        Box laidOut(long rowPitch, long slicePitch) {
            return new Box(new long[3], inBytes(region), rowPitch, slicePitch);
        }

        @Override
        public String toString() {
            return Arrays.toString(region) + " at " + Arrays.toString(origin) + " of " + image;
        }
    }

    private Area area() {
        Memory image = world.any(world.images);
        long[] at = LongStream.of(image.extent)
                .map(extent -> world.oneIn(2) ? 0 : world.below(extent))
                .toArray();
        return new Area(
                image,
                mostly(at[0], at[1], at[2]),
                mostly(
                        world.upTo(image.extent[0] - at[0]),
                        world.upTo(image.extent[1] - at[1]),
                        world.upTo(image.extent[2] - at[2])));
    }

    private void transferImage() {
        Area area = area();
        Memory image = area.image;
        long row = world.oneIn(2) ? 0 : image.pixel * (area.region[0] + world.below(3));
        long slice = image.extent[2] == 1 ? 0 : row * (area.region[1] + world.below(2));
        Box h = area.laidOut(world.mostly(row), slice);
        boolean read = world.oneIn(2);
        World.Command c = world.command(world.oneIn(2));
        transfer(
                read,
                c,
                area.verdict().and(h.rowPitch() % image.pixel == 0 ? Verdict.VALID : Verdict.EITHER),
                image,
                area.box(),
                h,
                pointer -> read
                        ? clEnqueueReadImage(
                                c.queue,
                                image.handle,
                                c.blocking,
                                area.origin,
                                area.region,
                                h.rowPitch(),
                                slice,
                                pointer,
                                c.count,
                                c.waits,
                                c.event)
                        : clEnqueueWriteImage(
                                c.queue,
                                image.handle,
                                c.blocking,
                                area.origin,
                                area.region,
                                h.rowPitch(),
                                slice,
                                pointer,
                                c.count,
                                c.waits,
                                c.event));
    }

    private void copyImage() {
        Area from = area();
        Area to = new Area(world.any(world.images), mostly(world.below(2), 0, 0), from.region);
        if (from.image.equals(to.image)) {
            return;
        }
        World.Command c = world.command(false);
        if (c.enqueue(
                from.verdict().and(to.verdict()).and(from.image.pixel == to.image.pixel),
                () -> clEnqueueCopyImage(
                        c.queue,
                        from.image.handle,
                        to.image.handle,
                        from.origin,
                        to.origin,
                        from.region,
                        c.count,
                        c.waits,
                        c.event),
                "copy",
                from,
                to)) {
            from.box().copy(from.image.store, 0, to.box(), to.image.store, 0);
        }
    }

    private void copyWithBuffer() {
        Area area = area();
        Memory buffer = world.any(world.buffers);
        long offset = world.mostly(16L * world.below(3));
        Box packed = area.laidOut(0, 0);
        boolean toImage = world.oneIn(2);
        World.Command c = world.command(false);
        boolean done = c.enqueue(
                area.verdict()
                        .and(buffer.holds(offset, packed.end()))
                        .and(offset % area.image.pixel == 0 ? Verdict.VALID : Verdict.EITHER),
                () -> toImage
                        ? clEnqueueCopyBufferToImage(
                                c.queue,
                                buffer.handle,
                                area.image.handle,
                                offset,
                                area.origin,
                                area.region,
                                c.count,
                                c.waits,
                                c.event)
                        : clEnqueueCopyImageToBuffer(
                                c.queue,
                                area.image.handle,
                                buffer.handle,
                                area.origin,
                                area.region,
                                offset,
                                c.count,
                                c.waits,
                                c.event),
                toImage ? "copy to" : "copy from",
                area,
                buffer,
                offset);
        if (done && toImage) {
            packed.copy(buffer.store, buffer.at(offset), area.box(), area.image.store, 0);
        } else if (done) {
            area.box().copy(area.image.store, 0, packed, buffer.store, buffer.at(offset));
        }
    }

    private void fillImage() {
        Area area = area();
        int[] color = IntStream.generate(() -> world.below(256))
                .limit(world.oneIn(20) ? 0 : 4)
                .toArray();
        if (area.image.extent[2] > 1 && isNvidia) {
            world.openGates(); // There, the fill of a 3D image blocks while a user event holds it up, also from C.
        }
        World.Command c = world.command(false);
        if (c.enqueue(
                area.verdict().and(color.length == 4),
                () -> clEnqueueFillImage(
                        c.queue,
                        area.image.handle,
                        Pointer.to(color),
                        area.origin,
                        area.region,
                        c.count,
                        c.waits,
                        c.event),
                "fill",
                area,
                color)) {
            Box packed = area.laidOut(0, 0);
            ByteBuffer pixels = ByteBuffer.allocate((int) packed.end()).order(ByteOrder.nativeOrder());
            for (int i = 0; pixels.hasRemaining(); i++) {
                if (area.image.pixel == 16) {
                    pixels.putInt(color[i % 4]);
                } else {
                    pixels.put((byte) color[i % 4]);
                }
            }
            packed.copy(pixels.array(), 0, area.box(), area.image.store, 0);
        }
    }

    private void mapImage() {
        Area area = area();
        long[] row = new long[1];
        long[] slice = new long[1];
        World.Command c = world.command(true);
        ByteBuffer view = c.map(
                area.verdict(),
                code -> clEnqueueMapImage(
                        c.queue,
                        area.image.handle,
                        true,
                        CL_MAP_READ,
                        area.origin,
                        area.region,
                        row,
                        slice,
                        c.count,
                        c.waits,
                        c.event,
                        code),
                "map",
                area);
        if (view != null) {
            Box mapped = area.laidOut(row[0], slice[0]);
            assertThat((long) view.capacity()).isEqualTo(mapped.end());
            byte[] expected = bytes(view);
            area.box().copy(area.image.store, 0, mapped, expected, 0);
            Judge.assertSame(bytes(view), expected, area);
            world.judge.call(
                    Verdict.VALID,
                    () -> clEnqueueUnmapMemObject(world.queue(), area.image.handle, view, 0, null, null),
                    "unmap",
                    area);
        }
    }
}
