package dev.ochre.internal.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ochre.internal.source.Directives.Directive;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Joins defines, a file and its includes into one text. Drivers cannot read jars, and split {@code -I} and {@code -D} at
 * spaces; and with one text, a cache's key covers exactly what is compiled. Conditions are left to the compiler, so an
 * include that cannot be served becomes an {@code #error}, which counts only where it is reached.
 */
public final class Includes {
    private static final Pattern HEADER_NAME = Pattern.compile("\"([^\"]+)\"|<([^>]+)>");
    /** Text that starts no literal, comment or trigraph, and so needs no quotes, which the compiler would print. */
    private static final Pattern PLAIN_TEXT = Pattern.compile("(?!.*//)[\\w .,;#/\\[\\]-]*");

    private static final int MAX_DEPTH = 200;

    private final List<SourceFile.Folder> folders;
    private final StringBuilder out = new StringBuilder();
    private final Set<String> beingExpanded = new HashSet<>();
    private final Map<String, Integer> onceNumbers = new HashMap<>();
    /** For each open branch of a condition, the guarded headers in it. Repeating those would grow exponentially. */
    private final Deque<Set<String>> branches = new ArrayDeque<>(List.of(new HashSet<>()));

    private Includes(List<SourceFile.Folder> folders) {
        this.folders = folders;
    }

    public static byte[] expand(SourceFile main, Map<String, String> defines, List<SourceFile.Folder> folders) {
        Includes includes = new Includes(folders);
        defines.forEach((name, value) -> includes.directive("#define " + name + " " + value));
        includes.append(main);
        return includes.out.toString().getBytes(ISO_8859_1);
    }

    private void append(SourceFile file) {
        Directives source = new Directives(file);
        boolean guarded = source.hasGuard();
        boolean once = source.all.stream().anyMatch(Directive::isPragmaOnce);
        if (guarded || once) {
            branches.element().add(file.name());
        }
        if (once) {
            String macro = "OCHRE_ONCE_" + onceNumbers.computeIfAbsent(file.name(), unused -> onceNumbers.size());
            directive("#ifndef " + macro + "\n#define " + macro);
        }
        beingExpanded.add(file.name());
        appendText(file, source, guarded);
        beingExpanded.remove(file.name());
        if (once) {
            directive("\n#endif");
        }
        if (out.length() > SourceFile.MAX_BYTES) {
            throw SourceFile.tooLarge(file.name() + " with its includes");
        }
    }

    private void appendText(SourceFile file, Directives source, boolean guarded) {
        line(1, file);
        int copied = 0;
        boolean linesShifted = false;
        for (int i = 0; i < source.all.size(); i++) {
            Directive directive = source.all.get(i);
            boolean isGuard = guarded && (i == 0 || i == source.all.size() - 1);
            boolean endsBranch = directive.keyword().matches("el(se|if.*)|endif");
            if (!isGuard) {
                trackBranches(directive, endsBranch);
            }
            if (directive.keyword().equals("include") || directive.isPragmaOnce()) {
                out.append(source.text, copied, directive.start());
                if (!directive.isPragmaOnce()) {
                    include(file, directive);
                }
                linesShifted = true;
            } else if (endsBranch && linesShifted) {
                // The compiler may have skipped the branch with the #line that made up for an include.
                out.append(source.text, copied, directive.end());
            } else {
                continue;
            }
            // The rest of the text starts with this directive's own line break.
            out.append("\n\n");
            out.append(asBytes(lineDirective(directive.nextLine(), file)));
            copied = directive.end();
        }
        out.append(source.text, copied, source.text.length()).append('\n');
    }

    private void trackBranches(Directive directive, boolean endsBranch) {
        if (endsBranch && branches.size() > 1) {
            branches.pop();
        }
        if (directive.opensCondition() || (endsBranch && !directive.keyword().equals("endif"))) {
            branches.push(new HashSet<>());
        }
    }

    private void include(SourceFile from, Directive directive) {
        String operand = new String(directive.operand().getBytes(ISO_8859_1), UTF_8);
        Matcher header = HEADER_NAME.matcher(operand);
        if (!header.lookingAt()) {
            error(from, directive, "write out the name of the file in #include " + operand);
            return;
        }
        String name = header.group(1) != null ? header.group(1) : header.group(2);
        List<SourceFile.Folder> places = new ArrayList<>(folders);
        if (from.folder() != null) {
            places.add(header.group(1) != null ? 0 : places.size(), from.folder());
        }
        if (new File(name).isAbsolute()) {
            places.add(new SourceFile.Directory(Path.of(File.separator)));
        }
        for (SourceFile.Folder place : places) {
            SourceFile file = place.find(name.replace('\\', '/'));
            if (file == null) {
                continue;
            }
            if (branches.stream().anyMatch(branch -> branch.contains(file.name()))) {
                return;
            }
            if (beingExpanded.size() >= MAX_DEPTH) {
                throw new IllegalArgumentException(
                        file.name() + " is included more than " + MAX_DEPTH + " levels deep");
            }
            // A file that includes itself ends only thanks to a guard, which leaves the inner copy empty.
            if (!beingExpanded.contains(file.name())) {
                append(file);
            }
            return;
        }
        error(
                from,
                directive,
                "cannot find " + name + (places.isEmpty() ? "; add its folder with Source.include" : " in " + places));
    }

    private void error(SourceFile file, Directive directive, String message) {
        line(directive.line(), file);
        directive("#error " + (PLAIN_TEXT.matcher(message).matches() ? message : quoted(message)));
    }

    private void line(int number, SourceFile file) {
        directive(lineDirective(number, file));
    }

    private static String lineDirective(int number, SourceFile file) {
        return "#line " + number + " " + quoted(file.name());
    }

    private void directive(String text) {
        out.append(asBytes(text)).append('\n');
    }

    private static String asBytes(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    /** A C string literal; question marks are escaped because two of them can start a trigraph. */
    private static String quoted(String text) {
        return '"' + text.replaceAll("[\\\\\"?]", "\\\\$0").replaceAll("\\p{Cntrl}", " ") + '"';
    }
}
