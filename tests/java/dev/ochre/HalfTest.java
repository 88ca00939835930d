package dev.ochre;

import static dev.ochre.ElementType.FLOAT;
import static dev.ochre.ElementType.HALF;
import static dev.ochre.ElementType.SHORT;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.FloatBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HalfTest extends WithContext {
    private static final int SIGN = 0x8000;
    private static final int INFINITY = 0x7c00;

    /** By IEEE 754's definition, which for the bits of infinity gives the next power of two. */
    private static float valueOf(int bits) {
        int exponent = bits >> 10;
        int fraction = bits & 1023;
        return exponent == 0 ? Math.scalb((float) fraction, -24) : Math.scalb(1024f + fraction, exponent - 25);
    }

    @Test
    void everyFiniteHalfIsExact() {
        assertThat(IntStream.range(0, INFINITY)
                        .filter(bits -> Float.compare(Half.toFloat((short) bits), valueOf(bits)) != 0
                                || Float.compare(Half.toFloat((short) (SIGN | bits)), -valueOf(bits)) != 0))
                .isEmpty();
    }

    @Test
    void everyHalfComesBackFromItsFloat() {
        assertThat(IntStream.range(0, 1 << 16)
                        .filter(bits -> Half.fromFloat(Half.toFloat((short) bits)) != (short) bits))
                .isEmpty();
    }

    @Test
    void everyTieGoesToTheEvenNeighbour() {
        assertThat(IntStream.range(0, INFINITY).filter(below -> {
                    float tie = (valueOf(below) + valueOf(below + 1)) / 2;
                    return Half.fromFloat(Math.nextDown(tie)) != below
                            || Half.fromFloat(Math.nextUp(tie)) != below + 1
                            || Half.fromFloat(tie) != below + (below & 1)
                            || Half.fromFloat(-tie) != (short) (SIGN | (below + (below & 1)));
                }))
                .isEmpty();
    }

    @Test
    void extremesKeepTheirKind() {
        assertThat(Half.toFloat(Half.fromFloat(-Float.MAX_VALUE))).isEqualTo(Float.NEGATIVE_INFINITY);
        assertThat(Half.fromFloat(-Float.MIN_VALUE)).isEqualTo((short) SIGN);
        assertThat(Half.toFloat(Half.fromFloat(Float.intBitsToFloat(0x7f80_0001))))
                .isNaN();
    }

    @Test
    void theDeviceConvertsAlike() {
        FloatBuffer samples = FloatBuffer.allocate(INFINITY);
        for (int bits = 0; bits < INFINITY; bits += 31) {
            float tie = (valueOf(bits) + valueOf(bits + 1)) / 2;
            samples.put(valueOf(bits)).put(-tie).put(Math.nextUp(tie));
        }
        float[] values = Arrays.copyOf(samples.array(), samples.position());
        DeviceBuffer<float[]> ours = context.buffer(HALF, values);
        DeviceBuffer<float[]> theirs = context.buffer(HALF, values.length);
        DeviceBuffer<float[]> widened = context.buffer(FLOAT, values.length);

        context.build("""
            kernel void convert(global float* in, global half* narrowed, global half* halves, global float* widened) {
                size_t i = get_global_id(0);
                vstore_half_rte(in[i], i, narrowed);
                widened[i] = vload_half(i, halves);
            }\
            """).kernel("convert").over(values.length).run(context.buffer(values), theirs, ours, widened);

        assertThat(ours.viewAs(SHORT).read()).isEqualTo(theirs.viewAs(SHORT).read());
        assertThat(ours.read()).isEqualTo(widened.read());
    }
}
