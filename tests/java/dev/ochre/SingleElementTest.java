package dev.ochre;

import static dev.ochre.ElementType.BOOLEAN;
import static dev.ochre.ElementType.BYTE;
import static dev.ochre.ElementType.DOUBLE;
import static dev.ochre.ElementType.FLOAT;
import static dev.ochre.ElementType.FLOAT3;
import static dev.ochre.ElementType.HALF;
import static dev.ochre.ElementType.INT;
import static dev.ochre.ElementType.LONG;
import static dev.ochre.ElementType.UCHAR;
import static dev.ochre.ElementType.UINT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Getting and setting one element, and filling with one or a few. */
class SingleElementTest extends WithContext {
    /** Of 12 bytes, which no driver takes as a pattern. */
    record Triple(int a, float b, short c) {}

    @Test
    void getFollowsTheKernelsBeforeIt() {
        DeviceBuffer<int[]> buffer = context.buffer(INT, 3);
        context.build(SET).kernel("set").over(3).run(buffer, 7);
        buffer.slice(1, 2).set(1, -4);

        int first = buffer.get(0, int.class);

        assertThat(first).isEqualTo(7);
        assertThat(buffer.get(2L)).isEqualTo(-4);
        assertThat(buffer.read()).containsExactly(7, 7, -4);
        assertThatIndexOutOfBoundsException().isThrownBy(() -> buffer.get(3));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> buffer.set(-1, 0));
        buffer.close();
        assertThatIllegalStateException().isThrownBy(() -> buffer.get(0));
    }

    @Test
    void everyKindOfTypeHasElements() {
        assertHolds(BOOLEAN, true, true);
        assertHolds(ElementType.CHAR, 'x', 'x');
        assertHolds(BYTE, 200, (byte) -56);
        assertHolds(UINT, 4_000_000_000L, (int) 4_000_000_000L);
        assertHolds(LONG, -3, -3L);
        assertHolds(FLOAT, 2, 2f);
        assertHolds(FLOAT, Double.NaN, Float.NaN);
        assertHolds(DOUBLE, 0.1f, (double) 0.1f);
        assertHolds(HALF, 1.5, 1.5f);
        assertHolds(FLOAT3, new float[] {1, 2, 3}, new float[] {1, 2, 3});
        assertHolds(FLOAT3, 4, new float[] {4, 4, 4});
        assertHolds(ElementType.of(Triple.class), new Triple(1, 2, (short) 3), new Triple(1, 2, (short) 3));
    }

    private <A> void assertHolds(ElementType<A> type, Object given, Object expected) {
        DeviceBuffer<A> buffer = context.buffer(type, 3);
        Object zero = buffer.get(0);

        buffer.set(1, given);

        assertThat(new Object[] {buffer.get(0), buffer.get(1), buffer.get(2)})
                .isEqualTo(new Object[] {zero, expected, zero});
        try (HostBuffer<A> mapped = buffer.map()) {
            assertThat(mapped.get(1)).isEqualTo(expected);
            mapped.set(2, given);
        }
        assertThat(buffer.get(2)).isEqualTo(expected);
    }

    @Test
    void noNumberIsChangedOnItsWayIn() {
        assertRefused(FLOAT, 0.1, "an element of type float cannot hold exactly the Double 0.1");
        assertRefused(FLOAT, 16_777_217, "exactly the Integer 16777217");
        assertRefused(DOUBLE, Long.MAX_VALUE, "exactly the Long");
        assertRefused(INT, 1.5f, "exactly the Float 1.5");
        assertRefused(INT, Double.NaN, "exactly the Double NaN");
        assertRefused(LONG, 0x1p63, "exactly the Double");
        assertRefused(UINT, -1.0, "exactly the Double -1.0");
        assertRefused(BYTE, 256, "exactly the Integer 256");
        assertRefused(BYTE, -129, "exactly the Integer -129");
        assertRefused(UCHAR, -1, "exactly the Integer -1");
        assertRefused(INT, "1", "cannot hold the String 1");
        assertRefused(FLOAT3, new float[4], "a float3 has 3 components, not 4");
        assertRefused(ElementType.of(Triple.class), 0, "type Triple cannot hold the Integer 0");
    }

    @Test
    void wholeRealNumberGoesIntoAnInteger() {
        DeviceBuffer<long[]> numbers = context.buffer(LONG, 2);

        numbers.fill(1e18);
        numbers.set(1, -2f);

        assertThat(numbers.read()).containsExactly(1_000_000_000_000_000_000L, -2);
    }

    private void assertRefused(ElementType<?> type, Object value, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> context.buffer(type, 1).set(0, value))
                .withMessageContaining(message);
    }

    @Test
    void widerTypeGivesAnUnsignedElementItsValue() {
        DeviceBuffer<int[]> bits = context.buffer(new int[] {-1});

        assertThat(bits.get(0, long.class)).isEqualTo(-1);
        assertThat(bits.viewAs(UINT).get(0, long.class)).isEqualTo(0xffff_ffffL);
        assertThat(bits.viewAs(UINT).get(0, double.class)).isEqualTo(4294967295.0);
        assertThat(bits.get(0, double.class)).isEqualTo(-1.0);
        assertThat(bits.viewAs(UCHAR).get(3, int.class)).isEqualTo(255);
        assertThat(context.buffer(new float[] {0.1f}).get(0, double.class)).isEqualTo((double) 0.1f);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> bits.get(0, float.class))
                .withMessage("an element of type int cannot be given as float");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> context.buffer(LONG, 1).get(0, int.class));
    }

    @Test
    void oneValueFillsABuffer() {
        DeviceBuffer<float[]> vectors = context.buffer(FLOAT3, 2);
        DeviceBuffer<boolean[]> flags = context.buffer(BOOLEAN, 3);
        DeviceBuffer<Triple[]> records = context.buffer(ElementType.of(Triple.class), 1001);
        Triple value = new Triple(1, 2, (short) 3);

        vectors.fill(2);
        flags.slice(1, 2).fill(true);
        records.slice(1, 999).fill(value);
        records.slice(0, 0).fill(value);

        assertThat(vectors.read()).containsExactly(2, 2, 2, 2, 2, 2);
        assertThat(flags.read()).containsExactly(false, true, true);
        Triple[] expected = new Triple[1001];
        Arrays.setAll(expected, i -> i % 1000 == 0 ? new Triple(0, 0, (short) 0) : value);
        assertThat(records.read()).isEqualTo(expected);
    }

    @Test
    void patternOfAnyLengthFillsAnySliceThatItDivides() {
        Random random = new Random(14);
        int[] model = new int[20_000];
        DeviceBuffer<int[]> buffer = context.buffer(model);
        for (int length : new int[] {1, 2, 3, 4, 7, 32, 33, 64, 1023, 1500}) {
            int[] pattern = random.ints(length).toArray();
            int start = random.nextInt(100);
            int count = length * random.nextInt(1, (model.length - start) / length);

            buffer.slice(start, count).fill(pattern);

            for (int i = 0; i < count; i++) {
                model[start + i] = pattern[i % length];
            }
            assertThat(buffer.read()).as("a pattern of %d", length).isEqualTo(model);
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> buffer.fill(new int[3]))
                .withMessage("a pattern of 3 elements does not divide buffer int[20000]");
        assertThatIllegalArgumentException().isThrownBy(() -> buffer.fill(new int[0]));
    }
}
