package dev.ochre.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DevicesCommandTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    @Test
    void deviceIsListedWithItsLimits() {
        assertThat(Fork.of(Main.class).run("devices").succeeded().stdout())
                .contains("Device 0: " + device.text(CL_DEVICE_NAME).strip())
                .containsPattern("Work-group size +" + device.number(CL_DEVICE_MAX_WORK_GROUP_SIZE) + "\\R")
                .containsPattern("Global memory +[\\d.]+ [MGT]iB");
    }

    @Test
    void jsonHasExactNumbers() {
        String name = Json.of(device.text(CL_DEVICE_NAME).strip());

        assertThat(Fork.of(Main.class)
                        .run("devices", "--json")
                        .succeeded()
                        .stdout()
                        .strip())
                .startsWith("{\"platforms\": [{\"name\": \"")
                .contains("\"devices\": [{\"index\": 0, \"name\": " + name + ", ")
                .contains("\"localMemoryBytes\": " + device.number(CL_DEVICE_LOCAL_MEM_SIZE) + ", ")
                .endsWith("]}]}");
    }

    @Test
    void selectedDeviceIsNamed() {
        Fork fork = Fork.of(Main.class).environment("OCHRE_DEVICE", 0);

        assertThat(fork.run("devices").succeeded().stdout()).contains("OCHRE_DEVICE selects device 0 (");
        assertThat(fork.run("devices", "--json").succeeded().stdout().strip()).endsWith("], \"selected\": 0}");
    }

    @Test
    void selectionThatFitsNothingLeavesTheList() {
        Fork.Result result = Fork.of(Main.class)
                .environment("OCHRE_DEVICE", "abacus")
                .run("devices")
                .succeeded();

        assertThat(result.stdout()).contains("Device 0: ");
        assertThat(result.stderr()).contains("no device fits OCHRE_DEVICE=\"abacus\"");
    }

    @Test
    void namesStayTextInJson() {
        assertThat(Json.of("a\"b\\c\n\u00e9\ud83d")).isEqualTo("\"a\\\"b\\\\c\\u000a\\u00e9\\ud83d\"");
    }
}
