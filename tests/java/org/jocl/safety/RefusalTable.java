package org.jocl.safety;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The reasons for which Ochre refuses calls that may succeed on JOCL. {@code docs/refusals.md} explains the columns. */
record RefusalTable(List<Row> rows) {
    static final String FILE = "refusals.tsv";

    record Row(Pattern function, Pattern mistake, Pattern words) {}

    static RefusalTable read() throws IOException {
        try (InputStream table = RefusalTable.class.getResourceAsStream(FILE)) {
            return new RefusalTable(new String(table.readAllBytes(), UTF_8)
                    .lines()
                    .skip(1)
                    .map(RefusalTable::row)
                    .toList());
        }
    }

    private static Row row(String line) {
        String[] cells = line.split("\t", -1);
        assertThat(cells).as(line).hasSize(5).doesNotContain("");
        assertThat(cells[3]).as(line).isIn("specification", "overrun", "defect");
        return new Row(pattern(cells[0]), pattern(cells[1]), pattern(cells[2]));
    }

    /** In a cell, a star is any text, and a bar separates alternatives. */
    private static Pattern pattern(String cell) {
        return Pattern.compile(Stream.of(cell.split("\\|"))
                .map(choice -> "\\Q" + choice.replace("*", "\\E.*\\Q") + "\\E")
                .collect(Collectors.joining("|")));
    }

    boolean explains(Sweep.Result refused) {
        Case it = refused.of();
        return rows.stream()
                .anyMatch(row -> row.function.matcher(it.function()).matches()
                        && row.mistake
                                .matcher(it.parameter() + " " + it.mistake())
                                .matches()
                        && row.words.matcher(refused.detail()).find());
    }
}
