package dev.ochre;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ochre.ElementType.Field;
import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.MemberFact;
import dev.ochre.internal.cache.CacheEntry.TypeFacts;
import dev.ochre.internal.handle.Calls;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import dev.ochre.internal.source.CompilerInput;
import dev.ochre.internal.source.TranslationUnit;
import dev.ochre.internal.source.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares records with the structs of one program. The compiler is asked once for each pair, when it is first used. */
final class StructCheck {
    /** Keeps the compiler's answers. */
    interface Memory {
        Memory NONE = (question, ask) -> ask.get();

        Map<String, TypeFacts> recall(List<String> question, Supplier<Map<String, TypeFacts>> ask);
    }

    private record Pair(String struct, ElementType<?> record) {}

    /** A member at any depth, such as {@code corners[0].x}; {@code type} is null for an array. */
    private record Member(
            String path,
            String javaPath,
            int offset,
            int bytes,
            @Nullable ElementType<?> type) {}

    private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*");
    private static final Pattern HUMP = Pattern.compile("(?<=[a-z0-9])(?=[A-Z])");

    private final Context context;
    private final @Nullable TranslationUnit unit;
    private final List<ElementType<?>> declared;
    private final Memory memory;
    private final Map<Pair, Optional<String>> differences = new ConcurrentHashMap<>();

    StructCheck(Context context, @Nullable TranslationUnit unit, List<ElementType<?>> declared, Memory memory) {
        this.context = context;
        this.unit = unit;
        this.declared = declared;
        this.memory = memory;
    }

    /** For a program whose source is not at hand. */
    static StructCheck ofSizes(Context context) {
        return new StructCheck(context, null, List.of(), Memory.NONE);
    }

    /** How a record differs from the parameter's struct, in words; null if no difference is known. */
    @Nullable
    String difference(Parameter parameter, ElementType<?> record) {
        if (parameter.bytes == 0) {
            return null;
        }
        Pair pair = new Pair(parameter.askedType, record);
        Optional<String> known = differences.get(pair);
        if (known == null) {
            // Not in computeIfAbsent, whose lock would be held while the compiler runs.
            known = differentMember(pair)
                    .or(() -> parameter.bytes == record.bytes()
                            ? Optional.empty()
                            : Optional.of(record + " has " + record.bytes() + " bytes, but the kernel's struct has "
                                    + parameter.bytes));
            differences.put(pair, known);
        }
        return known.orElse(null);
    }

    private Optional<String> differentMember(Pair pair) {
        TranslationUnit source = unit;
        boolean isOurs = pair.struct.replaceFirst("^struct ", "").equals(pair.record.openClName())
                && declared.stream().anyMatch(type -> contains(type, pair.record));
        if (source == null || isOurs) {
            return Optional.empty();
        }
        List<Member> members = new ArrayList<>();
        addMembers(new Member("", pair.record.toString(), 0, 0, pair.record), members);
        List<String> paths = members.stream().map(Member::path).toList();
        Map<String, TypeFacts> found = memory.recall(
                Stream.concat(Stream.of(pair.struct), paths.stream()).toList(), () -> ask(source, pair.struct, paths));
        return members.stream()
                .flatMap(member -> Stream.ofNullable(found.get(member.path)).flatMap(it -> compare(member, it)))
                .findFirst();
    }

    private static boolean contains(ElementType<?> outer, ElementType<?> inner) {
        return outer == inner || outer.fields().stream().anyMatch(field -> contains(field.type(), inner));
    }

    /** A struct's members come before it, so that the innermost difference is the one that is named. */
    private static void addMembers(Member struct, List<Member> members) {
        for (Field field : struct.type == null ? List.<Field>of() : struct.type.fields()) {
            String path = (struct.path.isEmpty() ? "" : struct.path + ".") + field.openClName();
            String javaPath = struct.javaPath + "." + field.name();
            String indexes = "[0]".repeat(field.lengths().size());
            int offset = struct.offset + field.offset();
            Member first = new Member(
                    path + indexes, javaPath + indexes, offset, field.type().bytes(), field.type());
            addMembers(first, members);
            members.add(first);
            if (!indexes.isEmpty()) {
                members.add(new Member(path, javaPath, offset, field.bytes(), null));
            }
        }
    }

    private static Stream<String> compare(Member member, TypeFacts kernels) {
        ElementType<?> builtIn = ElementType.named(kernels.standsFor());
        String difference;
        if (kernels.offset() != member.offset) {
            difference = "is at byte " + member.offset + ", but in the kernel's struct at byte " + kernels.offset();
        } else if (builtIn != null
                && member.type != null
                && !member.type.isStruct()
                && !(ArgumentRule.hasScalarsOf(builtIn, member.type) && builtIn.bytes() == member.bytes)) {
            difference =
                    "has the type " + member.type.openClName() + ", but in the kernel's struct " + builtIn.openClName();
        } else if (kernels.bytes() != member.bytes) {
            difference = "has " + member.bytes + " bytes, but in the kernel's struct " + kernels.bytes();
        } else {
            return Stream.empty();
        }
        return Stream.of(member.javaPath + " " + difference);
    }

    /** The path with {@code inverse_mass} for {@code inverseMass}, if the source has only the former. */
    private static String spelled(String path, Words words) {
        return NAME.matcher(path).replaceAll(name -> {
            String snakeCase = HUMP.matcher(name.group()).replaceAll("_").toLowerCase(Locale.ROOT);
            boolean isRespelled = snakeCase.length() > name.group().length()
                    && words.isWritten(snakeCase)
                    && !words.isWritten(name.group());
            return isRespelled ? snakeCase : name.group();
        });
    }

    /** Has no answer for a member that the struct lacks, and none at all once the files are not the program's any more. */
    private Map<String, TypeFacts> ask(TranslationUnit source, String struct, List<String> allPaths) {
        // Some compilers print a count of their errors, so a member that cannot be there is not asked for.
        Words words = source.words();
        List<String> paths = allPaths.stream()
                .filter(path -> NAME.matcher(spelled(path, words)).results().allMatch(it -> words.mayOccur(it.group())))
                .toList();
        int[] facts = new int[paths.size() * MemberFact.COUNT];
        String[] meanings;
        try (CompilerInput input = source.open()) {
            byte[] options = input.options().getBytes(UTF_8);
            byte[][] members = Binaries.utf8(paths.stream().map(path -> spelled(path, words)));
            meanings = context.with(open -> {
                Object answer = Native.describeMembers(
                        Tokens.of(open), input.code(), options, struct.getBytes(UTF_8), members, facts);
                if (answer == null) {
                    Failures.note();
                    throw Calls.lastFailure();
                }
                return (String[]) answer;
            });
        }
        Map<String, TypeFacts> found = new HashMap<>();
        for (int i = 0; i < meanings.length; i++) {
            int bytes = facts[i * MemberFact.COUNT + MemberFact.BYTES];
            if (bytes > 0) {
                found.put(
                        paths.get(i),
                        new TypeFacts(facts[i * MemberFact.COUNT + MemberFact.OFFSET], bytes, meanings[i]));
            }
        }
        return source.isUnchanged() ? found : Map.of();
    }
}
