package dev.ochre.generator;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A constant of {@code CL} that is not a status.
 *
 * @param value as Java writes it, without a type suffix
 * @param groups the {@code stringFor_*} methods that name it
 * @param provider the OpenCL version or extension that defines it; empty if the registry does not have it
 * @param deprecation why it is deprecated; empty if it is not
 */
record Constant(
        String name,
        String type,
        String value,
        List<String> groups,
        String provider,
        boolean inJocl,
        String deprecation) {

    /** JOCL's constants, then the registry's. Where both have one, JOCL's type and value stand. */
    static List<Constant> readAll(Path data) throws IOException {
        Map<String, Constant> constants = new LinkedHashMap<>();
        for (Table.Row row : Table.read(data.resolve("jocl-constants.tsv"))) {
            constants.put(row.get("name"), of(row, "", true, row.get("deprecated")));
        }
        for (Table.Row row : Table.read(data.resolve(Registry.TABLE))) {
            constants.merge(row.get("name"), of(row, row.get("provider"), false, ""), Constant::describedBy);
        }
        return new ArrayList<>(constants.values());
    }

    private static Constant of(Table.Row row, String provider, boolean inJocl, String deprecation) {
        return new Constant(
                row.get("name"), row.get("type"), row.get("value"), row.list("groups"), provider, inJocl, deprecation);
    }

    private Constant describedBy(Constant registry) {
        List<String> allGroups = Stream.concat(groups.stream(), registry.groups.stream())
                .distinct()
                .toList();
        return new Constant(name, type, value, allGroups, registry.provider, inJocl, deprecation);
    }

    long number() {
        return Long.decode(value);
    }

    String literal() {
        if (Character.isLetter(value.charAt(0))) {
            return value;
        }
        return switch (type) {
            case "long" -> value + "L";
            case "float" -> Float.valueOf(value) + "f";
            case "double" -> Double.valueOf(value).toString();
            default -> value;
        };
    }

    String declaration() {
        String group = groups.isEmpty() ? "" : ", a {@code " + groups.get(0) + "}";
        String origin = provider.isEmpty() ? "" : " From " + provider + ".";
        String tail =
                deprecation.isEmpty() ? " */\n" : "\n     * @deprecated " + deprecation + " */\n    @Deprecated\n";
        return "    /** {@value}%s.%s%s    public static final %s %s = %s;\n"
                .formatted(group, origin, tail, type, name, literal());
    }
}
