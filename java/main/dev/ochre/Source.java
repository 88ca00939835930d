package dev.ochre;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ochre.error.Diagnostic;
import dev.ochre.internal.source.Directory;
import dev.ochre.internal.source.Folder;
import dev.ochre.internal.source.Resources;
import dev.ochre.internal.source.SourceFile;
import dev.ochre.internal.source.TranslationUnit;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Code to build, with its defines, include folders and compiler options. It is immutable, and files are read each time
 * it is built. They reach the compiler as their bytes, so their encoding and line ends do not matter.
 *
 * <p>The driver's own preprocessor reads the includes, also from jars and from folders with any name. Diagnostics name the
 * file and line that you wrote.
 */
public final class Source {
    private static final Pattern MACRO_NAME = Pattern.compile("[A-Za-z_]\\w*(\\([\\w\\s,.&&[^\\r\\n]]*\\))?");

    final List<ElementType<?>> declared;
    private final Supplier<SourceFile> main;
    private final Map<String, String> defines;
    private final List<Folder> folders;
    private final List<String> options;

    private Source(
            Supplier<SourceFile> main,
            List<ElementType<?>> declared,
            Map<String, String> defines,
            List<Folder> folders,
            List<String> options) {
        this.main = main;
        this.declared = declared;
        this.defines = defines;
        this.folders = folders;
        this.options = options;
    }

    private Source(Supplier<SourceFile> main) {
        this(main, List.of(), Map.of(), List.of(), List.of());
    }

    /**
     * {@return source from text}
     *
     * @param code OpenCL C
     */
    public static Source of(String code) {
        SourceFile file = SourceFile.inMemory(Diagnostic.SOURCE, code.getBytes(UTF_8));
        return new Source(() -> file);
    }

    /**
     * {@return source from a file} Includes are looked for beside it first.
     *
     * @param file OpenCL C or SPIR-V
     */
    public static Source file(Path file) {
        return new Source(() -> SourceFile.read(file));
    }

    /**
     * {@return source from the class path} Includes are looked for beside it first. A named module must open the
     * resource's package to the module {@code jocl}.
     *
     * @param owner the class whose {@link Class#getResource} finds it
     * @param name OpenCL C or SPIR-V, relative to the class's package unless it starts with a slash
     */
    public static Source resource(Class<?> owner, String name) {
        return new Source(() -> Resources.read(owner, name));
    }

    /**
     * {@return source from SPIR-V in memory} It needs a device that {@linkplain Device#supportsSpirv() supports} it.
     *
     * @param module the module's bytes, which are copied
     */
    public static Source spirv(byte[] module) {
        if (!TranslationUnit.isSpirv(module)) {
            throw new IllegalArgumentException("this is not SPIR-V: it does not start with 0x07230203");
        }
        SourceFile file = SourceFile.inMemory("<SPIR-V>", module.clone());
        return new Source(() -> file);
    }

    /**
     * {@return this source with a macro defined}
     *
     * @param name the macro's name, with its parameters if it has any
     * @param value one line of code, or a number or boolean, which becomes a literal of the same type
     */
    public Source define(String name, Object value) {
        if (!MACRO_NAME.matcher(name).matches()) {
            throw new IllegalArgumentException('"' + name + "\" is not the name of a macro");
        }
        String code = literal(value);
        if (code.contains("\n") || code.contains("\r") || code.stripTrailing().endsWith("\\")) {
            throw new IllegalArgumentException("the value of " + name + " must stay on one line");
        }
        Map<String, String> more = new LinkedHashMap<>(defines);
        more.put(name, code);
        return new Source(main, declared, more, folders, options);
    }

    /**
     * {@return this source with the structs of some records declared before it} Each is a typedef with the record's simple
     * name, as {@link ElementType#declaration()} gives it.
     *
     * @param types the types of records; those that they nest are declared too
     * @throws IllegalArgumentException if two structs would have the same name
     */
    public Source declare(ElementType<?>... types) {
        List<ElementType<?>> more = plus(declared, List.of(types));
        Structs.declare(more); // so that a clash is reported here
        return new Source(main, more, defines, folders, options);
    }

    /**
     * {@return this source with one more folder to look for includes in}
     *
     * @param folder the folder
     */
    public Source include(Path folder) {
        return new Source(main, declared, defines, plus(folders, List.of(new Directory(folder))), options);
    }

    /**
     * {@return this source with one more folder of the class path to look for includes in}
     *
     * @param owner the class whose {@link Class#getResource} finds them
     * @param folder the folder, relative to the class's package unless it starts with a slash
     */
    public Source include(Class<?> owner, String folder) {
        return new Source(main, declared, defines, plus(folders, List.of(Resources.of(owner, folder))), options);
    }

    /**
     * {@return this source with more compiler options}
     *
     * @param options such as {@code -cl-fast-relaxed-math}. With {@code -I} the source cannot be cached, so prefer {@link
     *     #include(Path)}
     */
    public Source options(String... options) {
        return new Source(main, declared, defines, folders, plus(this.options, List.of(options)));
    }

    /**
     * {@return the same diagnostics} Those of a build have the file and line that you wrote already.
     *
     * @param diagnostics what a build of this source gave
     */
    public List<Diagnostic> locate(List<Diagnostic> diagnostics) {
        return List.copyOf(diagnostics);
    }

    /** Defines are code, because drivers split {@code -D} at spaces. They follow the structs, whose names they would replace. */
    TranslationUnit translationUnit() {
        StringBuilder preamble = new StringBuilder(ElementType.declarations(declared));
        defines.forEach((name, value) -> preamble.append("#define " + name + " " + value + "\n"));
        return new TranslationUnit(main.get(), preamble.toString(), folders, String.join(" ", options));
    }

    static String literal(Object value) {
        if (value instanceof Float || value instanceof Double) {
            double number = ((Number) value).doubleValue();
            if (Double.isNaN(number)) {
                return "NAN";
            }
            if (Double.isInfinite(number)) {
                return number > 0 ? "INFINITY" : "-INFINITY";
            }
            return value instanceof Float ? value + "f" : value.toString();
        }
        if (value instanceof Boolean flag) {
            return flag ? "1" : "0";
        }
        return value instanceof Long ? value + "L" : value.toString();
    }

    private static <T> List<T> plus(List<T> first, List<T> second) {
        List<T> both = new ArrayList<>(first);
        both.addAll(second);
        return both;
    }
}
