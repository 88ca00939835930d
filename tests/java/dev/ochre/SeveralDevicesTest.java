package dev.ochre;

import static dev.ochre.CommandQueue.Option.OUT_OF_ORDER;
import static dev.ochre.CommandQueue.Option.PROFILING;
import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ochre.error.ProfilingInfoNotAvailableException;
import dev.ochre.internal.result.Tokens;
import dev.ochre.testing.Fork;
import java.util.ArrayList;
import java.util.List;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.cl_device_id;
import org.jocl.cl_kernel;
import org.jocl.cl_program;
import org.junit.jupiter.api.Test;

class SeveralDevicesTest extends WithContext {
    private Device splittable() {
        device.assume(context.device().maxSubDevices() > 1, "sub-devices");
        return context.device();
    }

    @Test
    void subDevicesHaveTheirShareAndTheirParent() {
        Device whole = splittable();

        assertThat(whole.parent()).isEmpty();
        assertThat(whole.splitEqually(1))
                .hasSize(whole.computeUnits())
                .doesNotHaveDuplicates()
                .allSatisfy(part -> {
                    assertThat(part.computeUnits()).isEqualTo(1);
                    assertThat(part.parent()).contains(whole);
                });
        assertThat(whole.splitByCounts(1)).extracting(Device::computeUnits).containsExactly(1);
        assertThat(whole.splitByCounts(1, whole.computeUnits() - 1))
                .extracting(Device::computeUnits)
                .containsExactly(1, whole.computeUnits() - 1);
    }

    @Test
    void impossibleSplitsAreRefused() {
        Device whole = context.device();

        for (int[] counts : new int[][] {{}, {0}, {1, -1}, {whole.computeUnits(), 1}, {Integer.MAX_VALUE, 2}}) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> whole.splitByCounts(counts))
                    .withMessageContaining("of the " + whole.computeUnits() + " compute units");
        }
        assertThatIllegalArgumentException().isThrownBy(() -> whole.splitEqually(0));
        assertThatThrownBy(() -> whole.splitByAffinity(Device.Affinity.L4_CACHE))
                .isInstanceOf(CLException.class);
    }

    @Test
    void droppedSubDeviceIsReleased() {
        cl_device_id copy = Tokens.copy(splittable().splitEqually(1).get(0).handle());

        collectUntil(() -> CL.clGetDeviceInfo(copy, CL.CL_DEVICE_NAME, 0, null, new long[1]) == CL.CL_INVALID_DEVICE);
    }

    @Test
    void subDevicesShareOneJob() {
        shareOneJob(splittable().splitByCounts(1, 1));
    }

    @Test
    void kernelThatWasBuiltForOneDeviceCoversARange() {
        List<Device> two = splittable().splitByCounts(1, 1);
        try (Context both = Context.create(two)) {
            cl_program program = CL.clCreateProgramWithSource(both.handle(), 1, new String[] {SET}, null, null);
            CL.clBuildProgram(program, 1, new cl_device_id[] {two.get(0).handle()}, "", null, null);
            cl_kernel handle = CL.clCreateKernel(program, "set", null);
            Kernel set = Kernel.wrap(both, handle);
            CL.clReleaseKernel(handle);
            CL.clReleaseProgram(program);
            DeviceBuffer<int[]> out = both.buffer(INT, 64);

            set.covering(64).run(out, 7);

            assertThat(out.read()).containsOnly(7);
        }
    }

    @Test
    void twoDevicesShareOneJob() {
        assumeTrue(device.driver().contains("PoCL"), "Only PoCL can be asked for two devices");

        Fork.of(OnAllDevices.class)
                .environment("POCL_DEVICES", "pthread pthread")
                .run()
                .succeeded();
    }

    static final class OnAllDevices {
        public static void main(String[] args) {
            List<Device> two = Device.all().get(0).platform().devices();
            assertThat(two).hasSize(2);
            shareOneJob(two);
            try (Context both = Context.create(two);
                    Context wrapped = Context.wrap(both.queue(two.get(1)).handle())) {
                assertThat(wrapped.devices()).containsExactly(two.get(1), two.get(0));
                assertThat(wrapped.queues()).extracting(CommandQueue::device).isEqualTo(wrapped.devices());
                assertThat(wrapped.queue().handle())
                        .isEqualTo(both.queues().get(1).handle());
            }
            try (Context first = Context.create(two.get(0))) {
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> first.newQueue(two.get(1)))
                        .withMessageContaining("is not a device of the context on");
            }
        }
    }

    private static void shareOneJob(List<Device> two) {
        try (Context both = Context.create(two, PROFILING)) {
            assertThat(both.devices()).isEqualTo(two);
            assertThat(both.queues()).extracting(CommandQueue::device).isEqualTo(two);
            assertThat(both.queue()).isSameAs(both.queue(two.get(0)));
            Kernel set = both.build(SET).kernel("set");
            int half = both.sliceAlignmentBytes();
            BufferPool pool = both.newPool(1 << 20);

            for (int round = 0; round < 10; round++) {
                try (DeviceBuffer<int[]> out = pool.buffer(INT, 2 * half)) {
                    List<Event> halves = new ArrayList<>();
                    for (int i = 0; i < 2; i++) {
                        CommandQueue queue = both.queues().get(i);
                        halves.add(set.over(half).on(queue).submit(out.slice(i * half, half), round + i));
                    }
                    int[] values = both.newQueue(two.get(round % 2))
                            .readAsync(out, halves.toArray(Event[]::new))
                            .get();

                    assertThat(values).startsWith(round).endsWith(round + 1);
                    assertThat(values[half - 1] + 1).isEqualTo(values[half]);
                    assertThat(halves).noneMatch(event -> event.duration().isNegative());
                }
            }
        }
    }

    @Test
    void unsuitableListsAndOptionsAreRefused() {
        Device only = context.device();

        assertThatIllegalArgumentException().isThrownBy(() -> Context.create(List.of()));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Context.create(List.of(only, only)))
                .withMessageContaining("listed twice");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Context.create(only, OUT_OF_ORDER))
                .withMessageStartingWith("a default queue must run in order");
    }

    @Test
    void defaultQueueCanProfile() {
        try (Context profiling = Context.create(context.device(), PROFILING)) {
            assertThat(profiling.buffer(INT, 1 << 20).readAsync().duration()).isPositive();
        }
    }

    @Test
    void queueThatCannotProfileNamesTheOption() {
        device.skipOnDefect("Oclgrind", "every queue profiles");
        device.skipOnDefect("rusticl", "every queue profiles");
        assertThatThrownBy(() -> context.buffer(INT, 1).readAsync().duration())
                .isInstanceOf(ProfilingInfoNotAvailableException.class)
                .hasMessageContaining("CommandQueue.Option.PROFILING")
                .hasMessageContaining("Context.create(device, option)");
    }

    @Test
    void objectsDescribeThemselvesAlsoWhenClosed() {
        String name = context.device().name();
        Kernel set = context.build(SET).kernel("set");
        Launch launch =
                set.over(8, 4).local(2, 1).offset(1, 0).after(context.queue().marker());

        assertThat(context).hasToString("context on " + name);
        assertThat(context.queue()).hasToString("in-order queue on " + name);
        assertThat(set.over(3)).hasToString(set + " over [3] on " + name);
        context.close();
        assertThat(context).hasToString("closed context on " + name);
        assertThat(launch).hasToString(set + " over [8, 4] in groups of [2, 1] from [1, 0] after 1 event on " + name);
    }
}
