package dev.ochre;

import static dev.ochre.ElementType.FLOAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.jocl.CLException;
import org.junit.jupiter.api.Test;

/** A launch that the core refuses for one argument changes none of the others. */
class RefusedLaunchTest extends WithContext {
    private static final String SOURCE = """
        kernel void pick(float8 wide, global float* maybe, global float* out) {
            out[0] = wide.s7 + (maybe ? maybe[0] : 0);
        }\
        """;

    @Test
    void aWideValueAndANullPointerAreKept() {
        Launch pick = context.build(SOURCE).kernel("pick").over(1);
        DeviceBuffer<float[]> out = context.buffer(FLOAT, 1);
        pick.run(new float[] {0, 0, 0, 0, 0, 0, 0, 7}, null, out);
        out.fill(new float[1]);

        try (Context other = Context.create(context.device())) {
            DeviceBuffer<float[]> foreign = other.buffer(FLOAT, 1);
            assertThatThrownBy(() -> pick.run(new float[8], context.buffer(new float[] {1}), foreign))
                    .isInstanceOf(CLException.class);
        }
        pick.run();

        assertThat(out.read()).containsExactly(7);
    }
}
