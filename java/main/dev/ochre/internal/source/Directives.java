package dev.ochre.internal.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The preprocessor directives of one file. The text has a char for each byte, so no encoding is assumed. */
final class Directives {
    /**
     * One directive, without its comments.
     *
     * @param start where its line starts in the text
     * @param end where it ends, before the line break
     * @param line the number of the line on which it starts
     * @param nextLine the number of the line after it
     */
    record Directive(String keyword, String operand, int start, int end, int line, int nextLine) {
        boolean isPragmaOnce() {
            return keyword.equals("pragma") && operand.equals("once");
        }

        boolean opensCondition() {
            return keyword.equals("if") || keyword.equals("ifdef") || keyword.equals("ifndef");
        }
    }

    private static final String BYTE_ORDER_MARK = "\u00EF\u00BB\u00BF";
    private static final Pattern DIRECTIVE =
            Pattern.compile("^[ \\t\\f]*+#[ \\t]*+(\\w++)(.*+)", Pattern.MULTILINE | Pattern.UNIX_LINES);

    final String text;
    final List<Directive> all = new ArrayList<>();
    /** The text with comments and escaped line breaks blanked, and every other line break a line feed. */
    private final String code;

    Directives(SourceFile file) {
        String raw = new String(file.bytes(), ISO_8859_1);
        if (raw.indexOf(0) >= 0) {
            throw new IllegalArgumentException(
                    file.name() + " has NUL bytes, so it is binary or UTF-16; save it as UTF-8");
        }
        // A compiler takes the mark only at the very start, where this text will not be.
        text = raw.startsWith(BYTE_ORDER_MARK) ? raw.substring(BYTE_ORDER_MARK.length()) : raw;
        code = withoutComments(text);
        int position = 0;
        int line = 1;
        for (Matcher found = DIRECTIVE.matcher(code); found.find(); position = found.end()) {
            int first = line + lineBreaks(position, found.start());
            line = first + lineBreaks(found.start(), found.end());
            all.add(new Directive(found.group(1), found.group(2).strip(), found.start(), found.end(), first, line + 1));
        }
    }

    /** Whether all of the file stands in {@code #ifndef X}, {@code #define X}, {@code #endif}. */
    boolean hasGuard() {
        if (all.size() < 3
                || !all.get(0).keyword.equals("ifndef")
                || !all.get(1).keyword.equals("define")
                || !(all.get(1).operand + " ").startsWith(all.get(0).operand + " ")) {
            return false;
        }
        int depth = 0;
        for (Directive directive : all) {
            if (directive.opensCondition()) {
                depth++;
            } else if (depth == 1 && directive.keyword.startsWith("el")) {
                return false;
            } else if (directive.keyword.equals("endif") && --depth == 0) {
                return code.substring(0, all.get(0).start).isBlank()
                        && code.substring(directive.end).isBlank();
            }
        }
        return false;
    }

    private int lineBreaks(int from, int to) {
        int count = 0;
        for (int i = from; i < to; i++) {
            if (text.charAt(i) == '\n' || (text.charAt(i) == '\r' && !text.startsWith("\n", i + 1))) {
                count++;
            }
        }
        return count;
    }

    private static String withoutComments(String text) {
        StringBuilder code = new StringBuilder(text.length());
        boolean inLineComment = false;
        char quote = 0;
        while (code.length() < text.length()) {
            int i = code.length();
            char c = text.charAt(i);
            boolean inCode = !inLineComment && quote == 0;
            if (text.startsWith("\\\r\n", i)) {
                code.append("   ");
            } else if (text.startsWith("\\\n", i) || text.startsWith("\\\r", i)) {
                code.append("  ");
            } else if (c == '\n' || c == '\r') {
                inLineComment = false;
                quote = 0;
                code.append('\n');
            } else if (inCode && text.startsWith("/*", i)) {
                int close = text.indexOf("*/", i + 2);
                code.append(" ".repeat((close < 0 ? text.length() : close + 2) - i));
            } else if (inLineComment || (inCode && text.startsWith("//", i))) {
                inLineComment = true;
                code.append(' ');
            } else if (quote != 0 && c == '\\' && i + 1 < text.length()) {
                code.append(text, i, i + 2);
            } else {
                if (c == quote) {
                    quote = 0;
                } else if (inCode && (c == '"' || c == '\'')) {
                    quote = c;
                }
                code.append(c);
            }
        }
        return code.toString();
    }
}
