package dev.ochre.generator;

import java.util.List;
import java.util.stream.Collectors;

/** Writes the manual's reference page of statuses. */
final class StatusPage {
    private static final int MOST_FUNCTIONS_LISTED = 6;

    private StatusPage() {}

    static String text(List<StatusEntry> statuses) {
        return """
            <!-- Generated from data/statuses.tsv by ./dev generate. Do not edit. -->
            # Status reference

            Every status that Ochre knows, with the class in `dev.ochre.error` that it is thrown as. Any other code
            is thrown as a plain `CLException`. [Errors](errors.md) explains how to catch and read them.

            "Returned by" follows the core and `cl_khr` specifications; drivers also return codes that these do not
            list. Where there is only a count, `java -jar ochre.jar explain <code>` names the functions.

            | Code | Name and exception | Meaning | From | Returned by |
            |---:|---|---|---|---|
            %s
            """.formatted(SourceTree.join(statuses, StatusPage::row));
    }

    private static String row(StatusEntry status) {
        List<String> functions = status.merged("functions");
        return "| %s | %s%s | %s | %s | %s |"
                .formatted(
                        status.code(),
                        code(status.names(), " or "),
                        status.hasException() ? "<br>`" + status.exceptionName() + "`" : "",
                        status.sentence().replace("*", "\\*"),
                        origin(status),
                        functions.size() > MOST_FUNCTIONS_LISTED
                                ? functions.size() + " functions"
                                : code(functions, ", "));
    }

    private static String origin(StatusEntry status) {
        return switch (status.get("origin")) {
            case "core" -> "OpenCL " + status.get("since");
            case "extension" -> code(status.merged("extensions"), ", ");
            case "reserved" -> "Reserved in the registry";
            case "jocl" -> "JOCL";
            case "ochre" -> "[Ochre's checks](checking.md)";
            case "de-facto" -> "Unofficial; the name is Ochre's";
            default -> throw new IllegalArgumentException("unknown origin " + status.get("origin"));
        };
    }

    private static String code(List<String> names, String separator) {
        return names.stream().map(name -> "`" + name + "`").collect(Collectors.joining(separator));
    }
}
