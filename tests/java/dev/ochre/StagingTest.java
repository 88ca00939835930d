package dev.ochre;

import static dev.ochre.ElementType.BOOLEAN;
import static dev.ochre.ElementType.BYTE;
import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.testing.Fork;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jocl.LiveObjects;
import org.junit.jupiter.api.Test;

class StagingTest extends WithContext {
    @Test
    void transfersNeedNeitherDirectMemoryNorTheCollector() {
        Fork fork = Fork.of(TransferInTurn.class)
                .option("-XX:MaxDirectMemorySize=4m")
                .option("-XX:+DisableExplicitGC");

        assertThat(fork.run().succeeded().stdout().lines()).containsExactly("bounded: true", "left: 0");
    }

    static final class TransferInTurn {
        private static final int BYTES = 8_000_000;

        public static void main(String[] args) {
            long most = 0;
            try (Context context = Context.create()) {
                DeviceBuffer<byte[]> bytes = context.buffer(BYTE, BYTES);
                DeviceBuffer<boolean[]> booleans = bytes.viewAs(BOOLEAN);
                byte[] values = new byte[BYTES];
                boolean[] flags = new boolean[BYTES];
                for (byte round = 1; round <= 10; round++) {
                    values[BYTES - 1] = round;
                    bytes.writeAsync(values).await();
                    values[BYTES - 1] = 0;
                    assertThat(context.queue().readIntoAsync(bytes, values).get()[BYTES - 1])
                            .isEqualTo(round);
                    assertThat(booleans.readInto(flags)[BYTES - 1]).isTrue();
                    booleans.write(flags);
                    bytes.writeAsync(values);
                    context.queue().finish();
                    most = Math.max(most, LiveObjects.snapshot().bytes());
                }
            }
            System.out.println("bounded: " + (most < 5L * BYTES));
            System.out.println("left: " + LiveObjects.snapshot().count());
        }
    }

    @Test
    void transfersUnderWayNeverShareMemory() {
        Random random = new Random(1);
        for (int round = 0; round < 5; round++) {
            UserEvent gate = gate();
            List<int[]> sent = new ArrayList<>();
            List<PendingRead<int[]>> reads = new ArrayList<>();
            for (int i = 0; i < 60; i++) {
                int[] values =
                        random.ints(random.nextInt(1 << random.nextInt(19))).toArray();
                DeviceBuffer<int[]> buffer = context.buffer(INT, values.length);
                buffer.writeAsync(values, gate);
                sent.add(values);
                reads.add(buffer.readAsync());
                buffer.close();
            }

            gate.complete();

            for (int i = 0; i < sent.size(); i++) {
                assertThat(reads.get(i).get()).isEqualTo(sent.get(i));
            }
        }
    }
}
