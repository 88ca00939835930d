package dev.ochre.generator;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Writes the numbers that Java and Rust must agree on. {@code build.rs} reads the same table. */
final class ProtocolSource {
    private ProtocolSource() {}

    static void write(SourceTree out, Path data) throws IOException {
        Map<String, List<Table.Row>> groups = Table.read(data.resolve("protocol.tsv")).stream()
                .collect(Collectors.groupingBy(row -> row.get("group"), LinkedHashMap::new, Collectors.toList()));
        out.write("dev.ochre.internal.Protocol", """
            /** The numbers that Java and Rust must agree on, from {@code data/protocol.tsv}. */
            public final class Protocol {
                private Protocol() {}

            %s}
            """.formatted(
                        SourceTree.join(List.copyOf(groups.values()), ProtocolSource::group)));
    }

    /** The first row describes the group, and the others are its members. */
    private static String group(List<Table.Row> rows) {
        String name = rows.get(0).get("group");
        String members = SourceTree.join(rows.subList(1, rows.size()), ProtocolSource::member);
        return """
                /** %s */
                public static final class %s {
            %s

                    private %s() {}
                }
            """.formatted(rows.get(0).get("meaning"), name, members, name);
    }

    private static String member(Table.Row row) {
        String comment = row.get("meaning").isEmpty() ? "" : "        /** " + row.get("meaning") + " */\n";
        String form = row.get("type").equals("long") ? "long %s = %sL;" : "int %s = %s;";
        return comment + "        public static final " + form.formatted(row.get("name"), row.get("value"));
    }
}
