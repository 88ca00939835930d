package dev.ochre;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ochre.error.Diagnostic;
import dev.ochre.internal.source.Includes;
import dev.ochre.internal.source.LineMap;
import dev.ochre.internal.source.SourceFile;
import dev.ochre.internal.source.TranslationUnit;
import java.nio.ByteBuffer;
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
 * <p>Ochre itself puts the text of each {@code #include} in place, so includes work from jars and from any path, and
 * diagnostics name the file and line that you wrote. The name must be written out, not given by a macro.
 */
public final class Source {
    private static final int SPIRV_MAGIC = 0x07230203;
    private static final Pattern MACRO_NAME = Pattern.compile("[A-Za-z_]\\w*(\\([\\w\\s,.&&[^\\r\\n]]*\\))?");
    private static final Pattern INCLUDE_OPTION = Pattern.compile("(^|\\s)-I");

    private final Supplier<SourceFile> main;
    private final Map<String, String> defines;
    private final List<SourceFile.Folder> folders;
    private final List<String> options;

    private Source(
            Supplier<SourceFile> main,
            Map<String, String> defines,
            List<SourceFile.Folder> folders,
            List<String> options) {
        this.main = main;
        this.defines = defines;
        this.folders = folders;
        this.options = options;
    }

    private Source(Supplier<SourceFile> main) {
        this(main, Map.of(), List.of(), List.of());
    }

    /**
     * {@return source from text}
     *
     * @param code OpenCL C
     */
    public static Source of(String code) {
        SourceFile file = new SourceFile("<source>", code.getBytes(UTF_8), null);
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
        return new Source(() -> SourceFile.read(owner, name));
    }

    /**
     * {@return source from SPIR-V in memory} It needs a device that {@linkplain Device#supportsSpirv() supports} it.
     *
     * @param module the module's bytes, which are copied
     */
    public static Source spirv(byte[] module) {
        if (!isSpirv(module)) {
            throw new IllegalArgumentException("this is not SPIR-V: it does not start with 0x07230203");
        }
        SourceFile file = new SourceFile("<SPIR-V>", module.clone(), null);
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
        return new Source(main, more, folders, options);
    }

    /**
     * {@return this source with one more folder to look for includes in}
     *
     * @param folder the folder
     */
    public Source include(Path folder) {
        return new Source(main, defines, plus(folders, List.of(new SourceFile.Directory(folder))), options);
    }

    /**
     * {@return this source with one more folder of the class path to look for includes in}
     *
     * @param owner the class whose {@link Class#getResource} finds them
     * @param folder the folder, relative to the class's package unless it starts with a slash
     */
    public Source include(Class<?> owner, String folder) {
        return new Source(main, defines, plus(folders, List.of(SourceFile.Resources.of(owner, folder))), options);
    }

    /**
     * {@return this source with more compiler options}
     *
     * @param options such as {@code -cl-fast-relaxed-math}; for {@code -I}, use {@link #include(Path)}
     */
    public Source options(String... options) {
        if (INCLUDE_OPTION.matcher(String.join(" ", options)).find()) {
            throw new IllegalArgumentException("give include folders to Source.include, not as -I");
        }
        return new Source(main, defines, folders, plus(this.options, List.of(options)));
    }

    /**
     * {@return the diagnostics, each with the file and line that you wrote} Some compilers give only a line of the text
     * that Ochre joined, under the name {@link Diagnostic#SOURCE}. That is also what {@linkplain #of text} is called, so
     * this changes only the diagnostics of a file or a resource, which it reads again.
     *
     * @param diagnostics what a build of this source gave
     */
    public List<Diagnostic> locate(List<Diagnostic> diagnostics) {
        if (diagnostics.stream().noneMatch(Source::isUnnamed) || main.get().folder() == null) {
            return List.copyOf(diagnostics);
        }
        LineMap lines = new LineMap(translationUnit().code());
        return diagnostics.stream().map(found -> located(found, lines)).toList();
    }

    private static boolean isUnnamed(Diagnostic found) {
        return found.file().equals(Diagnostic.SOURCE);
    }

    private static Diagnostic located(Diagnostic found, LineMap lines) {
        LineMap.Place place = isUnnamed(found) ? lines.placeOf(found.line()) : null;
        return place == null
                ? found
                : new Diagnostic(place.file(), place.line(), found.column(), found.severity(), found.text());
    }

    TranslationUnit translationUnit() {
        SourceFile file = main.get();
        boolean spirv = isSpirv(file.bytes());
        if (spirv && !(defines.isEmpty() && folders.isEmpty())) {
            throw new IllegalArgumentException(file.name() + " is SPIR-V, which takes no defines or includes");
        }
        byte[] code = spirv ? file.bytes() : Includes.expand(file, defines, folders);
        return new TranslationUnit(code, spirv, String.join(" ", options));
    }

    private static boolean isSpirv(byte[] bytes) {
        int first = bytes.length < Integer.BYTES ? 0 : ByteBuffer.wrap(bytes).getInt();
        return first == SPIRV_MAGIC || Integer.reverseBytes(first) == SPIRV_MAGIC;
    }

    private static String literal(Object value) {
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
