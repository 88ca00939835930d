package dev.ochre.internal.source;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A place to look for includes. */
public interface Folder {
    /** Absolute, on disk or in its {@link #container}. */
    String path();

    /** The module or file system that it is in, which a compiler cannot read; null for a folder on disk. */
    @Nullable
    Object container();

    /** The file that a relative name leads to, or null. It throws if there is something that cannot be read. */
    @Nullable
    SourceFile find(String name);

    /** The relative names of the files at any depth, as far as they can be listed. */
    List<String> list() throws IOException;
}
