package dev.ochre.error;

import dev.ochre.error.Diagnostic.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the diagnostics in a build log. */
final class LogParser {
    private static final String SEVERITY = "(?:fatal )?(?<severity>error|warning|note)";

    // The bound is the longest path on Linux. It keeps the time for a line of any length linear.
    private static final String POSITION = "(?<file>\\S.{0,4095}?):(?<line>\\d{1,9})(?::(?<column>\\d{1,9}))?";

    /** PoCL puts the severity first, and may follow the position with a macro's: {@code <Spelling=file:1:2>}. */
    private static final Pattern SEVERITY_FIRST =
            Pattern.compile(SEVERITY + ": " + POSITION + "(?: <Spelling=.{1,4200}?>)?: (?<text>.*)", Pattern.DOTALL);

    /** Clang's own form, which Intel, NVIDIA and Oclgrind keep. */
    private static final Pattern POSITION_FIRST =
            Pattern.compile(POSITION + ": " + SEVERITY + ": (?<text>.*)", Pattern.DOTALL);

    /** Clang's form, from a driver that gives the source no name. */
    private static final Pattern NO_FILE = Pattern.compile(
            "(?<file>):(?<line>\\d{1,9}):(?<column>\\d{1,9}): " + SEVERITY + ": (?<text>.*)", Pattern.DOTALL);

    /** The form of AMD's older compiler: {@code "file", line 3: error: text}. */
    private static final Pattern QUOTED_FILE = Pattern.compile(
            "\"(?<file>.{1,4096}?)\", line (?<line>\\d{1,9})(?<column>): (?:catastrophic )?" + SEVERITY
                    + ": (?<text>.*)",
            Pattern.DOTALL);

    private static final List<Pattern> WITH_POSITION = List.of(SEVERITY_FIRST, NO_FILE, QUOTED_FILE, POSITION_FIRST);

    /** Drivers and linkers: {@code error: text}, {@code Error(s) while linking: text}, {@code ptxas fatal : text}. */
    private static final Pattern NO_POSITION = Pattern.compile(
            "(?:ptxas (?:application ptx input, line \\d+; )?|JIT session |fatal |(?:ld\\.)?lld: |linkModules )?"
                    + "(?<severity>error|fatal|(?<=linkModules )failed|warning|note)"
                    + "(?:\\(s\\) while linking| in processing command line)? *: *(?<text>.*)",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

    /** What drivers call the program's source, with forward slashes. */
    private static final Pattern SOURCE_NAME = Pattern.compile(String.join(
            "|",
            "\\d*", // Intel's number, or no name
            ".*/tempfile[-_][-\\w]+\\.cl", // PoCL
            "input\\.cl", // Oclgrind
            "<kernel>", // NVIDIA
            "program_source|<program source>", // Apple
            ".*/comgr-[-\\w]+/input/CompileSource", // AMD
            ".*/OCL(\\w+\\.tmp|\\d+T\\d+)\\.cl")); // AMD's older compiler

    private LogParser() {}

    static List<Diagnostic> parse(String log) {
        List<Diagnostic> diagnostics = new ArrayList<>();
        List<String> lines = log.lines().toList();
        for (int index = 0; index < lines.size(); index++) {
            String line = lines.get(index);
            String next = index + 1 < lines.size() ? lines.get(index + 1) : "";
            if (isCaret(next)) {
                // The line quotes the user's source, which may look like a diagnostic.
                continue;
            }
            Matcher match = NO_POSITION.matcher(line);
            if (findsPosition(match)) {
                diagnostics.add(located(match));
            } else if (match.usePattern(NO_POSITION).matches()) {
                // PoCL's linker writes a heading, and the message on the next line.
                String text = match.group("text").isBlank() ? next : match.group("text");
                diagnostics.add(new Diagnostic("", 0, 0, severity(match), text.strip()));
            }
        }
        return List.copyOf(diagnostics);
    }

    private static boolean findsPosition(Matcher match) {
        for (Pattern form : WITH_POSITION) {
            if (match.usePattern(form).matches()) {
                return true;
            }
        }
        return false;
    }

    private static boolean isCaret(String line) {
        return line.indexOf('^') >= 0 && line.chars().allMatch(c -> " \t|~^".indexOf(c) >= 0);
    }

    private static Diagnostic located(Matcher match) {
        String column = match.group("column");
        String file = match.group("file");
        return new Diagnostic(
                SOURCE_NAME.matcher(file.replace('\\', '/')).matches() ? Diagnostic.SOURCE : file,
                Integer.parseInt(match.group("line")),
                column == null || column.isEmpty() ? 0 : Integer.parseInt(column),
                severity(match),
                match.group("text").strip());
    }

    private static Severity severity(Matcher match) {
        return switch (match.group("severity").toLowerCase(Locale.ROOT)) {
            case "error", "fatal", "failed" -> Severity.ERROR;
            case "warning" -> Severity.WARNING;
            default -> Severity.NOTE;
        };
    }
}
