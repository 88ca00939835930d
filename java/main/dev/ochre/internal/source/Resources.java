package dev.ochre.internal.source;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;

/** A folder of the class path; {@code path} starts with a slash. */
public record Resources(Class<?> owner, String path) implements Folder {
    public static Resources of(Class<?> owner, String folder) {
        return new Resources(owner, resolve("/" + owner.getPackageName().replace('.', '/'), folder));
    }

    public static SourceFile read(Class<?> owner, String name) {
        String resource = of(owner, name).path;
        Resources folder = new Resources(owner, resolve(resource, ".."));
        SourceFile file = folder.find(resource);
        if (file == null) {
            folder.requireOpen();
            throw new UncheckedIOException(
                    "there is no resource " + resource + " for " + owner.getName(), new NoSuchFileException(resource));
        }
        return file;
    }

    /** A closed package looks like an empty one. */
    void requireOpen() {
        Module module = owner.getModule();
        Module own = Resources.class.getModule();
        String name = path.substring(1).replace('/', '.');
        if (module.isNamed() && module.getPackages().contains(name) && !module.isOpen(name, own)) {
            throw new UncheckedIOException(
                    "the " + module + " hides the resources in " + path + "; add \"opens " + name
                            + (own.isNamed() ? " to " + own.getName() : "") + ";\" to its module-info.java",
                    new NoSuchFileException(path));
        }
    }

    @Override
    public Object container() {
        return owner.getModule();
    }

    @Override
    public @Nullable SourceFile find(String name) {
        String resource = resolve(path, name);
        try (InputStream stream = owner.getResourceAsStream(resource)) {
            if (stream == null) {
                return null;
            }
            Resources parent = new Resources(owner, resolve(resource, ".."));
            return new SourceFile(resource, SourceFile.readAll(stream, resource), parent, true);
        } catch (IOException failure) {
            throw new UncheckedIOException("cannot read the resource " + resource, failure);
        }
    }

    /** A jar need not have entries for its folders, so the owner's own jar is searched in any case. */
    @Override
    public List<String> list() throws IOException {
        List<String> names = new ArrayList<>();
        String classFile = "/" + owner.getName().replace('.', '/') + ".class";
        URL ownersFile = owner.getResource(classFile);
        if (ownersFile != null) {
            names.addAll(listNear(ownersFile, classFile));
        }
        ClassLoader loader = Objects.requireNonNullElse(owner.getClassLoader(), ClassLoader.getSystemClassLoader());
        for (URL folder : Collections.list(loader.getResources(path.substring(1)))) {
            names.addAll(listNear(folder, path));
        }
        return names;
    }

    /** Lists this folder in the jar or tree where {@code url} is the resource {@code known}. */
    private List<String> listNear(URL url, String known) throws IOException {
        String folder = path.equals("/") ? "" : path.substring(1) + "/";
        if (url.getProtocol().equals("file") || url.getProtocol().equals("jrt")) {
            Path root = pathOf(url);
            for (long up = known.equals("/")
                            ? 0
                            : known.chars().filter(c -> c == '/').count();
                    up > 0;
                    up--) {
                root = Objects.requireNonNullElse(root.getParent(), root);
            }
            return new Directory(root.resolve(folder)).list();
        }
        if (!(url.openConnection() instanceof JarURLConnection connection)) {
            return List.of();
        }
        // The class path may start inside the jar, as in BOOT-INF/classes.
        String entry = ("/" + Objects.toString(connection.getEntryName(), "")).replaceFirst("/+$", "");
        String root = entry.endsWith(known) ? entry.substring(0, entry.length() - known.length()) : entry;
        String start = (root + "/" + folder).substring(1);
        connection.setUseCaches(false); // so that the jar is ours to close
        try (JarFile jar = connection.getJarFile()) {
            return jar.stream()
                    .map(JarEntry::getName)
                    .filter(name -> name.startsWith(start) && !name.endsWith("/"))
                    .map(name -> name.substring(start.length()))
                    .toList();
        }
    }

    private static Path pathOf(URL url) throws IOException {
        try {
            return Path.of(url.toURI());
        } catch (URISyntaxException | IllegalArgumentException failure) {
            throw new IOException(failure);
        }
    }

    /** Jars do not resolve dots themselves. */
    private static String resolve(String folder, String name) {
        Deque<String> parts = new ArrayDeque<>();
        for (String part : (name.startsWith("/") ? name : folder + "/" + name).split("/", -1)) {
            if (part.equals("..")) {
                parts.pollLast();
            } else if (!part.isEmpty() && !part.equals(".")) {
                parts.addLast(part);
            }
        }
        return "/" + String.join("/", parts);
    }
}
