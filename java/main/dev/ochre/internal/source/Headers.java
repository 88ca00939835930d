package dev.ochre.internal.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every file that a build might read: each name that is {@linkplain Mentions mentioned}, in each place where a compiler
 * might look for it. Which of them it does read is its own business.
 */
final class Headers {
    private static final int MAX_LISTED_BYTES = SourceFile.MAX_BYTES / 2;
    /** Where compilers look unasked: the working directory, and some in the system's folders too. */
    private static final List<Folder> IMPLICIT = Stream.of("", "/usr/local/include", "/usr/include")
            .<Folder>map(folder -> new Directory(Path.of(folder)))
            .toList();

    /** Those that are not on disk, which a compiler needs copies of. */
    final List<SourceFile> packed = new ArrayList<>();

    /** What each name with backslashes means where they do not separate folders; empty if it means several files. */
    final Map<String, Optional<SourceFile>> backslashed = new HashMap<>();

    private final List<Folder> searched;
    private final MessageDigest contents = sha256();
    private final Map<Lookup, @Nullable SourceFile> tried = new HashMap<>();
    private final Map<Identity, SourceFile> found = new HashMap<>();
    private final Deque<Text> unread = new ArrayDeque<>();
    private final List<Text> read = new ArrayList<>();
    private final String digest;
    private long bytes;
    private boolean looksForFiles;
    private boolean hasComputedName;
    private boolean hasUnknownInput;

    private record Lookup(Folder folder, String name) {}

    private record Identity(@Nullable Object container, String name) {}

    private record Text(Mentions mentions, @Nullable Folder folder) {}

    /** {@code settings} are the defines and options, and {@code folders} those that the compiler is told to search. */
    Headers(SourceFile main, String settings, List<Folder> folders) {
        searched = new ArrayList<>(folders);
        searched.addAll(IMPLICIT);
        unread.add(new Text(new Mentions(settings.getBytes(UTF_8)), main.folder()));
        add(main);
        followNames();
        if (hasComputedName) {
            guess(folders);
        }
        tried.clear();
        found.clear();
        digest = HexFormat.of().formatHex(contents.digest());
    }

    /** Whether the compiler may look for any file. */
    boolean looksForFiles() {
        return looksForFiles;
    }

    /** Whether the {@link #digest} covers all that the result depends on. */
    boolean areAllKnown() {
        return !hasComputedName && !hasUnknownInput;
    }

    /** Of the names and contents of the main file and all that were found. */
    String digest() {
        return digest;
    }

    /** The settings, the main file and all that were found. */
    List<String> texts() {
        return read.stream().map(text -> text.mentions.text).toList();
    }

    private void followNames() {
        for (Text text = unread.poll(); text != null; text = unread.poll()) {
            read.add(text);
            hasComputedName |= text.mentions.hasComputedName;
            hasUnknownInput |= text.mentions.readsClock();
            looksForFiles |= hasComputedName || !text.mentions.names.isEmpty();
            lookFor(text.mentions.names, text.folder);
        }
    }

    /** A macro may name any file. On disk the compiler finds it, but what is packed must be copied beforehand. */
    private void guess(List<Folder> folders) {
        List<Folder> packedFolders =
                folders.stream().filter(folder -> folder.container() != null).toList();
        if (packedFolders.isEmpty()) {
            return;
        }
        // For loaders that cannot list, and for names that lead out of the folders.
        for (int next = 0; next < read.size(); next++) {
            lookFor(read.get(next).mentions.likelyNames(), read.get(next).folder);
            followNames();
        }
        packedFolders.forEach(this::addListed);
        followNames();
    }

    /** The folder may be the root of an application's jar, so what is too much is left out, and not refused. */
    private void addListed(Folder folder) {
        try {
            List<String> names = new ArrayList<>(folder.list());
            names.removeIf(name -> name.matches(".*\\.(class|jar|so|dll|dylib)"));
            names.sort(
                    comparing((String name) -> !Mentions.looksLikeHeader(name)).thenComparing(naturalOrder()));
            for (int next = 0; next < names.size() && bytes < MAX_LISTED_BYTES; next++) {
                lookIn(folder, names.get(next));
            }
        } catch (IOException | UncheckedIOException | IllegalArgumentException cannotGoOn) {
            // The compiler names a file that it misses.
        }
    }

    private void lookFor(Set<String> names, @Nullable Folder beside) {
        Set<Folder> places = new LinkedHashSet<>(searched);
        if (beside != null) {
            places.add(beside);
        }
        for (String name : names) {
            boolean isAbsolute = new File(name).isAbsolute();
            places.stream()
                    .filter(place -> !isAbsolute || place.container() == null)
                    .forEach(place -> lookIn(place, name));
            if (File.separatorChar == '/' && name.contains("\\")) {
                noteBackslashed(name, beside);
            }
        }
    }

    private void noteBackslashed(String name, @Nullable Folder beside) {
        Stream.concat(Stream.ofNullable(beside), searched.stream())
                .flatMap(place -> Stream.ofNullable(tried.get(new Lookup(place, name.replace('\\', '/')))))
                .findFirst()
                .ifPresent(file -> backslashed.merge(
                        name,
                        Optional.of(file),
                        (first, next) -> first.filter(it -> it.name().equals(file.name()))));
    }

    private void lookIn(Folder folder, String name) {
        boolean isOnDisk = folder.container() == null;
        if (isOnDisk && bytes > SourceFile.MAX_BYTES) {
            hasUnknownInput = true;
            return;
        }
        try {
            Lookup lookup = new Lookup(folder, name);
            if (tried.containsKey(lookup)) {
                return;
            }
            SourceFile file = folder.find(name);
            tried.put(lookup, null);
            if (file != null) {
                // A link may lead elsewhere next time, to a file that is found anyway.
                contents.update((folder.path() + '\0' + name + '\0' + file.name() + '\0').getBytes(UTF_8));
                tried.put(lookup, add(file));
            }
        } catch (UncheckedIOException | IllegalArgumentException unreadable) {
            if (!isOnDisk) {
                throw unreadable;
            }
            hasUnknownInput = true; // the compiler complains, if it needs the file
        }
    }

    /** Gives the first that was found, if the same file has been found before. */
    private SourceFile add(SourceFile file) {
        Object container = file.folder() == null ? null : file.folder().container();
        SourceFile earlier = found.putIfAbsent(new Identity(container, file.name()), file);
        if (earlier != null) {
            return earlier;
        }
        bytes += file.bytes().length;
        if (container != null) {
            if (bytes > SourceFile.MAX_BYTES) {
                bytes -= file.bytes().length;
                throw SourceFile.tooLarge("what may be included from "
                        + Objects.requireNonNull(file.folder()).path());
            }
            packed.add(file);
        }
        contents.update((file.name() + '\0' + file.bytes().length + '\0').getBytes(UTF_8));
        contents.update(file.bytes());
        unread.add(new Text(new Mentions(file.bytes()), file.folder()));
        return file;
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException impossible) {
            throw new AssertionError("every Java runtime has SHA-256", impossible);
        }
    }
}
