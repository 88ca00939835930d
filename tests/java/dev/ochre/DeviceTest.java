package dev.ochre;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.jocl.CL.CL_DEVICE_GLOBAL_MEM_SIZE;
import static org.jocl.CL.CL_DEVICE_LOCAL_MEM_SIZE;
import static org.jocl.CL.CL_DEVICE_MAX_COMPUTE_UNITS;
import static org.jocl.CL.CL_DEVICE_MAX_MEM_ALLOC_SIZE;
import static org.jocl.CL.CL_DEVICE_MAX_WORK_GROUP_SIZE;
import static org.jocl.CL.CL_DEVICE_NAME;
import static org.jocl.CL.CL_DEVICE_VENDOR;
import static org.jocl.CL.CL_DEVICE_VERSION;
import static org.jocl.CL.CL_DRIVER_VERSION;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ochre.error.DeviceNotFoundException;
import dev.ochre.testing.Fork;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeviceTest extends WithContext {
    @Test
    void propertiesAreWhatTheDriverReports() {
        Device ours = context.device();

        assertThat(ours.name()).isEqualTo(device.text(CL_DEVICE_NAME).strip());
        assertThat(ours.vendor()).isEqualTo(device.text(CL_DEVICE_VENDOR).strip());
        assertThat(ours.driverVersion())
                .isEqualTo(device.text(CL_DRIVER_VERSION).strip());
        assertThat(device.text(CL_DEVICE_VERSION)).startsWith("OpenCL " + ours.version());
        assertThat(ours.computeUnits()).isEqualTo(device.number(CL_DEVICE_MAX_COMPUTE_UNITS));
        assertThat(ours.globalMemoryBytes()).isEqualTo(device.number(CL_DEVICE_GLOBAL_MEM_SIZE));
        assertThat(ours.localMemoryBytes()).isEqualTo(device.number(CL_DEVICE_LOCAL_MEM_SIZE));
        assertThat(ours.maxAllocationBytes()).isEqualTo(device.number(CL_DEVICE_MAX_MEM_ALLOC_SIZE));
        assertThat(ours.maxWorkGroupSize()).isEqualTo(device.number(CL_DEVICE_MAX_WORK_GROUP_SIZE));
        assertThat(ours.maxWorkItemSizes()).hasSize(3);
        assertThat(ours.supportsImages()).isEqualTo(device.hasImages());
        assertThat(ours.supportsDoubles()).isEqualTo(device.hasExtension("cl_khr_fp64"));
        assertThat(ours.extensions()).isNotEmpty().allMatch(device::hasExtension);
    }

    @Test
    void platformsAndDevicesLeadToEachOther() {
        Platform platform = context.device().platform();

        assertThat(platform).isEqualTo(Platform.wrap(device.platform())).isIn(Platform.all());
        assertThat(platform.devices()).contains(context.device());
        assertThat(device.driver()).startsWith(platform.name() + " OpenCL " + platform.version());
    }

    @Test
    void versionsCompareByNumber() {
        assertThat(new Version(2, 10).isAtLeast(2, 2)).isTrue();
        assertThat(new Version(1, 2).isAtLeast(2, 0)).isFalse();
    }

    @Test
    void selectsByIndexTypeOrPartOfTheName() {
        Device first = Device.all().get(0);
        String part = first.name().substring(1).toUpperCase(Locale.ROOT);

        assertThat(Device.select("0")).isEqualTo(first);
        assertThat(Device.select(" " + first.type() + " ").type()).isEqualTo(first.type());
        assertThat(Device.select(part).name()).isEqualTo(first.name());
        assertThat(Device.select(first.platform().name()).platform()).isEqualTo(first.platform());
    }

    @ParameterizedTest
    @ValueSource(strings = {"99", "no such thing", "custom", "-99", "99999999999999999999"})
    void missListsWhatExists(String wanted) {
        assertThatThrownBy(() -> Device.select(wanted))
                .isInstanceOf(DeviceNotFoundException.class)
                .hasMessageContaining('"' + wanted + '"')
                .hasMessageContaining("0: " + Device.all().get(0));
    }

    @Test
    void environmentPicksTheDefaultDevice() {
        assumeTrue(device.driver().contains("PoCL"), "Only PoCL can be asked for two devices");
        Fork fork = Fork.of(PrintDefault.class).environment("POCL_DEVICES", "basic pthread");

        assertThat(fork.environment("OCHRE_DEVICE", "0").run().succeeded().stdout())
                .startsWith("0 of ");
        assertThat(fork.environment("OCHRE_DEVICE", "1").run().succeeded().stdout())
                .startsWith("1 of ");
        assertThat(fork.environment("OCHRE_DEVICE", "abacus").run().stderr())
                .contains("no device fits OCHRE_DEVICE=\"abacus\"; there are:", "  1: ");
    }

    static final class PrintDefault {
        public static void main(String[] args) {
            try (Context context = Context.create()) {
                System.out.println(Device.all().indexOf(context.device()) + " of " + Device.all());
            }
        }
    }
}
