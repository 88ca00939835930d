package dev.ochre.generator;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The rows of {@code statuses.tsv} that share one code. The first has the main name. */
record StatusEntry(List<Table.Row> rows) {

    static List<StatusEntry> readAll(Path data) throws IOException {
        Map<String, List<Table.Row>> byCode = new LinkedHashMap<>();
        for (Table.Row row : Table.read(data.resolve("statuses.tsv"))) {
            byCode.computeIfAbsent(row.get("code"), code -> new ArrayList<>()).add(row);
        }
        return byCode.values().stream().map(StatusEntry::new).toList();
    }

    /** A cell of the main row. */
    String get(String column) {
        return rows.get(0).get(column);
    }

    int code() {
        return Integer.parseInt(get("code"));
    }

    /** The main name, then the aliases; none for an unnamed code. */
    List<String> names() {
        return merged("name");
    }

    /** The entries of one column over all rows. */
    List<String> merged(String column) {
        return rows.stream()
                .flatMap(row -> row.list(column).stream())
                .distinct()
                .toList();
    }

    /** Whether the status is one that {@code -Dochre.check} gives. */
    boolean isFinding() {
        return get("origin").equals("ochre");
    }

    boolean hasException() {
        return code() < 0;
    }

    /** {@code CL_INVALID_GL_OBJECT} becomes {@code InvalidGlObjectException}. */
    String exceptionName() {
        return Arrays.stream(get("name").replace("_OCHRE", "").split("_", -1))
                .skip(1)
                .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
                .collect(Collectors.joining("", "", "Exception"));
    }

    /** The meaning as a sentence for Javadoc. */
    String sentence() {
        String meaning = get("meaning");
        return Character.toUpperCase(meaning.charAt(0)) + meaning.substring(1) + ".";
    }
}
