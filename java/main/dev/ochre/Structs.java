package dev.ochre;

import dev.ochre.ElementType.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Structs in OpenCL C: their alignment, their names and their declarations. */
final class Structs {
    /** The keywords and types of C and OpenCL C that Java or Kotlin allow as names, and the predefined macros. */
    private static final Pattern RESERVED = Pattern.compile(String.join(
            "|",
            "auto|break|case|const|continue|default|do|else|enum|extern|for|goto|if|inline|register|restrict|return",
            "signed|sizeof|static|struct|switch|typedef|union|unsigned|void|volatile|while|asm|typeof|true|false",
            "global|local|constant|private|generic|kernel|kernel_exec|read_only|write_only|read_write|uniform|pipe",
            "complex|imaginary|vec_step|defined",
            "(bool|u?char|u?short|u?int|u?long|half|float|double|quad)((2|3|4|8|16)(x(2|3|4|8|16))?)?",
            "(size|ptrdiff|u?intptr|sampler|event|clk_event|queue|ndrange|reserve_id|image[123]d(_[a-z]+)*)_t",
            "NULL|NAN|INFINITY|MAXFLOAT|HUGE_VALF?|MAX_WORK_DIM|ATOMIC_(VAR|FLAG)_INIT",
            "([SU]?CHAR|U?SHRT|U?INT|U?LONG)_(MIN|MAX|BIT)",
            "(CLK?|FLT|DBL|HALF|FP|M)_\\w*[A-Za-z0-9]|cl(es)?_[a-z]+_\\w*[a-z0-9]"));

    /** The compiler's own names, of which some end in underscores. */
    private static final Pattern COMPILERS = Pattern.compile("_[_A-Z].*");

    private Structs() {}

    static int alignmentOf(List<Field> fields) {
        return fields.stream().mapToInt(field -> field.type().alignment()).max().orElse(1);
    }

    /** The name itself, if OpenCL C allows it. */
    static String identifier(String name) {
        StringBuilder ascii = new StringBuilder();
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            boolean isPlain = c == '_' || (c < 128 && Character.isLetterOrDigit(c));
            ascii.append(
                    isPlain
                            ? String.valueOf(c)
                            : "_u" + Integer.toHexString(0x10000 | c).substring(1));
        }
        if (COMPILERS.matcher(ascii).matches() || Character.isDigit(ascii.charAt(0))) {
            return "m" + ascii;
        }
        return RESERVED.matcher(ascii).matches() ? ascii + "_" : ascii.toString();
    }

    /** A distinct identifier for each name. Those that need no change keep theirs. */
    static List<String> identifiers(List<String> names) {
        Set<String> taken = new HashSet<>(names);
        List<String> identifiers = new ArrayList<>();
        for (String name : names) {
            String identifier = identifier(name);
            while (!identifier.equals(name) && !taken.add(identifier)) {
                identifier += "_";
            }
            identifiers.add(identifier);
        }
        return identifiers;
    }

    static String declare(List<? extends ElementType<?>> types) {
        StringBuilder text = new StringBuilder();
        Map<String, ElementType<?>> declared = new HashMap<>();
        types.forEach(type -> declare(type, declared, text));
        return text.toString();
    }

    private static void declare(ElementType<?> type, Map<String, ElementType<?>> declared, StringBuilder text) {
        if (!type.isStruct()) {
            return;
        }
        String name = type.openClName();
        ElementType<?> earlier = declared.putIfAbsent(name, type);
        if (earlier == type) {
            return;
        }
        if (earlier != null) {
            throw new IllegalArgumentException(
                    "the records " + earlier.javaType().getName() + " and "
                            + type.javaType().getName() + " cannot both be declared as the struct " + name);
        }
        type.fields().forEach(field -> declare(field.type(), declared, text));
        text.append("typedef struct ").append(name).append(" {\n");
        for (Field field : type.fields()) {
            ElementType<?> member = field.type();
            if (member.scalar() == ElementType.HALF && member.width() > 1) {
                // Vectors of half exist only with the extension.
                text.append("#ifdef cl_khr_fp16\n").append(member(member.openClName(), field));
                text.append("#else\n").append(member("ushort" + member.width(), field));
                text.append("#endif\n");
            } else {
                text.append(member(member.openClName(), field));
            }
        }
        text.append("} ").append(name).append(";\n");
    }

    private static String member(String typeName, Field field) {
        StringBuilder line = new StringBuilder("    " + typeName + " " + field.openClName());
        field.lengths().forEach(length -> line.append('[').append(length).append(']'));
        return line + ";\n";
    }
}
