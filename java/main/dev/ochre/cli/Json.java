package dev.ochre.cli;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Map;

/** Writes maps, collections, strings, numbers and booleans as JSON. It is all ASCII, so no charset can damage it. */
final class Json {
    private Json() {}

    static String of(Object value) {
        if (value instanceof Map<?, ?> fields) {
            return fields.entrySet().stream()
                    .map(field -> of(field.getKey()) + ": " + of(field.getValue()))
                    .collect(joining(", ", "{", "}"));
        }
        if (value instanceof Collection<?> items) {
            return items.stream().map(Json::of).collect(joining(", ", "[", "]"));
        }
        if (value instanceof String text) {
            return text.chars().mapToObj(Json::escaped).collect(joining("", "\"", "\""));
        }
        return value.toString();
    }

    private static String escaped(int character) {
        if (character < ' ' || character > '~') {
            return String.format("\\u%04x", character);
        }
        return (character == '"' || character == '\\' ? "\\" : "") + (char) character;
    }
}
