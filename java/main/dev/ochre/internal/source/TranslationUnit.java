package dev.ochre.internal.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.ClosedFileSystemException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A source as it was read for one build. */
public final class TranslationUnit {
    private static final int SPIRV_MAGIC = 0x07230203;
    private static final String BYTE_ORDER_MARK = "\u00EF\u00BB\u00BF";
    /** Such as {@code -I}, {@code -include}, {@code -isystem} or a file of options. */
    private static final Pattern OPTION_WITH_PATH =
            Pattern.compile("(^|[\\s\"])(--?[Ii]|@|-s\\s|-Xclang|-Wp,|-fmodule)");
    /** Drivers take further options, which may be paths, from variables with such names. */
    private static final boolean HAS_OPTIONS_IN_ENVIRONMENT = System.getenv().entrySet().stream()
            .anyMatch(variable -> !variable.getValue().isBlank()
                    && variable.getKey().matches("\\w*CL\\w*_BUILD_(FLAGS|OPTIONS)(_APPEND)?"));

    final SourceFile main;
    /** Declarations and defines, in whole lines. */
    final String preamble;
    /** The main file's own folder is the last. */
    final List<Folder> folders;

    private final String options;
    /** Null if the code does not so much as hint at another file or at the time. */
    private final @Nullable Headers headers;

    public TranslationUnit(SourceFile main, String preamble, List<Folder> includeFolders, String options) {
        this.main = main;
        this.preamble = preamble;
        this.options = options;
        this.folders = new ArrayList<>(includeFolders);
        if (isSpirv()) {
            if (!preamble.isEmpty() || !includeFolders.isEmpty()) {
                throw new IllegalArgumentException(main.name() + " is SPIR-V, which takes no defines or includes");
            }
            this.headers = null;
            return;
        }
        if (new String(main.bytes(), ISO_8859_1).indexOf(0) >= 0) {
            throw new IllegalArgumentException(
                    main.name() + " has NUL bytes, so it is binary or UTF-16; save it as UTF-8");
        }
        for (Folder folder : includeFolders) {
            if (folder instanceof Resources resources) {
                resources.requireOpen();
            }
        }
        if (main.folder() != null) {
            folders.add(main.folder());
        }
        boolean isClosed = new Mentions(main.bytes()).isEmpty()
                && new Mentions(settings().getBytes(UTF_8)).isEmpty()
                && !hasOptionWithPath();
        this.headers = isClosed ? null : new Headers(main, settings(), folders);
    }

    public static boolean isSpirv(byte[] bytes) {
        int first = bytes.length < Integer.BYTES ? 0 : ByteBuffer.wrap(bytes).getInt();
        return first == SPIRV_MAGIC || Integer.reverseBytes(first) == SPIRV_MAGIC;
    }

    public boolean isSpirv() {
        return isSpirv(main.bytes());
    }

    /** As the user gave them. */
    public String options() {
        return options;
    }

    /** Bytes that differ whenever the compiler's input does, apart from the options; null if there are no such. */
    public byte @Nullable [] fingerprint() {
        if (HAS_OPTIONS_IN_ENVIRONMENT) {
            return null;
        }
        if (headers == null) {
            return text();
        }
        if (!headers.areAllKnown() || hasOptionWithPath()) {
            return null;
        }
        List<String> paths = folders.stream().map(Folder::path).toList();
        return (preamble + '\0' + String.join("\0", paths) + '\0' + headers.digest()).getBytes(UTF_8);
    }

    /** Whether the files that the compiler reads for itself are still as they were, as far as they are known. */
    public boolean isUnchanged() {
        if (headers == null) {
            return true;
        }
        try {
            SourceFile now =
                    main.folder() != null && main.canBeReread() ? main.folder().find(main.simpleName()) : main;
            return now != null && new Headers(now, settings(), folders).digest().equals(headers.digest());
        } catch (UncheckedIOException | IllegalArgumentException | ClosedFileSystemException unreadable) {
            return false;
        }
    }

    /** As they were when the source was read. */
    public Words words() {
        List<String> texts =
                new ArrayList<>(headers != null ? headers.texts() : List.of(preamble, new Mentions(main.bytes()).text));
        texts.add(options.replace("-D", " "));
        boolean hasUnknownText =
                HAS_OPTIONS_IN_ENVIRONMENT || hasOptionWithPath() || (headers != null && !headers.areAllKnown());
        return new Words(texts, !hasUnknownText);
    }

    /** Makes what the compiler is given, which must be closed. */
    public CompilerInput open() {
        return new CompilerInput(
                this, headers != null && (headers.looksForFiles() || hasOptionWithPath()) ? headers : null);
    }

    /** The preamble and the main file as one text, or SPIR-V as it is. */
    byte[] text() {
        if (isSpirv()) {
            return main.bytes();
        }
        String code = new String(main.bytes(), ISO_8859_1);
        // A compiler takes the mark only at the very start, where this code will not be.
        code = code.startsWith(BYTE_ORDER_MARK) ? code.substring(BYTE_ORDER_MARK.length()) : code;
        byte[] start = (preamble + "#line 1 " + quoted(main.name()) + "\n").getBytes(UTF_8);
        return (new String(start, ISO_8859_1) + code + "\n").getBytes(ISO_8859_1);
    }

    private boolean hasOptionWithPath() {
        return OPTION_WITH_PATH.matcher(options).find();
    }

    /** With what {@code -include} names, in the form of a directive. */
    private String settings() {
        return preamble + options.replaceAll("-(?:include|imacros)\\s+\"?([^\\s\"]+)\"?", "#include \"$1\"");
    }

    /** A C string literal; question marks are escaped because two of them can start a trigraph. */
    private static String quoted(String text) {
        return '"' + text.replaceAll("[\\\\\"?]", "\\\\$0").replaceAll("\\p{Cntrl}", " ") + '"';
    }
}
