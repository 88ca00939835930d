package dev.ochre.cli;

import dev.ochre.Source;
import dev.ochre.cli.Command.FailureException;
import dev.ochre.cli.Command.UsageException;
import dev.ochre.error.Diagnostic;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A kernel file and a compiler's options, as the command line gives them. */
final class KernelFile {
    private final String name;
    private final Path path;
    private final Map<String, String> defines = new LinkedHashMap<>();
    private final List<Path> folders = new ArrayList<>();
    private final List<String> options = new ArrayList<>();

    KernelFile(String name, List<String> words) {
        this.name = name;
        this.path = pathOf(name);
        // A header that an option names is read before the code, and so before defines that are code.
        boolean definesAsCode = !words.contains("-include") && !words.contains("-imacros");
        for (Iterator<String> rest = words.iterator(); rest.hasNext(); ) {
            String word = rest.next();
            if (definesAsCode && word.startsWith("-D")) {
                String[] nameAndValue = valueOf(word, rest).split("=", 2);
                defines.put(nameAndValue[0], nameAndValue.length == 2 ? nameAndValue[1] : "1");
            } else if (definesAsCode && word.startsWith("-U")) {
                undefine(valueOf(word, rest));
            } else if (word.startsWith("-I")) {
                folders.add(pathOf(valueOf(word, rest)));
            } else {
                options.add(quoted(word));
            }
        }
    }

    /** Defines become source text, which the compiler's own option would come too early for. */
    private void undefine(String macro) {
        if (!defines.keySet().removeIf(defined -> defined.equals(macro) || defined.startsWith(macro + "("))) {
            options.add(quoted("-U" + macro));
        }
    }

    String name() {
        return name;
    }

    Path path() {
        return path;
    }

    Source source() {
        try {
            Source source = Source.file(path).options(options.toArray(String[]::new));
            for (Map.Entry<String, String> define : defines.entrySet()) {
                source = source.define(define.getKey(), define.getValue());
            }
            for (Path folder : folders) {
                source = source.include(folder);
            }
            return source;
        } catch (IllegalArgumentException refused) {
            throw new UsageException(String.valueOf(refused.getMessage()));
        }
    }

    /** The diagnostic, with its file named by the route that the command line took to it. */
    Diagnostic asGiven(Diagnostic found) {
        boolean isUnnamed = found.file().isEmpty() || found.file().equals(Diagnostic.SOURCE);
        String file = isUnnamed ? name : asGiven(found.file());
        return new Diagnostic(file, found.line(), found.column(), found.severity(), found.text());
    }

    private String asGiven(String realName) {
        List<Path> searched = new ArrayList<>(folders);
        searched.add(0, path.resolveSibling(""));
        for (Path folder : searched) {
            try {
                Path real = folder.toRealPath();
                if (Path.of(realName).startsWith(real)) {
                    Path given = folder.resolve(real.relativize(Path.of(realName)));
                    return given.equals(path) ? name : given.toString();
                }
            } catch (IOException | InvalidPathException notThisFolder) {
                // Then the file is not in it.
            }
        }
        return realName;
    }

    /** The value of a two-letter option: the rest of its word, or else the next word. */
    private static String valueOf(String option, Iterator<String> rest) {
        if (option.length() > 2) {
            return option.substring(2);
        }
        if (!rest.hasNext()) {
            throw new UsageException(option + " needs a value");
        }
        return rest.next();
    }

    private static Path pathOf(String name) {
        try {
            return Path.of(name);
        } catch (InvalidPathException e) {
            throw new FailureException("cannot read " + name + ": " + e.getMessage());
        }
    }

    /** Drivers split their one string of options at spaces outside quotes. */
    private static String quoted(String word) {
        if (word.chars().noneMatch(Character::isWhitespace)) {
            return word;
        }
        if (word.contains("\"")) {
            throw new UsageException("OpenCL cannot take an option with both a space and a quote: " + word);
        }
        return '"' + word + '"';
    }
}
