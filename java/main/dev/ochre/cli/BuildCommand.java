package dev.ochre.cli;

import dev.ochre.Context;
import dev.ochre.Device;
import dev.ochre.Source;
import dev.ochre.error.BuildLog;
import dev.ochre.error.Diagnostic;
import dev.ochre.error.Diagnostic.Severity;
import dev.ochre.error.ProgramFailureException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jocl.CLException;

/** Builds a kernel file, and prints diagnostics in the form that editors understand. */
final class BuildCommand implements Command {
    /** Devices that share a compiler say the same things; each is printed once. */
    private final Set<Diagnostic> printed = new HashSet<>();

    @Override
    public String usage() {
        return "build FILE [--device INDEX] [COMPILER OPTIONS]";
    }

    @Override
    public String description() {
        return """
            Builds a kernel file for every device, or for the one that the index or OCHRE_DEVICE names,
            and prints file:line:column diagnostics. Other options, such as -D N=4, go to the compiler.\
            """;
    }

    @Override
    public boolean run(List<String> arguments) {
        List<String> words = new ArrayList<>(arguments);
        int index = takeDeviceIndex(words);
        if (words.isEmpty() || words.get(0).startsWith("-")) {
            throw new UsageException("name the kernel file before the compiler's options");
        }
        KernelFile file = new KernelFile(words.get(0), words.subList(1, words.size()));
        Source source = file.source();
        // An empty program builds, but whoever names an empty file has most likely not saved it.
        if (file.path().toFile().isFile() && file.path().toFile().length() == 0) {
            throw new FailureException(file.name() + " is empty");
        }
        Machine machine = Machine.discover();
        boolean built = true;
        for (Device device : devices(machine, index)) {
            boolean builtHere = build(device, file, source);
            System.out.println(file.name() + (builtHere ? ": built on " : ": failed on ") + machine.title(device));
            built &= builtHere;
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

    private static List<Device> devices(Machine machine, int index) {
        machine.requireDevice();
        List<Device> devices = machine.devices();
        if (index >= devices.size()) {
            throw new UsageException("there is no device " + index + ", only "
                    + String.join(", ", devices.stream().map(machine::title).toList()));
        }
        return index < 0 ? machine.devicesToUse() : List.of(devices.get(index));
    }

    private boolean build(Device device, KernelFile file, Source source) {
        try (Context context = Context.create(device)) {
            print(new BuildLog(device.name(), context.build(source).buildLog()).diagnostics(), file);
            return true;
        } catch (ProgramFailureException e) {
            print(e.getDiagnostics(), file);
            if (e.getDiagnostics().stream().noneMatch(found -> found.severity() == Severity.ERROR)) {
                // The log is in a form that the parser does not know, and it is all that there is.
                e.getLogs().forEach(log -> System.out.println(log.text()));
            }
            return false;
        } catch (CLException e) {
            System.out.println(file.name() + ": error: " + e.getMessage());
            return false;
        } catch (UncheckedIOException e) {
            throw new FailureException("cannot read " + file.name() + ": " + reason(e, file));
        } catch (IllegalArgumentException refused) {
            throw new FailureException(String.valueOf(refused.getMessage()));
        }
    }

    private void print(List<Diagnostic> diagnostics, KernelFile file) {
        diagnostics.stream().map(file::asGiven).filter(printed::add).forEach(System.out::println);
    }

    private static String reason(UncheckedIOException failure, KernelFile file) {
        if (failure.getCause() instanceof NoSuchFileException) {
            return "there is no such file";
        }
        if (failure.getCause() instanceof AccessDeniedException denied) {
            // A header may be the one that is closed to the user.
            return Files.isReadable(file.path()) ? "permission denied for " + denied.getFile() : "permission denied";
        }
        return String.valueOf(
                Objects.requireNonNullElse(failure.getCause(), failure).getMessage());
    }
}
