package dev.ochre.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Turns command-line words into OpenCL's one string of options, which drivers split at spaces outside quotes. */
final class CompilerOptions {
    private CompilerOptions() {}

    /** The kernel's own folder is searched for includes first, as a C compiler would. */
    static String join(List<String> words, Path kernel) {
        List<String> options = new ArrayList<>();
        Path parent = kernel.getParent();
        String folder = parent == null ? "." : parent.toString();
        // No driver has an escape for a quote; such a folder must not spill into the other options.
        if (!folder.contains("\"")) {
            options.add("-I " + quote(folder));
        }
        for (String word : words) {
            boolean hasValue = word.length() > 2 && (word.startsWith("-D") || word.startsWith("-I"));
            options.add(hasValue ? word.substring(0, 2) + " " + quote(word.substring(2)) : quote(word));
        }
        return String.join(" ", options);
    }

    private static String quote(String word) {
        if (word.chars().noneMatch(Character::isWhitespace)) {
            return word;
        }
        if (word.contains("\"")) {
            throw new Command.UsageException("OpenCL cannot take an option with both a space and a quote: " + word);
        }
        return '"' + word + '"';
    }
}
