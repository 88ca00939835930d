package dev.ochre.cli;

import static org.jocl.CL.*;

import dev.ochre.cli.Machine.Device;
import dev.ochre.error.BuildLog;
import dev.ochre.error.Diagnostic;
import dev.ochre.error.Diagnostic.Severity;
import dev.ochre.error.ProgramFailureException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jocl.CLException;
import org.jocl.cl_context;
import org.jocl.cl_program;

/** Builds a kernel file, and prints diagnostics in the form that editors understand. */
final class BuildCommand implements Command {
    private static final int MOST_SOURCE_BYTES = 256 << 20;

    /** Devices that share a compiler say the same things; each is printed once. */
    private final Set<Diagnostic> printed = new HashSet<>();

    @Override
    public String usage() {
        return "build FILE [--device INDEX] [COMPILER OPTIONS]";
    }

    @Override
    public String description() {
        return """
            Builds a kernel file for every device, or for the one with that index, and prints
            file:line:column diagnostics. Other options, such as -D N=4, go to the compiler.\
            """;
    }

    @Override
    public boolean run(List<String> arguments) {
        List<String> words = new ArrayList<>(arguments);
        int index = takeDeviceIndex(words);
        if (words.isEmpty() || words.get(0).startsWith("-")) {
            throw new UsageException("name the kernel file before the compiler's options");
        }
        String file = words.remove(0);
        byte[] source = read(file);
        String options = CompilerOptions.join(words, Path.of(file));
        boolean built = true;
        for (Device device : devices(index)) {
            built &= build(device, file, source, options);
        }
        return built;
    }

    /** Removes {@code --device INDEX}, and returns the index or -1. */
    private static int takeDeviceIndex(List<String> words) {
        int at = words.indexOf("--device");
        if (at < 0) {
            return -1;
        }
        words.remove(at);
        if (at == words.size() || !words.get(at).matches("\\d{1,9}")) {
            throw new UsageException("--device needs an index, as the devices command prints it");
        }
        return Integer.parseInt(words.remove(at));
    }

    private static List<Device> devices(int index) {
        Machine machine = Machine.discover();
        machine.requireDevice();
        List<Device> devices = machine.devices();
        if (index >= devices.size()) {
            throw new UsageException("there is no device " + index + ", only "
                    + String.join(", ", devices.stream().map(Device::title).toList()));
        }
        return index < 0 ? devices : List.of(devices.get(index));
    }

    private static byte[] read(String file) {
        try (InputStream in = Files.newInputStream(Path.of(file))) {
            byte[] source = in.readNBytes(MOST_SOURCE_BYTES);
            if (in.read() >= 0) {
                throw new FailureException(file + " is larger than the limit of 256 MiB");
            }
            if (source.length == 0) {
                throw new FailureException(file + " is empty");
            }
            for (int offset = 0; offset < source.length; offset++) {
                // The compiler would take it for the end, and might well find no fault in what comes before.
                if (source[offset] == 0) {
                    throw new FailureException(
                            file + " has a NUL at byte " + offset + "; if it is UTF-16, save it as UTF-8");
                }
            }
            return source;
        } catch (NoSuchFileException e) {
            throw new FailureException("cannot read " + file + ": there is no such file");
        } catch (AccessDeniedException e) {
            throw new FailureException("cannot read " + file + ": permission denied");
        } catch (IOException | InvalidPathException e) {
            throw new FailureException("cannot read " + file + ": " + e.getMessage());
        }
    }

    private boolean build(Device device, String file, byte[] source, String options) {
        cl_context context = device.newContext();
        try {
            cl_program program = clCreateProgramWithSourceBytes(context, source, null);
            try {
                return report(device, file, program, options);
            } finally {
                clReleaseProgram(program);
            }
        } catch (CLException e) {
            System.out.println(file + ": error: " + e.getMessage());
            System.out.println(file + ": failed on " + device.title());
            return false;
        } finally {
            clReleaseContext(context);
        }
    }

    private boolean report(Device device, String file, cl_program program, String options) {
        boolean built = true;
        try {
            clBuildProgram(program, 0, null, options, null, null);
        } catch (ProgramFailureException e) {
            built = false;
        }
        Info log = (size, value, returned) ->
                clGetProgramBuildInfo(program, device.id(), CL_PROGRAM_BUILD_LOG, size, value, returned);
        List<Diagnostic> diagnostics = new BuildLog("", log.text()).diagnostics();
        diagnostics.stream().filter(printed::add).forEach(found -> System.out.println(inFile(found, file)));
        if (!built && diagnostics.stream().noneMatch(found -> found.severity() == Severity.ERROR)) {
            // The log is in a form that the parser does not know, and it is all that there is.
            System.out.println(log.text());
        }
        if (options.contains("-I \"")
                && diagnostics.stream().anyMatch(found -> found.text().endsWith("file not found"))) {
            System.out.println(
                    file + ": note: PoCL 3.1 cannot search a folder whose path has a space; run from inside it");
        }
        System.out.println(file + (built ? ": built on " : ": failed on ") + device.title());
        return built;
    }

    private static Diagnostic inFile(Diagnostic found, String file) {
        return found.file().isEmpty() || found.file().equals(Diagnostic.SOURCE)
                ? new Diagnostic(file, found.line(), found.column(), found.severity(), found.text())
                : found;
    }
}
