package dev.ochre.generator;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/** Turns the Khronos API registry, {@code cl.xml}, into the table of the constants that Ochre takes from it. */
final class Registry {
    static final String TABLE = "registry-constants.tsv";

    private static final Pattern WHOLE_EXTENSIONS = Pattern.compile("cl_khr_\\w+"
            + "|cl_(nv|amd|intel)_device_attribute_query|cl_intel_(unified_shared_memory|required_subgroup_size)");
    private static final Pattern DEVICE_QUERY_EXTENSIONS = Pattern.compile("cl_(nv|amd|intel)_\\w+");
    private static final Pattern TYPE_NAME = Pattern.compile("cl_\\w+");
    private static final Pattern NUMERIC_LIMIT = Pattern.compile("CL_([SU]?(CHAR|SHRT|INT|LONG)|FLT|DBL)_\\w+");

    /** Values that the registry gives as C expressions. */
    private static final Map<String, String> EXPRESSIONS = Map.of(
            "CL_NAN", "float\tFloat.NaN",
            "CL_HUGE_VALF", "float\tFloat.POSITIVE_INFINITY",
            "CL_HUGE_VAL", "double\tDouble.POSITIVE_INFINITY",
            "CL_MAXFLOAT", "float\tFloat.MAX_VALUE",
            "CL_INFINITY", "float\tFloat.POSITIVE_INFINITY");

    /** Comments that describe a group without naming its type. */
    private static final Map<String, String> DESCRIBED_GROUPS = Map.of(
            "command execution status", "command_execution_status",
            "Command type for events created with clEnqueueAcquireEGLObjectsKHR", "cl_command_type");

    /** Blocks whose members other tables hold: JOCL's Java booleans, and the statuses. */
    private static final Set<String> FOREIGN_BLOCKS = Set.of("cl_bool", "ErrorCodes");

    private final Map<String, Element> definitions = new HashMap<>();
    private final Map<String, String> rows = new LinkedHashMap<>();

    private Registry() {}

    static String table(Path registry) throws IOException {
        return new Registry().tabulate(parse(registry));
    }

    /** The registry's statuses that the given ones lack or number differently. */
    static List<String> missingStatuses(Path registry, List<StatusEntry> statuses) throws IOException {
        Map<String, String> codes = new HashMap<>();
        statuses.forEach(status -> status.names().forEach(name -> codes.put(name, status.get("code"))));
        return elements(parse(registry), "enums")
                .filter(block -> block.getAttribute("name").startsWith("ErrorCodes"))
                .flatMap(block -> elements(block, "enum"))
                .filter(status -> !status.getAttribute("value").equals(codes.get(status.getAttribute("name"))))
                .map(status -> status.getAttribute("name") + " = " + status.getAttribute("value"))
                .toList();
    }

    private static Element parse(Path registry) throws IOException {
        try {
            return DocumentBuilderFactory.newInstance()
                    .newDocumentBuilder()
                    .parse(registry.toFile())
                    .getDocumentElement();
        } catch (ParserConfigurationException | SAXException e) {
            throw new IOException(registry + " is not the OpenCL registry: " + e.getMessage(), e);
        }
    }

    private String tabulate(Element root) {
        elements(root, "enums")
                .flatMap(block -> elements(block, "enum"))
                .forEach(definition -> definitions.put(definition.getAttribute("name"), definition));
        elements(root, "feature")
                .forEach(feature -> elements(feature, "require")
                        .forEach(required -> add(required, "OpenCL " + feature.getAttribute("number"))));
        elements(root, "extension").forEach(extension -> {
            String name = extension.getAttribute("name");
            elements(extension, "require")
                    .filter(required -> isWanted(name, required))
                    .forEach(required -> add(required, name));
        });
        return "name\ttype\tvalue\tgroups\tprovider\n" + String.join("", rows.values());
    }

    private static boolean isWanted(String extension, Element required) {
        return WHOLE_EXTENSIONS.matcher(extension).matches()
                || (DEVICE_QUERY_EXTENSIONS.matcher(extension).matches()
                        && required.getAttribute("comment").startsWith("cl_device_info"));
    }

    private void add(Element required, String provider) {
        for (Element reference : elements(required, "enum").toList()) {
            String name = reference.getAttribute("name");
            Element definition = Optional.ofNullable(definitions.get(name))
                    .orElseThrow(() -> new IllegalArgumentException("the registry does not define " + name));
            Element block = (Element) definition.getParentNode();
            // JOCL's table has every numeric limit, with its own choice of types.
            if (FOREIGN_BLOCKS.contains(block.getAttribute("name").split("\\.", -1)[0])
                    || NUMERIC_LIMIT.matcher(name).matches()) {
                continue;
            }
            String groups = String.join(",", groups(required, block));
            rows.putIfAbsent(name, String.join("\t", name, typeAndValue(definition, block), groups, provider) + "\n");
        }
    }

    private static String typeAndValue(Element definition, Element block) {
        String expression = EXPRESSIONS.get(definition.getAttribute("name"));
        if (expression != null) {
            return expression;
        }
        if (definition.hasAttribute("bitpos")) {
            return "long\t0x" + Long.toHexString(1L << Integer.parseInt(definition.getAttribute("bitpos")));
        }
        String value = definition.getAttribute("value");
        if (value.matches("\\d+\\.\\d+f?")) {
            return value.endsWith("f") ? "float\t" + value.replace("f", "") : "double\t" + value;
        }
        if (!value.matches("-?\\d+|0x\\p{XDigit}+")) {
            throw new IllegalArgumentException(
                    definition.getAttribute("name") + " is " + value + ": add it to Registry.EXPRESSIONS");
        }
        return (block.getAttribute("type").equals("bitmask") ? "long\t" : "int\t") + value;
    }

    /** A block is either one type's values or a range of numbers; for a range, only the comment gives the type. */
    private static List<String> groups(Element required, Element block) {
        String blockName = block.getAttribute("name");
        if (!block.hasAttribute("start") && TYPE_NAME.matcher(blockName).matches()) {
            return List.of(blockName);
        }
        String comment = required.getAttribute("comment");
        String described = DESCRIBED_GROUPS.get(comment);
        return described != null
                ? List.of(described)
                : TYPE_NAME.matcher(comment).results().map(MatchResult::group).toList();
    }

    private static Stream<Element> elements(Element parent, String tag) {
        NodeList nodes = parent.getElementsByTagName(tag);
        return IntStream.range(0, nodes.getLength()).mapToObj(index -> (Element) nodes.item(index));
    }
}
