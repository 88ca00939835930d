package examples;

import dev.ochre.Context;
import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;
import dev.ochre.array.DeviceFloats;
import dev.ochre.array.DeviceLongs;
import dev.ochre.array.DeviceRecords;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;

/** Sorts half a million particles by their cell of a grid, and finds where each cell's particles start. */
public final class Particles {
    private static final int COUNT = 500_000;
    private static final int SIDE = 64;

    /** In the unit square. */
    public record Particle(float x, float y, float mass, int id) {}

    private record Grid(DeviceBuffer<Particle[]> particles, DeviceLongs starts) {}

    private Particles() {}

    private static Grid sortIntoCells(DeviceBuffer<Particle[]> particles) {
        var column = DeviceFloats.from(particles, "x").times(SIDE).toInts();
        var row = DeviceFloats.from(particles, "y").times(SIDE).toInts();
        var cells = row.times(SIDE).plus(column);
        var starts = cells.histogram(SIDE * SIDE).exclusivePrefixSum();
        return new Grid(DeviceRecords.sortByKey(particles, cells), starts);
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        Particle[] particles = new Particle[COUNT];
        Arrays.setAll(particles, id -> new Particle(random.nextFloat(), random.nextFloat(), 1, id));

        try (var context = Context.create()) {
            var buffer = context.buffer(ElementType.of(Particle.class), COUNT);
            buffer.write(particles);
            Grid grid = sortIntoCells(buffer);

            Arrays.sort(particles, Comparator.comparingInt(Particles::cellOf));
            long[] starts = new long[SIDE * SIDE];
            for (int cell = 0, before = 0; cell < starts.length; cell++) {
                while (before < COUNT && cellOf(particles[before]) < cell) {
                    before++;
                }
                starts[cell] = before;
            }
            if (!Arrays.equals(grid.particles.read(), particles) || !Arrays.equals(grid.starts.read(), starts)) {
                throw new AssertionError("the device's grid differs from Java's");
            }
            System.out.println(
                    "Particles: " + COUNT + " sorted into " + starts.length + " cells on " + context.device());
        }
    }

    private static int cellOf(Particle particle) {
        int row = (int) (particle.y * SIDE);
        return row * SIDE + (int) (particle.x * SIDE);
    }
}
