package dev.ochre;

import dev.ochre.ElementType.Field;
import dev.ochre.internal.layout.Primitive;
import dev.ochre.internal.layout.Storage;
import java.lang.annotation.Annotation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Lays a record out by the rules of OpenCL C: each member at a multiple of its alignment, and padding at the end. */
final class RecordTypes {
    private static final int MAX_BYTES = 1 << 30;
    /** The JVM allows a method handle 254, of which two go to the buffer and the position. */
    private static final int MAX_ARGUMENT_SLOTS = 250;

    private static final ClassValue<ElementType<?>> TYPES = new ClassValue<>() {
        @Override
        protected ElementType<?> computeValue(Class<?> record) {
            requireFinite(record, new ArrayList<>(), new HashSet<>());
            StoredAs vector = record.getAnnotation(StoredAs.class);
            return vector != null ? vector(record, builtIn(vector, record.getSimpleName())) : struct(record);
        }
    };

    /** A component's type in OpenCL C, without an array's dimensions, and how all of its Java value is stored. */
    private record Member(ElementType<?> type, Storage storage) {}

    private RecordTypes() {}

    static ElementType<?> of(Class<?> record) {
        if (!record.isRecord()) {
            throw refusal(record.getTypeName(), "it is not a record; in Kotlin, mark a data class @JvmRecord");
        }
        return TYPES.get(record);
    }

    private static void requireFinite(Class<?> record, List<Class<?>> enclosing, Set<Class<?>> seen) {
        seen.add(record);
        enclosing.add(record);
        for (RecordComponent component : record.getRecordComponents()) {
            Class<?> type = component.getType();
            while (type.isArray()) {
                type = type.getComponentType();
            }
            if (enclosing.contains(type)) {
                throw refusal(nameOf(component), "a struct cannot contain itself");
            }
            if (type.isRecord() && !seen.contains(type)) {
                requireFinite(type, enclosing, seen);
            }
        }
        enclosing.remove(record);
    }

    private static ElementType<?> struct(Class<?> record) {
        RecordComponent[] components = record.getRecordComponents();
        if (components.length == 0) {
            throw refusal(record.getSimpleName(), "a struct needs at least one member");
        }
        MethodHandle constructor = constructor(record);
        List<String> names = Structs.identifiers(
                Arrays.stream(components).map(RecordComponent::getName).toList());
        List<Field> fields = new ArrayList<>();
        List<Storage.Part> parts = new ArrayList<>();
        int end = 0;
        for (RecordComponent component : components) {
            List<Integer> lengths = lengthsOf(component);
            Member member = member(component, component.getType(), lengths, nameOf(component));
            int offset = roundedUp(end, member.type.alignment());
            int bytes = member.storage.bytes();
            end = limited((long) offset + bytes, component);
            fields.add(new Field(component.getName(), names.get(fields.size()), offset, bytes, member.type, lengths));
            parts.add(new Storage.Part(offset, member.storage, accessor(component)));
        }
        int bytes = roundedUp(end, Structs.alignmentOf(fields));
        return new ElementType<>(record, Storage.ofParts(bytes, parts, constructor), fields, null);
    }

    private static ElementType<?> vector(Class<?> record, ElementType<?> vector) {
        RecordComponent[] components = record.getRecordComponents();
        if (vector.width() == 1 || components.length != vector.width()) {
            throw refusal(
                    record.getSimpleName(),
                    "a record of " + components.length + " components is not stored as " + vector.openClName());
        }
        List<Storage.Part> parts = new ArrayList<>();
        for (RecordComponent component : components) {
            Storage scalar = Storage.of(primitive(component, component.getType(), vector));
            parts.add(new Storage.Part(parts.size() * scalar.bytes(), scalar, accessor(component)));
        }
        return new ElementType<>(
                record, Storage.ofParts(vector.bytes(), parts, constructor(record)), List.of(), vector);
    }

    /** The member for a value of {@code javaType}, which has the given dimensions in OpenCL C. */
    private static Member member(RecordComponent component, Class<?> javaType, List<Integer> lengths, String name) {
        StoredAs storedAs = annotation(component, StoredAs.class);
        ElementType<?> stated = storedAs == null ? null : builtIn(storedAs, nameOf(component));
        Class<?> inner = javaType.getComponentType();
        if (inner == null && !lengths.isEmpty()) {
            throw refusal(nameOf(component), "@FixedLength gives more dimensions than its type has");
        }
        if (inner == null) {
            return single(component, javaType, stated, name);
        }
        boolean isVector = stated != null && stated.width() > 1 && inner.isPrimitive();
        if (lengths.isEmpty() && !isVector) {
            throw refusal(
                    nameOf(component),
                    "each dimension of an array needs its @FixedLength, unless @StoredAs makes it a vector");
        }
        int count = lengths.isEmpty() ? 1 : lengths.get(0);
        if (inner.isPrimitive() && lengths.size() <= 1) {
            ElementType<?> type = stated != null ? stated : typeOf(inner);
            limited(type.bytes(count), component);
            Storage storage = Storage.ofArray(primitive(component, inner, type), type.width(), count);
            return new Member(type, storage.checked(name, count * type.width()));
        }
        Member element = member(component, inner, lengths.subList(1, lengths.size()), name + "[]");
        limited((long) count * element.storage.bytes(), component);
        return new Member(element.type, element.storage.times(count).checked(name, count));
    }

