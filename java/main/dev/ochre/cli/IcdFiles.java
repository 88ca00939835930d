package dev.ochre.cli;

import dev.ochre.Platform;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Follows the steps of Linux's ICD loaders, which drop a driver that does not load without a word. */
final class IcdFiles {
    private static final String USUAL_FOLDER = "/etc/OpenCL/vendors";

    /** A library's name is far shorter. */
    private static final int MOST_BYTES = 8192;

    private final Findings findings;

    IcdFiles(Findings findings) {
        this.findings = findings;
    }

    /** {@code hasPlatforms} tells whether the loader found a driver, wherever it may have looked. */
    void check(boolean hasPlatforms) {
        for (String library : setting("OCL_ICD_FILENAMES", "").split(File.pathSeparator, -1)) {
            if (!library.isEmpty()) {
                checkLibrary("OCL_ICD_FILENAMES", library);
            }
        }
        String chosen = setting("OCL_ICD_VENDORS", "");
        String folder = setting("OPENCL_VENDOR_PATH", USUAL_FOLDER);
        try {
            if (chosen.isEmpty()) {
                checkFolder(Path.of(folder), "", hasPlatforms);
            } else if (Files.isDirectory(Path.of(chosen))) {
                checkFolder(Path.of(chosen), ", which OCL_ICD_VENDORS names", hasPlatforms);
            } else if (chosen.endsWith(".icd")) {
                checkFile(chosen.contains("/") ? Path.of(chosen) : Path.of(folder, chosen));
            } else {
                checkLibrary("OCL_ICD_VENDORS", chosen);
            }
        } catch (IOException | InvalidPathException e) {
            findings.problem("the .icd files cannot be listed: " + e, "Make their folder readable.");
        }
    }

    private static String setting(String variable, String otherwise) {
        String value = System.getenv(variable);
        return value == null || value.isEmpty() ? otherwise : value;
    }

    private void checkFolder(Path folder, String whyThisOne, boolean hasPlatforms) throws IOException {
        List<Path> files = List.of();
        if (Files.isDirectory(folder)) {
            try (Stream<Path> entries = Files.list(folder)) {
                files = entries.filter(file -> file.toString().endsWith(".icd"))
                        .sorted()
                        .toList();
            }
        }
        files.forEach(this::checkFile);
        if (files.isEmpty() && !hasPlatforms) {
            findings.problem(
                    "there is no .icd file in " + folder + whyThisOne,
                    "Each driver announces itself with one. If yours is in another folder, name that in"
                            + " OCL_ICD_VENDORS.");
        }
    }

    private void checkFile(Path file) {
        String text;
        try (var in = Files.newInputStream(file)) {
            text = new String(in.readNBytes(MOST_BYTES), StandardCharsets.UTF_8);
        } catch (IOException e) {
            findings.problem(file + " cannot be read: " + e, "Make it readable, or install its driver again.");
            return;
        }
        // The loaders drop one final line feed, and take all the rest for the name.
        String library = text.endsWith("\n") ? text.substring(0, text.length() - 1) : text;
        if (library.isEmpty() || !library.equals(library.strip()) || library.matches("(?s).*[\\p{Cntrl}\\uFEFF].*")) {
            findings.problem(
                    file + " does not hold just the name of a library",
                    "Save it as one line of plain text, with no byte order mark, carriage return or padding.");
        } else {
            checkLibrary(file.toString(), library);
        }
    }

    private void checkLibrary(String source, String library) {
        String reason = Platform.loadProblem(library).orElse(null);
        if (reason == null) {
            findings.fine(source + " names " + library + ", which loads");
        } else {
            findings.problem(source + " names " + library + ", which does not load: " + reason, advice(reason));
        }
    }

    private static String advice(String reason) {
        return reason.contains("GLIBCXX_") || reason.contains("CXXABI_")
                ? "The driver needs a newer libstdc++ than this JVM has loaded. Put the folder of the driver's own on"
                        + " LD_LIBRARY_PATH."
                : "Install the driver again, or put the missing library's folder on LD_LIBRARY_PATH. If the driver is"
                        + " gone, remove the entry.";
    }
}
