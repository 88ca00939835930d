package dev.ochre.packaging;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/** What a jar offers to other programs, found by reflection: one line for each type and member. */
final class ApiListing {
    static final Path COMMITTED = Path.of("tests/packaging/api.txt");
    static final List<String> PACKAGES =
            List.of("org.jocl", "dev.ochre", "dev.ochre.array", "dev.ochre.error", "jcuda.jnpp");

    /** Separates a signature from its parameter names, which not every jar records. */
    static final String NAMES = " // ";

    private ApiListing() {}

    /** Rewrites the committed listing from the given jar. */
    public static void main(String[] arguments) throws Exception {
        Files.writeString(COMMITTED, String.join("\n", of(Path.of(arguments[0]))) + "\n");
    }

    static SortedSet<String> of(Path jar) throws IOException, ReflectiveOperationException {
        SortedSet<String> lines = new TreeSet<>();
        try (JarFile entries = new JarFile(jar.toFile());
                URLClassLoader loader =
                        new URLClassLoader(new URL[] {jar.toUri().toURL()}, ClassLoader.getPlatformClassLoader())) {
            for (String entry : entries.stream().map(JarEntry::getName).toList()) {
                String name = entry.replace('/', '.').replaceFirst("\\.class$", "");
                if (entry.endsWith(".class") && PACKAGES.contains(name.replaceFirst("\\.[^.]*$", ""))) {
                    describe(loader.loadClass(name), lines);
                }
            }
        }
        return lines;
    }

    private static void describe(Class<?> type, SortedSet<String> lines) throws IllegalAccessException {
        for (Class<?> outer = type; outer != null; outer = outer.getEnclosingClass()) {
            if (!isVisible(outer.getModifiers())) {
                return;
            }
        }
        String prefix = type.getName() + ": ";
        lines.add(prefix + type.toGenericString());
        for (Class<?> owner = type; owner == type || isHiddenParent(owner); owner = owner.getSuperclass()) {
            Stream.concat(Stream.ofNullable(owner.getGenericSuperclass()), Stream.of(owner.getGenericInterfaces()))
                    .filter(parent -> parent != Object.class)
                    .filter(parent -> !(parent instanceof Class<?> plain && isHiddenParent(plain)))
                    .map(Type::getTypeName)
                    .forEach(parent -> lines.add(prefix + "is a " + parent));
            for (Member member : members(owner, owner == type)) {
                String line = member instanceof Field field ? describe(field) : describe((Executable) member);
                lines.add(prefix + line.replace(owner.getName() + ".", ""));
            }
        }
    }

    private static List<? extends Member> members(Class<?> type, boolean withConstructors) {
        return Stream.<Member[]>of(
                        type.getDeclaredFields(),
                        type.getDeclaredMethods(),
                        withConstructors ? type.getDeclaredConstructors() : new Member[0])
                .flatMap(Arrays::stream)
                .filter(member -> isVisible(member.getModifiers()))
                .filter(member -> !(member instanceof Method method && method.isBridge()))
                .toList();
    }

    private static String describe(Field field) throws IllegalAccessException {
        boolean hasPlainValue = Modifier.isStatic(field.getModifiers())
                && (field.getType().isPrimitive() || field.getType() == String.class);
        return field.toGenericString() + (hasPlainValue ? " = " + field.get(null) : "");
    }

    private static String describe(Executable executable) {
        // Callers cannot tell how a method is implemented.
        String signature = executable.toGenericString().replaceAll("\\b(native|synchronized) ", "");
        String names = Stream.of(executable.getParameters())
                .filter(Parameter::isNamePresent)
                .map(Parameter::getName)
                .collect(joining(","));
        return signature + (executable.isVarArgs() ? " varargs" : "") + (names.isEmpty() ? "" : NAMES + names);
    }

    /** The members of a package-private superclass reach users through its public subclasses. */
    private static boolean isHiddenParent(Class<?> type) {
        return type != null && !isVisible(type.getModifiers());
    }

    private static boolean isVisible(int modifiers) {
        return Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers);
    }
}
