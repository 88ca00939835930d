package dev.ochre.cli;

import dev.ochre.Device;
import dev.ochre.Platform;
import dev.ochre.error.PlatformNotFoundKhrException;
import java.util.List;
import java.util.Optional;

/** This machine's platforms, and its devices in the order of their indexes. */
record Machine(List<Platform> platforms, List<Device> devices) {
    static final String DEVICE_VARIABLE = "OCHRE_DEVICE";
    static final Machine EMPTY = new Machine(List.of(), List.of());

    static Machine discover() {
        try {
            return new Machine(Platform.all(), Device.all());
        } catch (PlatformNotFoundKhrException none) {
            return EMPTY;
        }
    }

    int indexOf(Device device) {
        return devices.indexOf(device);
    }

    String title(Device device) {
        return "device " + indexOf(device) + " (" + device.name() + ")";
    }

    /** The device that the environment selects, if it selects one. If none fits, the exception lists those that exist. */
    Optional<Device> selected() {
        boolean isSet = !System.getenv().getOrDefault(DEVICE_VARIABLE, "").isBlank();
        return isSet && !devices.isEmpty() ? Optional.of(Device.preferred()) : Optional.empty();
    }

    /** The selected device, or else all. */
    List<Device> devicesToUse() {
        return selected().map(List::of).orElse(devices);
    }

    void requireDevice() {
        if (devices.isEmpty()) {
            throw new Command.FailureException("there is no OpenCL device. " + Command.ASK_THE_DOCTOR);
        }
    }
}
