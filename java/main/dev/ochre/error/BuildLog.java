package dev.ochre.error;

import java.io.Serializable;
import java.util.List;

/**
 * What one device's compiler or linker said.
 *
 * @param deviceName the device's {@code CL_DEVICE_NAME}
 * @param text the whole log
 * @serial exclude
 */
@SuppressWarnings("InvalidBlockTag") // Without @serial, JDK 17 asks for comments on fields that cannot have any.
public record BuildLog(String deviceName, String text) implements Serializable {

    /**
     * Parses the log. It understands the Clang-based compilers of PoCL, Intel, NVIDIA and Oclgrind; lines of any other
     * form are only in {@link #text()}.
     *
     * @return errors, warnings and notes, in the order of the log
     */
    public List<Diagnostic> diagnostics() {
        return LogParser.parse(text);
    }
}
