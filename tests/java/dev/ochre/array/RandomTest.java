package dev.ochre.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.ochre.Kernel;
import dev.ochre.Source;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RandomTest extends WithArrays {
    private static final long SEED = 0x0123456789abcdefL;

    /** Counter, key and output: the known answers for Philox4x32-10 that come with Random123 (D. E. Shaw Research). */
    private static final int[][] PUBLISHED = {
        {0, 0, 0, 0, 0, 0, 0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
        {-1, -1, -1, -1, -1, -1, 0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
        {
            0x243f6a88,
            0x85a308d3,
            0x13198a2e,
            0x03707344,
            0xa4093822,
            0x299f31d0,
            0xd16cfe09,
            0x94fdcceb,
            0x5001e420,
            0x24126ea1
        }
    };

    private static int[] philox(int[] counter, int key0, int key1) {
        int[] x = counter;
        for (int round = 0; round < 10; round++) {
            long first = Integer.toUnsignedLong(x[0]) * 0xD2511F53L;
            long second = Integer.toUnsignedLong(x[2]) * 0xCD9E8D57L;
            x = new int[] {
                (int) (second >>> 32) ^ x[1] ^ (key0 + round * 0x9E3779B9),
                (int) second,
                (int) (first >>> 32) ^ x[3] ^ (key1 + round * 0xBB67AE85),
                (int) first
            };
        }
        return x;
    }

    private static int word(long stream, long i) {
        int[] counter = {(int) (i / 4), (int) ((i / 4) >>> 32), (int) stream, (int) (stream >>> 32)};
        return philox(counter, (int) SEED, (int) (SEED >>> 32))[(int) (i % 4)];
    }

    private static long twoWords(long stream, long i) {
        return ((long) word(stream, 2 * i + 1) << 32) | Integer.toUnsignedLong(word(stream, 2 * i));
    }

    @Test
    void kernelsAndTheseTestsGiveThePublishedAnswers() {
        Kernel kernel = context.build(DeviceRandom.include(Source.of("""
            #include <ochre/philox.h>
            kernel void draw(global uint* io) {
                vstore4(philox4x32(vload4(0, io), vload2(2, io)), 0, io);
            }\
            """))).kernel("draw");

        for (int[] known : PUBLISHED) {
            int[] expected = Arrays.copyOfRange(known, 6, 10);
            var io = context.buffer(known);
            kernel.over(1).run(io);

            assertThat(io.read()).startsWith(expected);
            assertThat(philox(known, known[4], known[5])).isEqualTo(expected);
        }
    }

    @Test
    void elementsDependOnlyOnSeedStreamAndPosition() {
        long firstStream = (1L << 32) - 1;
        var random = new DeviceRandom(context, SEED, firstStream);
        var ints = random.ints(1L << 40);
        var longs = random.longs(1L << 40);

        for (long start : new long[] {0, 3, (1L << 34) - 20}) {
            assertThat(ints.slice(start, many).read())
                    .isEqualTo(LongStream.range(start, start + many)
                            .mapToInt(i -> word(firstStream, i))
                            .toArray());
            assertThat(longs.slice(start, many).read())
                    .isEqualTo(LongStream.range(start, start + many)
                            .map(i -> twoWords(firstStream + 1, i))
                            .toArray());
        }
    }

    @Test
    void uniformAndBoundedValuesAreScaledBits() {
        var random = new DeviceRandom(context, SEED);
        float[] floats = random.floats(1100).read();
        double[] doubles = random.doubles(1100).read();
        int[] ints = random.ints(1100, -2_000_000_000, 2_000_000_000).read();
        long[] longs = random.longs(1100, Long.MIN_VALUE + 5, 1L << 62).read();

        BigInteger range = BigInteger.valueOf(1L << 62).subtract(BigInteger.valueOf(Long.MIN_VALUE + 5));
        for (int i = 0; i < floats.length; i++) {
            BigInteger fraction = unsigned(twoWords(3, i)).shiftLeft(64).or(unsigned(twoWords(~3, i)));
            assertThat(floats[i]).isEqualTo((word(0, i) >>> 8) * 0x1p-24f);
            assertThat(doubles[i]).isEqualTo((double) (twoWords(1, i) >>> 11) * 0x1p-53);
            assertThat(ints[i])
                    .isEqualTo(unsigned(twoWords(2, i))
                                    .multiply(unsigned(4_000_000_000L))
                                    .shiftRight(64)
                                    .intValue()
                            - 2_000_000_000);
            assertThat(longs[i])
                    .isEqualTo(fraction.multiply(range).shiftRight(128).longValue() + Long.MIN_VALUE + 5);
        }
    }

    private static BigInteger unsigned(long bits) {
        return new BigInteger(Long.toUnsignedString(bits));
    }

    @Test
    void normalValuesHaveTheMomentsOfTheBellCurve() {
        var random = new DeviceRandom(context, SEED);
        float[] floats = random.normalFloats(many).read();
        double[] widened = IntStream.range(0, many).mapToDouble(i -> floats[i]).toArray();

        for (double[] values :
                new double[][] {widened, random.normalDoubles(many).read()}) {
            double[] moments = {0, 1, 0, 3};
            double[] variances = {1, 2, 15, 96};
            for (int k = 0; k < moments.length; k++) {
                int power = k + 1;
                assertThat(Arrays.stream(values).map(it -> Math.pow(it, power)).sum() / many)
                        .isCloseTo(moments[k], within(4 * Math.sqrt(variances[k] / many)));
            }
        }
    }

    @Test
    void kernelDrawsWhatTheArraysHold() {
        var out = context.buffer(new double[600]);
        context.build(DeviceRandom.include(Source.of("""
            #include <ochre/philox.h>
            kernel void draw(ulong seed, global double* out) {
                ulong i = get_global_id(0);
                out[i] = philox_float(seed, 0, i);
                out[i + 100] = philox_double(seed, 1, i);
                out[i + 200] = philox_int_between(seed, 2, i, -3, 1000);
                out[i + 300] = philox_long_between(seed, 3, i, -3, 1000);
                out[i + 400] = philox_normal_float(seed, 4, i);
                out[i + 500] = philox_normal_double(seed, 5, i);
            }\
            """)))
                .kernel("draw")
                .over(100)
                .run(SEED, out);
        var random = new DeviceRandom(context, SEED);

        double[] drawn = out.read();
        float[] floats = random.floats(100).read();
        double[] doubles = random.doubles(100).read();
        int[] ints = random.ints(100, -3, 1000).read();
        long[] longs = random.longs(100, -3, 1000).read();
        float[] normalFloats = random.normalFloats(100).read();
        double[] normalDoubles = random.normalDoubles(100).read();
        for (int i = 0; i < 100; i++) {
            double[] held = {floats[i], doubles[i], ints[i], (double) longs[i], normalFloats[i], normalDoubles[i]};
            for (int k = 0; k < held.length; k++) {
                assertThat(drawn[100 * k + i]).isCloseTo(held[k], within(k < 4 ? 0 : 1e-5));
            }
        }
    }

    @Test
    void refusalUsesUpNoStream() {
        var random = new DeviceRandom(context, SEED);

        assertThatThrownBy(() -> random.ints(5, 3, 3)).hasMessage("the bound 3 must be greater than the origin 3");
        assertThatThrownBy(() -> random.floats(-1)).hasMessage("an array has from 0 to 2^44 elements, not -1");
        assertThat(random.ints(1).read()).containsExactly(word(0, 0));
    }
}
