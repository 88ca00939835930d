package dev.ochre;

import static dev.ochre.ElementType.BYTE;
import static dev.ochre.ElementType.FLOAT;
import static dev.ochre.ElementType.FLOAT3;
import static dev.ochre.ElementType.FLOAT4;
import static dev.ochre.ElementType.HALF;
import static dev.ochre.ElementType.INT;
import static dev.ochre.ElementType.UINT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jocl.CLException;
import org.junit.jupiter.api.Test;

/** Buffers of records, vectors and unsigned types. */
class TypedBufferTest extends WithContext {
    private static final ElementType<Particle[]> PARTICLE = ElementType.of(Particle.class);

    @StoredAs("float3")
    record Vec3(float x, float y, float z) {}

    record Particle(byte kind, Vec3 position, int id) {}

    record Positive(int value) {
        Positive {
            if (value <= 0) {
                throw new ArithmeticException("not positive: " + value);
            }
        }
    }

    private static Particle[] particles(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(i -> new Particle((byte) i, new Vec3(i, -i, 0.5f), i))
                .toArray(Particle[]::new);
    }

    @Test
    void kernelChangesRecordsOfAPool() {
        DeviceBuffer<Particle[]> buffer = context.newPool(1 << 20).buffer(PARTICLE, 2);
        buffer.write(particles(0, 5), 3);

        context.build(PARTICLE.declaration() + "kernel void f(global Particle* p) { p[1].position.z += p[0].id; }")
                .kernel("f")
                .over(1)
                .run(buffer);

        assertThat(buffer.read()).containsExactly(particles(3, 4)[0], new Particle((byte) 4, new Vec3(4, -4, 3.5f), 4));
    }

    @Test
    void recordsPassThroughHostBuffersMappingsAndFutures() {
        DeviceBuffer<Particle[]> buffer = context.buffer(PARTICLE, 300);
        HostBuffer<Particle[]> host = context.hostBuffer(PARTICLE, 300);
        host.write(particles(0, 300));

        context.queue().writeAsync(buffer, host).await();
        buffer.slice(1, 2).writeAsync(particles(7, 9));

        try (HostBuffer<Particle[]> mapped = buffer.slice(2, 2).map()) {
            assertThat(mapped.read()).extracting(Particle::id).containsExactly(8, 3);
        }
        assertThat(valueOf(buffer.slice(3, 297).readAsync().future())).isEqualTo(particles(3, 300));
        assertThat(context.buffer(new Particle[0]).read()).isEmpty();
    }

    @Test
    void paddingHasNothingOfEarlierTransfers() {
        byte[] ones = new byte[PARTICLE.bytes()];
        Arrays.fill(ones, (byte) -1);
        DeviceBuffer<byte[]> bytes = context.buffer(BYTE, ones.length);
        bytes.writeAsync(ones).await();

        bytes.viewAs(PARTICLE).write(new Particle[] {new Particle((byte) 0, new Vec3(0, 0, 0), 0)});

        assertThat(bytes.read()).containsOnly(0);
    }

    @Test
    void refusedRecordLeavesTheBufferAsItWas() {
        @SuppressWarnings("ArrayRecordComponent") // Never compared.
        record Pair(@FixedLength(2) int[] values) {}
        DeviceBuffer<Particle[]> buffer = context.buffer(particles(0, 2));
        Particle first = particles(9, 10)[0];

        assertThatIllegalArgumentException()
                .isThrownBy(() -> buffer.write(new Particle[] {first, null}))
                .withMessage("element 1 of the Particle[] is null");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> buffer.write(new Particle[] {first, new Particle((byte) 0, null, 0)}))
                .withMessage("Particle.position is null");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> context.buffer(new Pair[] {new Pair(new int[3])}))
                .withMessage("Pair.values needs a length of 2, but has 3");
        assertThat(buffer.read()).isEqualTo(particles(0, 2));
    }

    @Test
    void whatAConstructorThrowsReachesTheReader() {
        DeviceBuffer<Positive[]> zeros = context.buffer(ElementType.of(Positive.class), 1);

        assertThatThrownBy(zeros::read).isInstanceOf(ArithmeticException.class);
        assertThatThrownBy(() -> zeros.readAsync().get())
                .isInstanceOf(CLException.class)
                .hasRootCauseMessage("not positive: 0");
        assertThatThrownBy(() -> valueOf(zeros.readAsync().future())).hasRootCauseMessage("not positive: 0");

        zeros.fill(new Positive(3));
        assertThat(zeros.readAsync().get()).containsExactly(new Positive(3));
    }

    @Test
    void threeComponentsTakeTheRoomOfFour() {
        int length = 1300;
        DeviceBuffer<int[]> buffer = context.buffer(INT.vector(3), range(0, 3 * length));

        context.build("kernel void f(global int3* v) { v[get_global_id(0)] = v[get_global_id(0)].zyx; }")
                .kernel("f")
                .over(length)
                .run(buffer);

        assertThat(buffer.length()).isEqualTo(length);
        assertThat(buffer.viewAs(INT).length()).isEqualTo(4L * length);
        assertThat(buffer.read())
                .isEqualTo(IntStream.range(0, 3 * length)
                        .map(i -> i + 2 - 2 * (i % 3))
                        .toArray());
        assertThat(buffer.slice(1, 1).readInto(new int[5], 1)).containsExactly(0, 5, 4, 3, 0);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> context.buffer(FLOAT3, new float[4]))
                .withMessage("4 floats are not a whole number of float3s");
    }

    @Test
    void copiesNeedTheSameArraysInTheSameBytes() {
        DeviceBuffer<int[]> unsigned = context.buffer(UINT.vector(2), 2);
        context.buffer(new int[] {-1, 2, 3, 4}).copyTo(unsigned);

        assertThat(unsigned.read()).containsExactly(-1, 2, 3, 4);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> context.buffer(FLOAT3, 1).copyTo(context.buffer(FLOAT4, 1)))
                .withMessage("cannot copy buffer float3[1] to buffer float4[1]");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> context.buffer(HALF, 2).copyTo(context.buffer(FLOAT, 1)));
    }

    @Test
    void arrayOfAPendingReadIsNotSentOnAsAnotherType() {
        DeviceBuffer<float[]> halves = context.buffer(HALF, 2);
        float[] array = new float[2];
        UserEvent gate = gate();
        Event read = context.queue().readIntoAsync(context.buffer(new float[] {1, 2}), array, gate);

        assertThatIllegalStateException()
                .isThrownBy(() -> halves.writeAsync(array, read))
                .withMessageEndingWith("wait for it first");
        gate.complete();
        halves.write(array);

        assertThat(halves.read()).containsExactly(1, 2);
    }

    @Test
    void viewsOfAMappingShowWhatIsStored() {
        try (HostBuffer<float[]> vectors =
                        context.buffer(FLOAT3, new float[] {1, 2, 3, 4, 5, 6}).map();
                HostBuffer<float[]> halves =
                        context.buffer(HALF, new float[] {1}).map()) {
            assertThat(vectors.floats().get(4)).isEqualTo(4);
            assertThat(halves.shorts().get(0)).isEqualTo((short) 0x3c00);
            assertThatIllegalArgumentException().isThrownBy(halves::floats);
        }
    }
}