    private static Member single(
            RecordComponent component, Class<?> javaType, @Nullable ElementType<?> stated, String name) {
        if (javaType.isRecord()) {
            ElementType<?> type = stated != null ? vector(javaType, stated) : of(javaType);
            return new Member(type, Objects.requireNonNull(type.storage).checked(name, 0));
        }
        if (!javaType.isPrimitive()) {
            throw refusal(
                    nameOf(component),
                    javaType.getTypeName() + " is not a primitive type, a record or an array of those");
        }
        ElementType<?> type = stated != null ? stated : typeOf(javaType);
        if (type.width() > 1) {
            throw refusal(
                    nameOf(component), "a " + type.openClName() + " is an array or a record, not one " + javaType);
        }
        return new Member(type, Storage.of(primitive(component, javaType, type)));
    }

    /** How a Java primitive is stored as {@code type} or its components. No conversion but to half may lose anything. */
    private static Primitive primitive(RecordComponent component, Class<?> javaType, ElementType<?> type) {
        ElementType<?> scalar = type.scalar();
        if (javaType == scalar.javaType()) {
            return Objects.requireNonNull(scalar.primitive);
        }
        if (javaType.isPrimitive()) {
            ElementType<?> own = typeOf(javaType);
            boolean takesBits = scalar.isIntegral() || (scalar == ElementType.HALF && own == ElementType.SHORT);
            if (takesBits && own.isIntegral() && own.bytes() == scalar.bytes()) {
                return Objects.requireNonNull(own.primitive);
            }
        }
        throw refusal(
                nameOf(component),
                type.openClName() + " is held in " + scalar.javaType() + "s, not " + javaType.getSimpleName() + "s");
    }

    private static ElementType<?> typeOf(Class<?> primitive) {
        return ElementType.PRIMITIVES.stream()
                .filter(type -> type.javaType() == primitive)
                .findFirst()
                .orElseThrow();
    }

    private static ElementType<?> builtIn(StoredAs storedAs, String owner) {
        ElementType<?> type = ElementType.named(storedAs.value());
        if (type == null) {
            throw refusal(owner, "\"" + storedAs.value() + "\" is not a scalar or vector type that a buffer can hold");
        }
        return type;
    }

    private static List<Integer> lengthsOf(RecordComponent component) {
        FixedLength fixed = annotation(component, FixedLength.class);
        List<Integer> lengths =
                fixed == null ? List.of() : Arrays.stream(fixed.value()).boxed().toList();
        if (lengths.stream().anyMatch(length -> length < 1)) {
            throw refusal(nameOf(component), "an array needs at least one element, but @FixedLength is " + lengths);
        }
        return lengths;
    }

    /** Read from the field, since that is where both Java and Kotlin put it. */
    private static <T extends Annotation> @Nullable T annotation(RecordComponent component, Class<T> kind) {
        try {
            return component
                    .getDeclaringRecord()
                    .getDeclaredField(component.getName())
                    .getAnnotation(kind);
        } catch (NoSuchFieldException e) {
            throw refusal(nameOf(component), "the record has no such field");
        }
    }

    private static MethodHandle accessor(RecordComponent component) {
        try {
            return MethodHandles.lookup().unreflect(opened(component.getAccessor(), component.getDeclaringRecord()));
        } catch (IllegalAccessException e) {
            throw refusal(nameOf(component), e.toString());
        }
    }

    private static MethodHandle constructor(Class<?> record) {
        Class<?>[] types = Arrays.stream(record.getRecordComponents())
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new);
        int slots = Arrays.stream(types)
                .mapToInt(type -> type == long.class || type == double.class ? 2 : 1)
                .sum();
        if (slots > MAX_ARGUMENT_SLOTS) {
            throw refusal(
                    record.getSimpleName(),
                    "it has over " + MAX_ARGUMENT_SLOTS + " components, a long or double counting twice; nest some");
        }
        try {
            return MethodHandles.lookup().unreflectConstructor(opened(record.getDeclaredConstructor(types), record));
        } catch (ReflectiveOperationException e) {
            throw refusal(record.getSimpleName(), e.toString());
        }
    }

    private static <T extends AccessibleObject> T opened(T member, Class<?> record) {
        if (!member.trySetAccessible()) {
            Module own = RecordTypes.class.getModule();
            String clause = "opens " + record.getPackageName() + (own.isNamed() ? " to " + own.getName() : "") + ";";
            throw refusal(
                    record.getName(),
                    "the " + record.getModule() + " does not open its package; add \"" + clause
                            + "\" to its module-info.java, or make the record public and export the package");
        }
        return member;
    }

    private static int roundedUp(int offset, int alignment) {
        return (offset + alignment - 1) / alignment * alignment;
    }

    private static int limited(long bytes, RecordComponent component) {
        if (bytes > MAX_BYTES) {
            throw refusal(nameOf(component), "with it, the struct would have over 1 GiB");
        }
        return (int) bytes;
    }

    private static String nameOf(RecordComponent component) {
        return component.getDeclaringRecord().getSimpleName() + "." + component.getName();
    }

    private static IllegalArgumentException refusal(String name, String reason) {
        return new IllegalArgumentException(name + " cannot be laid out: " + reason);
    }
}
