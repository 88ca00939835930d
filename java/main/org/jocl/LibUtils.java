package org.jocl;

import dev.ochre.internal.loading.Unpacker;
import java.net.URL;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Names and loads the native libraries of bindings that build on this one, such as JOCLBlast. */
public final class LibUtils {
    /** Beginnings of {@code os.arch}, each with its word in library names. The first match counts. */
    private static final String[][] ARCHITECTURES = {
        {"amd64", "x86_64"},
        {"x86_64", "x86_64"},
        {"x86", "x86"},
        {"i386", "x86"},
        {"i686", "x86"},
        {"aarch64", "arm64"},
        {"arm64", "arm64"},
        {"arm", "arm"},
        {"ppc64", "ppc_64"},
        {"ppc", "ppc"},
        {"powerpc", "ppc"},
        {"sparc", "sparc"},
        {"mips64", "mips64"},
        {"mips", "mips"},
        {"risc", "risc"},
        {"pa_risc", "risc"}
    };

    /** Beginnings of {@code os.name}, likewise. */
    private static final String[][] SYSTEMS = {
        {"linux", "linux"}, {"mac os", "apple"}, {"windows", "windows"}, {"sun", "sun"}
    };

    private static final Set<String> loaded = new HashSet<>();

    private LibUtils() {}

    /**
     * Loads a library from {@code java.library.path}, or else from the resource {@code /lib/<file name>}. Loading one
     * twice does nothing.
     *
     * @param libraryName the name without prefix or extension, as {@link #createPlatformLibraryName} gives it
     * @param dependentLibraryNames libraries that the resource needs, which are loaded before it from
     *     {@code /lib/<system>/<architecture>/}
     * @throws UnsatisfiedLinkError describing both attempts, if both fail
     */
    public static synchronized void loadLibrary(String libraryName, String... dependentLibraryNames) {
        if (loaded.contains(libraryName)) {
            return;
        }
        String source = "java.library.path";
        try {
            System.loadLibrary(libraryName);
        } catch (UnsatisfiedLinkError asFile) {
            source = "a resource";
            try {
                loadResources(libraryName, dependentLibraryNames);
            } catch (UnsatisfiedLinkError asResource) {
                throw new UnsatisfiedLinkError("Error while loading native library \"" + libraryName + "\" on "
                        + system() + "-" + architecture() + "\nAs a file: " + asFile.getMessage()
                        + "\nAs a resource: " + asResource.getMessage());
            }
        }
        loaded.add(libraryName);
        System.getLogger(LibUtils.class.getName())
                .log(System.Logger.Level.DEBUG, "Loaded {0} from {1}", libraryName, source);
    }

    private static void loadResources(String library, String[] dependencies) {
        List<URL> resources = new ArrayList<>();
        for (String dependency : dependencies) {
            resources.add(resource("lib/" + system() + "/" + architecture() + "/" + createLibraryFileName(dependency)));
        }
        resources.add(resource("lib/" + createLibraryFileName(library)));
        Unpacker.load(resources);
    }

    private static URL resource(String name) {
        // Unlike the class, its loader also looks outside this module.
        URL resource = LibUtils.class.getClassLoader().getResource(name);
        if (resource == null) {
            throw new UnsatisfiedLinkError("no resource /" + name);
        }
        return resource;
    }

    /**
     * Adds this system's prefix and extension to a library's name.
     *
     * @param libraryName such as {@code blas}
     * @return such as {@code libblas.so} or {@code blas.dll}
     */
    public static String createLibraryFileName(String libraryName) {
        return switch (system()) {
            case "android", "linux", "sun" -> "lib" + libraryName + ".so";
            case "apple" -> "lib" + libraryName + ".dylib";
            case "windows" -> libraryName + ".dll";
            default -> libraryName + ".";
        };
    }

    /**
     * Adds this system and architecture to a library's name.
     *
     * @param baseName such as {@code blas}
     * @return such as {@code blas-linux-x86_64}
     */
    public static String createPlatformLibraryName(String baseName) {
        return baseName + "-" + system() + "-" + architecture();
    }

    private static String system() {
        return System.getProperty("java.vendor", "").equals("The Android Project")
                ? "android"
                : word("os.name", SYSTEMS);
    }

    private static String architecture() {
        return word("os.arch", ARCHITECTURES);
    }

    private static String word(String property, String[][] words) {
        String value = System.getProperty(property, "").toLowerCase(Locale.ROOT);
        for (String[] entry : words) {
            if (value.startsWith(entry[0])) {
                return entry[1];
            }
        }
        return "unknown";
    }
}
