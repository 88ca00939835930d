package dev.ochre.internal.trace;

import java.util.HexFormat;

/** What a trace needs to write JSON. */
final class Json {
    private Json() {}

    /** Returns {@code text} as a JSON string, quotes included. It is all ASCII, so no charset can damage it. */
    static String quote(String text) {
        StringBuilder json = new StringBuilder(text.length() + 2).append('"');
        for (int index = 0; index < text.length(); index++) {
            char c = text.charAt(index);
            if (c == '"' || c == '\\') {
                json.append('\\').append(c);
            } else if (c < ' ' || c > '~') {
                json.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                json.append(c);
            }
        }
        return json.append('"').toString();
    }
}
