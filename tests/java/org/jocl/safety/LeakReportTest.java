package org.jocl.safety;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.util.List;
import org.jocl.*;
import org.junit.jupiter.api.Test;

class LeakReportTest {
    public static final class Leaky {
        static void forgetsToRelease(TestDevice device) {
            clCreateBuffer(device.context(), 0, 4321, null, null);
        }

        public static void main(String[] arguments) {
            try (TestDevice device = TestDevice.open()) {
                device.buffer(999);
                if (arguments.length > 0) {
                    forgetsToRelease(device);
                }
            }
        }
    }

    @Test
    void unreleasedObjectIsListedWithItsSizeAndOrigin() {
        String report = Fork.of(Leaky.class)
                .property("ochre.leaks", true)
                .run("leak")
                .succeeded()
                .stderr();

        assertThat(report).containsSubsequence("cl_mem[0x", "4321 bytes", "clCreateBuffer", "forgetsToRelease");
        assertThat(report).doesNotContain("999 bytes", "cl_context[");
    }

    @Test
    void thereIsNoReportWithoutALeakOrWithoutTheSwitch() {
        assertThat(Fork.of(Leaky.class)
                        .property("ochre.leaks", true)
                        .run()
                        .succeeded()
                        .output())
                .isEmpty();
        assertThat(Fork.of(Leaky.class).run("leak").succeeded().output()).isEmpty();
    }

    public static final class Counting {
        public static void main(String[] arguments) {
            try (TestDevice device = TestDevice.open()) {
                cl_mem buffer = device.buffer(1000);
                device.own(
                        clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, new cl_buffer_region(0, 8), null));
                LiveObjects live = LiveObjects.snapshot();
                System.out.print(List.of(live.count(), live.count(cl_mem.class), live.bytes(cl_mem.class)));
                for (int round = 0; round < 20_000; round++) {
                    clReleaseMemObject(clCreateBuffer(device.context(), 0, 4, null, null));
                }
                assertThat(LiveObjects.snapshot().handleSlots()).isEqualTo(live.handleSlots());
            }
            System.out.print(LiveObjects.snapshot().count());
        }
    }

    @Test
    void liveCountsFollowCreationAndRelease() {
        assertThat(Fork.of(Counting.class).run().succeeded().output()).isEqualTo("[4, 2, 1000]0");
    }
}
