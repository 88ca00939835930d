package dev.ochre.internal.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ochre.error.BuildLog;
import dev.ochre.error.Diagnostic;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The code and options that a driver gets, and the files behind them, which last until this is closed.
 *
 * <p>A file that includes others is itself included, by one line of code. That way the compiler knows where it is, and looks
 * beside it first. Any other code is passed as text.
 */
public final class CompilerInput implements AutoCloseable {
    private static final String PREAMBLE_NAME = "<defines>";
    private static final String INCLUDED_FROM = "In file included from ";
    private static final Pattern NOT_IN_A_HEADER_NAME = Pattern.compile("[\"\\\\\\p{Cntrl}]|\\?\\?");
    private static final int LABEL_LENGTH = 16;
    private static final int MAX_NAME_BYTES = 255;

    private final TranslationUnit unit;
    private final SearchPaths paths;
    private final boolean includesMain;
    private final byte[] code;
    private final String options;

    CompilerInput(TranslationUnit unit, @Nullable Headers headers) {
        this.unit = unit;
        this.paths = new SearchPaths(headers == null ? "" : headers.digest().substring(0, LABEL_LENGTH));
        this.includesMain = headers != null && canBeIncluded(unit.main);
        if (headers == null) {
            code = unit.text();
            options = unit.options();
            return;
        }
        try {
            paths.copy(headers.packed);
            code = codeWith(headers);
            options = optionsWithFolders(headers);
        } catch (IOException | InvalidPathException failure) {
            paths.close();
            throw new UncheckedIOException(
                    "cannot put the includes of " + unit.main.name() + " in a temporary folder: " + failure,
                    new IOException(failure));
        }
    }

    public byte[] code() {
        return code;
    }

    public String options() {
        return options;
    }

    private static boolean canBeIncluded(SourceFile file) {
        return file.canBeReread()
                && !NOT_IN_A_HEADER_NAME.matcher(file.simpleName()).find()
                && !new String(file.bytes(), ISO_8859_1).contains("__INCLUDE_LEVEL__");
    }

    private byte[] codeWith(Headers headers) throws IOException {
        byte[] text = includesMain ? (unit.preamble + directive(unit.main)).getBytes(UTF_8) : unit.text();
        // Some drivers keep binaries by this text alone, and would miss a change to a header.
        String version =
                headers.areAllKnown() ? headers.digest() : System.currentTimeMillis() + " " + System.nanoTime();
        return (new String(text, ISO_8859_1) + "// " + version + "\n").getBytes(ISO_8859_1);
    }

    /** The folders come first, where an unfinished option of the user's cannot swallow them. */
    private String optionsWithFolders(Headers headers) throws IOException {
        List<String> searched = new ArrayList<>();
        for (Folder folder : unit.folders) {
            searched.add(paths.pathOf(folder));
        }
        Map<String, String> forwards = forwards(headers);
        if (!forwards.isEmpty()) {
            searched.add(paths.folderWith(forwards));
        }
        StringJoiner words = new StringJoiner(" ");
        for (String path : searched) {
            words.add("-I").add(ScratchFolder.isPlain(path) ? path : '"' + path + '"');
        }
        return words.add(unit.options()).toString().strip();
    }

    /** For each name as Windows writes it, the text of a header of that name, which includes the file that is meant. */
    private Map<String, String> forwards(Headers headers) throws IOException {
        Map<String, String> forwards = new HashMap<>();
        for (Map.Entry<String, Optional<SourceFile>> meant : headers.backslashed.entrySet()) {
            SourceFile file = meant.getValue().orElse(null);
            if (file != null && canBeIncluded(file) && isFileName(meant.getKey())) {
                forwards.put(meant.getKey(), directive(file));
            }
        }
        return forwards;
    }

    private static boolean isFileName(String name) {
        return !name.contains("/") && name.getBytes(UTF_8).length <= MAX_NAME_BYTES;
    }

    private String directive(SourceFile file) throws IOException {
        return "#include \"" + paths.pathOf(Objects.requireNonNull(file.folder())) + "/" + file.simpleName() + "\"\n";
    }

    /** A compiler's log, with the files and lines that the user wrote. */
    public String located(String log) {
        StringJoiner lines = new StringJoiner("\n");
        for (String line : paths.withRealNames(log).split("\n", -1)) {
            boolean isRoute = line.startsWith(INCLUDED_FROM);
            Diagnostic found = inOurText(isRoute ? line.substring(INCLUDED_FROM.length()) + " note: here" : line);
            if (found == null) {
                lines.add(line);
            } else if (!isRoute) {
                lines.add(located(found).toString());
            } else if (!includesMain) {
                lines.add(INCLUDED_FROM + located(found).file() + ":"
                        + located(found).line() + ":");
            }
        }
        return lines.toString();
    }

    /** What a line of a log says, if it counts the lines of {@link #code} and not those that {@code #line} stated. */
    private static @Nullable Diagnostic inOurText(String line) {
        if (line.matches("(?s)([a-z ]+: )?" + Diagnostic.SOURCE + ":.*")) {
            return null;
        }
        List<Diagnostic> found = new BuildLog("", line).diagnostics();
        return !found.isEmpty() && found.get(0).file().equals(Diagnostic.SOURCE) ? found.get(0) : null;
    }

    private Diagnostic located(Diagnostic found) {
        int preambleLines = (int) unit.preamble.lines().count();
        if (found.line() <= preambleLines) {
            return new Diagnostic(PREAMBLE_NAME, found.line(), found.column(), found.severity(), found.text());
        }
        if (includesMain) {
            // What is still open when the code ends is open at the end of the file.
            int last = (int) new String(unit.main.bytes(), ISO_8859_1).lines().count();
            return new Diagnostic(unit.main.name(), last, 0, found.severity(), found.text());
        }
        int line = found.line() - preambleLines - 1;
        return new Diagnostic(unit.main.name(), line, found.column(), found.severity(), found.text());
    }

    @Override
    public void close() {
        paths.close();
    }
}
