package dev.ochre.generator;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The constants that one {@code stringFor_*} method names. */
record NameGroup(String name, List<Constant> members) {

    static List<NameGroup> of(List<Constant> constants) {
        Map<String, List<Constant>> groups = new TreeMap<>();
        for (Constant constant : constants) {
            for (String group : constant.groups()) {
                groups.computeIfAbsent(group, key -> new ArrayList<>()).add(constant);
            }
        }
        return groups.entrySet().stream()
                .map(group -> new NameGroup(group.getKey(), group.getValue()))
                .toList();
    }

    private boolean isBitField() {
        return members.get(0).type().equals("long");
    }

    /** The public method in {@code CL}. */
    String facadeMethod() {
        String result = isBitField()
                ? "the name of each known bit that is set, each followed by a space"
                : "the constant's name, or a text that starts with {@code INVALID}";
        return """
                /**
                 * Names a {@code %1$s}.
                 *
                 * @param n the value
                 * @return %2$s
                 */
                public static String stringFor_%1$s(%3$s n) {
                    return ConstantNames.%1$s(n);
                }
            """.formatted(name, result, members.get(0).type());
    }

    /** The method behind it. */
    String implementation() {
        // The first of several names for a value wins: JOCL's before the registry's, core before extensions.
        // Among JOCL's, a deprecated one gives way.
        Map<Long, Constant> byValue = new LinkedHashMap<>();
        members.forEach(member -> byValue.merge(
                member.number(),
                member,
                (first, later) -> first.deprecation().isEmpty() || !later.inJocl() ? first : later));
        if (isBitField()) {
            return bitFieldMethod(new TreeMap<>(byValue));
        }
        Map<Long, String> names = new LinkedHashMap<>();
        byValue.forEach((value, member) -> names.put(value, member.name()));
        return switchMethod("static String " + name, names, "INVALID " + name);
    }

    /** A method from {@code int n} to its name. */
    static String switchMethod(String declaration, Map<Long, String> names, String unknown) {
        StringBuilder cases = new StringBuilder();
        names.forEach((value, text) -> cases.append("            case %s -> \"%s\";\n".formatted(value, text)));
        return """
                %s(int n) {
                    return switch (n) {
            %s            default -> "%s: " + n;
                    };
                }
            """.formatted(declaration, cases, unknown);
    }

    private String bitFieldMethod(Map<Long, Constant> byValue) {
        boolean joclHasGroup = members.stream().anyMatch(Constant::inJocl);
        StringBuilder wholeValues = new StringBuilder();
        StringBuilder bits = new StringBuilder();
        byValue.forEach((value, member) -> {
            if (Long.bitCount(value) != 1) {
                wholeValues.append("        if (n == %s) return \"%s\";\n".formatted(member.literal(), member.name()));
            } else {
                // JOCL's text for all ones lists only the bits that JOCL knows, and its texts stay as they are.
                String newer = joclHasGroup && !member.inJocl() ? " && n != -1" : "";
                bits.append("        if ((n & %s) != 0%s) names.append(\"%s \");\n"
                        .formatted(member.literal(), newer, member.name()));
            }
        });
        return """
                static String %s(long n) {
            %s        StringBuilder names = new StringBuilder(n == 0 ? "(none)" : "");
            %s        return names.toString();
                }
            """.formatted(name, wholeValues, bits);
    }
}
