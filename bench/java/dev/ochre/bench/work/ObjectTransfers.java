package dev.ochre.bench.work;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.ochre.Context;
import dev.ochre.Device;
import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;
import dev.ochre.StoredAs;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Blocking transfers of {@link #bytes} bytes through the object API. */
@State(Scope.Thread)
public class ObjectTransfers {
    private static final Context CONTEXT = Context.create(Device.wrap(Session.INSTANCE.device));
    private static final ElementType<Particle[]> PARTICLE = ElementType.of(Particle.class);

    // All of these last until the size changes.
    private static DeviceBuffer<Particle[]> buffer;
    private static ByteBuffer direct;
    private static ByteBuffer mapped;
    private static Particle[] particles;

    @StoredAs("float3")
    record Vec3(float x, float y, float z) {}

    record Particle(Vec3 position, float mass, int id, long born) {}

    @Param("67108864")
    public int bytes;

    @Setup
    public void resize() {
        if (direct == null || direct.capacity() != bytes) {
            allocate(bytes);
        }
    }

    private static void allocate(int bytes) {
        if (buffer != null) {
            buffer.close();
        }
        buffer = CONTEXT.buffer(PARTICLE, bytes / PARTICLE.bytes());
        direct = ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
        mapped = null;
        particles = null;
    }

    @Benchmark
    public void writeRecords() {
        buffer.write(particles());
    }

    @Benchmark
    public void readRecords() {
        buffer.readInto(particles());
    }

    @Benchmark
    public void writeRecordsByHand() {
        ByteBuffer target = direct;
        int at = 0;
        for (Particle particle : particles()) {
            Vec3 position = particle.position();
            target.putFloat(at, position.x()).putFloat(at + 4, position.y()).putFloat(at + 8, position.z());
            target.putFloat(at + 16, particle.mass())
                    .putInt(at + 20, particle.id())
                    .putLong(at + 24, particle.born());
            at += 32;
        }
        buffer.write(target);
    }

    @Benchmark
    public void readRecordsByHand() {
        ByteBuffer source = direct;
        Particle[] target = particles();
        buffer.readInto(source);
        for (int i = 0; i < target.length; i++) {
            int at = 32 * i;
            Vec3 position = new Vec3(source.getFloat(at), source.getFloat(at + 4), source.getFloat(at + 8));
            target[i] =
                    new Particle(position, source.getFloat(at + 16), source.getInt(at + 20), source.getLong(at + 24));
        }
    }

    @Benchmark
    public void writeDirect() {
        buffer.write(direct);
    }

    @Benchmark
    public void readDirect() {
        buffer.readInto(direct);
    }

    @Benchmark
    public void writeMapped() throws IOException {
        buffer.write(mapped());
    }

    @Benchmark
    public void readMapped() throws IOException {
        buffer.readInto(mapped());
    }

    private static Particle[] particles() {
        if (particles == null) {
            particles = new Particle[(int) buffer.length()];
            Arrays.setAll(particles, i -> new Particle(new Vec3(i, -i, 1), 2, i, i));
        }
        return particles;
    }

    private static ByteBuffer mapped() throws IOException {
        if (mapped == null) {
            try (FileChannel file =
                    FileChannel.open(Files.createTempFile("ochre-bench", null), READ, WRITE, DELETE_ON_CLOSE)) {
                mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, direct.capacity())
                        .order(ByteOrder.nativeOrder())
                        .put(0, direct, 0, direct.capacity());
            }
        }
        return mapped;
    }
}
