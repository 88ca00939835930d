package dev.ochre;

import static dev.ochre.ElementType.BYTE;
import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ochre.error.InvalidKernelArgsException;
import dev.ochre.error.InvalidMemObjectException;
import dev.ochre.error.OutOfResourcesException;
import java.lang.ref.WeakReference;
import org.jocl.CLException;
import org.junit.jupiter.api.Test;

/** What a launch that does not run leaves behind. */
class KeptArgumentsTest extends WithContext {
    private static final String ADD = """
        kernel void add(global int* out, int value, global const int* in) { out[0] = value + in[0]; }\
        """;

    private static void collect() {
        for (int round = 0; round < 3; round++) {
            WeakReference<Object> dropped = new WeakReference<>(new Object());
            collectUntil(() -> dropped.refersTo(null));
        }
    }

    @Test
    void emptyLaunchSetsItsArguments() {
        Kernel add = context.build(ADD).kernel("add");
        DeviceBuffer<int[]> out = context.buffer(INT, 1);
        add.over(1).run(out, 1, context.buffer(new int[] {10}));

        add.over(0).submit(out, 2, context.buffer(new int[] {20})).await();
        assertThat(out.read()).containsExactly(11);
        collect();
        add.over(1).run();

        assertThat(out.read()).containsExactly(22);
    }

    @Test
    void failedLaunchKeepsItsArgumentsAlive() {
        Kernel add = context.build(ADD).kernel("add");
        DeviceBuffer<int[]> out = context.buffer(INT, 1);
        add.over(1).run(out, 1, context.buffer(new int[] {10}));
        Launch tooWide = add.over(1 << 20).local(1 << 20);

        assertThatThrownBy(() -> tooWide.run(out, 2, context.buffer(new int[] {20})))
                .isInstanceOf(CLException.class);
        collect();
        add.over(1).run();

        assertThat(out.read()).containsExactly(22);
    }

    @Test
    void refusedArgumentLeavesAllAsTheyWere() {
        Launch add = context.build(ADD).kernel("add").over(1);
        DeviceBuffer<int[]> out = context.buffer(INT, 1);
        DeviceBuffer<int[]> otherOut = context.buffer(INT, 1);
        add.run(out, 1, context.buffer(new int[] {10}));
        out.write(new int[1]);

        assertThatThrownBy(() -> add.run(otherOut, 2, bufferOfAnotherContext()))
                .isInstanceOf(InvalidMemObjectException.class);
        collect();
        add.run();

        assertThat(out.read()).containsExactly(11);
        assertThat(otherOut.read()).containsExactly(0);
    }

    @Test
    void refusedArgumentLeavesAWideValueAndANullPointer() {
        Launch pick = context.build("""
            kernel void pick(int8 wide, global int* maybe, global int* out) {
                out[0] = wide.s7 + (maybe ? maybe[0] : 0);
            }\
            """).kernel("pick").over(1);
        DeviceBuffer<int[]> out = context.buffer(INT, 1);
        pick.run(new int[] {0, 0, 0, 0, 0, 0, 0, 7}, null, out);
        out.write(new int[1]);

        assertThatThrownBy(() -> pick.run(new int[8], context.buffer(new int[] {1}), bufferOfAnotherContext()))
                .isInstanceOf(InvalidMemObjectException.class);
        pick.run();

        assertThat(out.read()).containsExactly(7);
    }

    @Test
    void refusedFirstLaunchSetsNothing() {
        Launch add = context.build(ADD).kernel("add").over(1);
        DeviceBuffer<int[]> in = context.buffer(new int[] {10});

        assertThatThrownBy(() -> add.run(in, 2, bufferOfAnotherContext()))
                .isInstanceOf(InvalidMemObjectException.class);

        assertThatThrownBy(() -> add.run(Kernel.KEEP, 1, in))
                .isInstanceOf(InvalidKernelArgsException.class)
                .hasMessageContaining("argument 0 (global int* out) is not set");
    }

    @Test
    void refusalThatNoMemoryCouldCureLeavesPoolsAlone() {
        device.skipOnDefect("NVIDIA", "it reports an oversized buffer as a lack of memory");
        Launch scratch = context.build("kernel void f(local char* a, global char* b) { a[0] = 1; b[0] = a[0]; }")
                .kernel("f")
                .over(1);
        DeviceBuffer<byte[]> out = context.buffer(BYTE, 1);
        LocalMemory tooMuch =
                LocalMemory.of(BYTE, Math.toIntExact(context.device().localMemoryBytes() + 1));
        try (BufferPool pool = context.newPool(1 << 20)) {
            pool.buffer(INT, 1).close();

            assertThatThrownBy(() -> scratch.run(tooMuch, out)).isInstanceOf(OutOfResourcesException.class);
            assertThatThrownBy(scratch::run).isInstanceOf(OutOfResourcesException.class);
            assertThatThrownBy(() -> context.buffer(BYTE, 1L << 50)).isInstanceOf(CLException.class);

            assertThat(pool.idleBytes()).isPositive();
        }
    }
}
