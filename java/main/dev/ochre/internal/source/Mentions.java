package dev.ochre.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files that a text might make the compiler look for. It errs on the side of too many: comments and skipped branches
 * count, so that nothing has to be understood.
 */
final class Mentions {
    private static final Pattern SPLICE = Pattern.compile("(?:\\\\|\\?\\?/)[ \\t]*+(?:\\r\\n?|\\n)");

    /** Its word follows a {@code #} in any spelling, or a comment that may stand between the two. */
    private static final String DIRECTIVE =
            "(?:#|%:|\\?\\?=|\\*/)[ \\t\\f\\x0B]*+(?:include(?:_next)?|import|embed)\\b";

    /** Such as {@code defined(__has_include)}, which looks for no file. */
    private static final String TEST = "(?<test>(?:ifn?def|defined)[ \\t(]++)?";

    private static final String OPERATOR = "__has_(?:include(?:_next)?|embed)\\b(?<call>[ \\t]*+\\()?";
    private static final String NAME = "\"(?<quoted>[^\"\\r\\n]{1,4096}+)\"|<(?<angled>[^>\\r\\n]{1,4096}+)>";
    private static final Pattern LOOKUP =
            Pattern.compile("(?:" + DIRECTIVE + "|" + TEST + OPERATOR + ")[ \\t]*+(?:" + NAME + ")?");

    /** In a macro, parameters are replaced between angle brackets too. */
    private static final Pattern LOOKUP_IN_MACRO =
            Pattern.compile("define\\b[^\\r\\n]{0,4096}?__has_\\w++[ \\t]*+\\([ \\t]*+<");

    private static final Pattern CLOCK = Pattern.compile("__(?:DATE|TIME|TIMESTAMP)__");
    private static final Pattern FILE_NAME =
            Pattern.compile("(?<![\\w./-])[\\w./-]{1,255}\\.(?:h|hpp|c|cl|clh|inc)\\b");

    /** The names that are written out. */
    final Set<String> names = new LinkedHashSet<>();
    /** Whether a macro may give a name. */
    final boolean hasComputedName;

    /** With continued lines joined. */
    final String text;

    Mentions(byte[] code) {
        text = SPLICE.matcher(new String(code, UTF_8)).replaceAll("");
        boolean computed =
                text.contains("__has_") && LOOKUP_IN_MACRO.matcher(text).find();
        for (Matcher found = LOOKUP.matcher(text); found.find(); ) {
            String name = found.group("quoted") != null ? found.group("quoted") : found.group("angled");
            if (name != null) {
                names.add(name.replace('\\', '/'));
                names.add(name);
                // Bytes that are not UTF-8 name a file that Java cannot name.
                computed |= name.indexOf('\uFFFD') >= 0;
            } else {
                computed |= found.group("test") == null || found.group("call") != null;
            }
        }
        hasComputedName = computed;
    }

    /** Whether the text alone decides what it compiles to. */
    boolean isEmpty() {
        return names.isEmpty() && !hasComputedName && !readsClock();
    }

    boolean readsClock() {
        return CLOCK.matcher(text).find();
    }

    static boolean looksLikeHeader(String name) {
        return FILE_NAME.matcher(name).find();
    }

    /** Whatever looks like a header's name, such as the argument in {@code NAME(parts/five.h)}. */
    Set<String> likelyNames() {
        Set<String> likely = new LinkedHashSet<>();
        FILE_NAME.matcher(text).results().forEach(found -> likely.add(found.group()));
        return likely;
    }
}
