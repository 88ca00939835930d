package dev.ochre.internal.source;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** The identifiers in all the text that a build may read, also in comments and skipped branches. */
public final class Words {
    private static final Pattern WORD = Pattern.compile("\\w++");
    private static final Pattern PASTE = Pattern.compile("##|%:%:|\\?\\?=");

    private final Set<String> written = new HashSet<>();
    private final boolean areAll;

    /** {@code isAllText} is false if the compiler may read more than {@code texts}. */
    Words(List<String> texts, boolean isAllText) {
        texts.forEach(text -> WORD.matcher(text).results().forEach(word -> written.add(word.group())));
        areAll = isAllText
                && texts.stream().noneMatch(text -> PASTE.matcher(text).find());
    }

    public boolean isWritten(String word) {
        return written.contains(word);
    }

    /** Whether the compiler may meet it: a macro can also paste a word together. */
    public boolean mayOccur(String word) {
        return !areAll || isWritten(word);
    }
}
