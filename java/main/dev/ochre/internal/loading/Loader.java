package dev.ochre.internal.loading;

import java.io.File;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Loads Ochre's native library: the file that {@code ochre.library} names, or else the jar's copy for this platform.
 *
 * <p>This runs at the start of every program, so it avoids lambdas, regular expressions and logging, each of which
 * takes milliseconds on first use.
 */
public final class Loader {
    private static final List<String> PLATFORMS =
            List.of("linux-x86_64", "linux-aarch64", "macos-aarch64", "macos-x86_64", "windows-x86_64");

    private static boolean loaded;

    private Loader() {}

    /**
     * Loads the library, unless this class loader already has.
     *
     * @throws UnsatisfiedLinkError saying what was tried and what to do
     */
    public static synchronized void load() {
        if (loaded) {
            return;
        }
        String named = System.getProperty("ochre.library", "");
        if (named.isEmpty()) {
            loadBundled();
        } else {
            loadNamed(named);
        }
        loaded = true;
    }

    private static void loadNamed(String path) {
        try {
            System.load(new File(path).getAbsolutePath());
        } catch (UnsatisfiedLinkError e) {
            throw new UnsatisfiedLinkError("Cannot load -Dochre.library=" + path + ": " + e.getMessage());
        }
    }

    private static void loadBundled() {
        String platform = platform();
        URL library = bundled(platform);
        if (library == null) {
            List<String> present = new ArrayList<>();
            for (String other : PLATFORMS) {
                if (bundled(other) != null) {
                    present.add(other);
                }
            }
            throw new UnsatisfiedLinkError("Ochre has no native library for " + platform + ". It supports "
                    + String.join(", ", PLATFORMS) + "; this jar holds "
                    + (present.isEmpty() ? "none of them" : String.join(", ", present))
                    + ". Build the jar on this machine with ./dev jar, or name a library with -Dochre.library=FILE.");
        }
        Unpacker.load(List.of(library));
    }

    private static @Nullable URL bundled(String platform) {
        String file = platform.startsWith("windows-")
                ? "ochre.dll"
                : platform.startsWith("macos-") ? "libochre.dylib" : "libochre.so";
        return Loader.class.getResource("/dev/ochre/internal/native/" + platform + "/" + file);
    }

    /** Such as {@code linux-x86_64}. The build names the jar's folders in the same way. */
    private static String platform() {
        String name = System.getProperty("os.name", "").toLowerCase(Locale.ROOT);
        String os = name.startsWith("mac") ? "macos" : name.split(" ", 2)[0];
        String arch = System.getProperty("os.arch", "");
        return os + "-"
                + switch (arch) {
                    case "amd64" -> "x86_64";
                    case "arm64" -> "aarch64";
                    default -> arch;
                };
    }
}
