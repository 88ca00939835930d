package dev.ochre;

import dev.ochre.internal.layout.Codec;
import dev.ochre.internal.layout.Primitive;
import dev.ochre.internal.layout.Storage;
import dev.ochre.internal.layout.Vectors;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jocl.Pointer;
import org.jspecify.annotations.Nullable;

/**
 * The type of an element of device memory, and of the Java arrays that hold such elements: a scalar, a {@linkplain
 * #vector vector} or a {@linkplain #of record}. There is one instance of each type. Java's integer types also stand for
 * their unsigned twins.
 *
 * @param <A> the type of its arrays, such as {@code float[]}
 */
public final class ElementType<A> {
    /** {@code boolean}, stored as a {@code uchar} of 0 or 1; any other value reads as true. */
    public static final ElementType<boolean[]> BOOLEAN = new ElementType<>("uchar", "boolean", Primitive.BOOLEAN);

    /** {@code byte}: OpenCL's {@code char} and {@code uchar}. */
    public static final ElementType<byte[]> BYTE = new ElementType<>("char", "byte", Primitive.BYTE);

    /** {@code short}: OpenCL's {@code short} and {@code ushort}, and the bits of a {@code half}. */
    public static final ElementType<short[]> SHORT = new ElementType<>("short", "short", Primitive.SHORT);

    /** {@code char}: OpenCL's {@code ushort}. */
    public static final ElementType<char[]> CHAR = new ElementType<>("ushort", "char", Primitive.CHAR);

    /** {@code int}: OpenCL's {@code int} and {@code uint}. */
    public static final ElementType<int[]> INT = new ElementType<>("int", "int", Primitive.INT);

    /** {@code long}: OpenCL's {@code long} and {@code ulong}. */
    public static final ElementType<long[]> LONG = new ElementType<>("long", "long", Primitive.LONG);

    /** {@code float}. */
    public static final ElementType<float[]> FLOAT = new ElementType<>("float", "float", Primitive.FLOAT);

    /** {@code double}. */
    public static final ElementType<double[]> DOUBLE = new ElementType<>("double", "double", Primitive.DOUBLE);

    /** {@code half}, which is a {@code float} in Java, {@linkplain Half#fromFloat rounded} on its way to the device. */
    public static final ElementType<float[]> HALF = new ElementType<>("half", "half", Primitive.HALF);

    /** {@code uchar}, as the bits of a {@code byte}. */
    public static final ElementType<byte[]> UCHAR = new ElementType<>("uchar", "uchar", Primitive.BYTE);

    /** {@code ushort}, as the bits of a {@code short}. */
    public static final ElementType<short[]> USHORT = new ElementType<>("ushort", "ushort", Primitive.SHORT);

    /** {@code uint}, as the bits of an {@code int}. */
    public static final ElementType<int[]> UINT = new ElementType<>("uint", "uint", Primitive.INT);

    /** {@code ulong}, as the bits of a {@code long}. */
    public static final ElementType<long[]> ULONG = new ElementType<>("ulong", "ulong", Primitive.LONG);

    /** {@code float2}, as 2 floats of an array. */
    public static final ElementType<float[]> FLOAT2 = FLOAT.vector(2);

    /** {@code float3}, as 3 floats of an array. It takes 16 bytes on the device. */
    public static final ElementType<float[]> FLOAT3 = FLOAT.vector(3);

    /** {@code float4}, as 4 floats of an array. */
    public static final ElementType<float[]> FLOAT4 = FLOAT.vector(4);

    /** The types that Java's primitives have unless something else is said. */
    static final List<ElementType<?>> PRIMITIVES = List.of(FLOAT, INT, DOUBLE, LONG, BYTE, SHORT, CHAR, BOOLEAN);

    /** One for each name in OpenCL C. */
    private static final List<ElementType<?>> SCALARS =
            List.of(FLOAT, INT, DOUBLE, LONG, BYTE, SHORT, HALF, UCHAR, USHORT, UINT, ULONG);

    /**
     * A member of a struct.
     *
     * @param name the name of the record's component
     * @param openClName its name in the {@linkplain #declaration() declaration}, which differs if OpenCL C forbids the other
     * @param offset where it starts in the struct, in bytes
     * @param bytes its size, which for an array is that of all its elements
     * @param type its type, or that of an array's elements
     * @param lengths an array's dimensions, the outermost first; empty for anything else
     */
    public record Field(
            String name, String openClName, int offset, int bytes, ElementType<?> type, List<Integer> lengths) {}

    private final String openClName;
    private final String displayName;
    private final Class<?> javaType;
    private final int bytes;
    private final int alignment;
    private final ElementType<?> scalar;
    private final int width;
    private final List<Field> fields;
    private final Codec codec;
    /** Null for a record. */
    final @Nullable Primitive primitive;
    /** Null for anything but a record. */
    final @Nullable Storage storage;

    private final Map<Integer, ElementType<A>> vectors = new ConcurrentHashMap<>();

    private ElementType(String openClName, String displayName, Primitive primitive) {
        this.openClName = openClName;
        this.displayName = displayName;
        this.javaType = primitive.javaType;
        this.bytes = primitive.bytes;
        this.alignment = bytes;
        this.scalar = this;
        this.width = 1;
        this.fields = List.of();
        this.codec = primitive;
        this.primitive = primitive;
        this.storage = null;
    }

    private ElementType(ElementType<A> scalar, Primitive primitive, int width) {
        this.openClName = scalar.openClName + width;
        this.displayName = scalar == BOOLEAN ? "boolean" + width : openClName;
        this.javaType = primitive.javaType;
        this.bytes = primitive.bytes * (width == 3 ? 4 : width);
        this.alignment = bytes;
        this.scalar = scalar;
        this.width = width;
        this.fields = List.of();
        this.codec = new Vectors(primitive, width);
        this.primitive = primitive;
        this.storage = null;
    }

    /** A record that is a struct, or else, having no fields, the given vector. */
    ElementType(Class<?> record, Storage storage, List<Field> fields, @Nullable ElementType<?> vector) {
        this.openClName = vector != null ? vector.openClName : Structs.identifier(record.getSimpleName());
        this.displayName = record.getSimpleName();
        this.javaType = record;
        this.bytes = storage.bytes();
        this.alignment = vector != null ? vector.alignment : Structs.alignmentOf(fields);
        this.scalar = vector != null ? vector.scalar : this;
        this.width = vector != null ? vector.width : 1;
        this.fields = List.copyOf(fields);
        this.codec = storage.codec();
        this.primitive = null;
        this.storage = storage;
    }

    /**
     * {@return the type of a record, laid out as OpenCL C lays out the struct with the same members} Its components may be
     * primitives, other such records, and what {@link StoredAs} and {@link FixedLength} describe. In a named module, its
     * package must be open to the module {@code jocl}, or be exported with the record public.
     *
     * @param <R> the record
     * @param type its class
     * @throws IllegalArgumentException if it cannot be laid out; the message names the component
     */
    @SuppressWarnings("unchecked") // A record's type has arrays of that record.
    public static <R extends Record> ElementType<R[]> of(Class<R> type) {
        return (ElementType<R[]>) RecordTypes.of(type);
    }

    /** The scalar or vector type that OpenCL C calls so, if there is one. */
    static @Nullable ElementType<?> named(String openClName) {
        for (ElementType<?> scalar : SCALARS) {
            if (openClName.matches(scalar.openClName + "(2|3|4|8|16)?")) {
                String width = openClName.substring(scalar.openClName.length());
                return width.isEmpty() ? scalar : scalar.vector(Integer.parseInt(width));
            }
        }
        return null;
    }

    /** The type of the elements of {@code value}, if it is a primitive array. */
    @SuppressWarnings("unchecked") // The array's class has just been compared.
    static <A> @Nullable ElementType<A> ofArray(A value) {
        Class<?> component = value.getClass().getComponentType();
        for (int i = 0; i < PRIMITIVES.size(); i++) {
            if (PRIMITIVES.get(i).javaType == component) {
                return (ElementType<A>) PRIMITIVES.get(i);
            }
        }
        return null;
    }

    /** The bytes of one record, in native order, with zeros for padding. */
    static ByteBuffer encode(Record value) {
        ElementType<?> type = RecordTypes.of(value.getClass());
        Object[] one = (Object[]) Array.newInstance(value.getClass(), 1);
        one[0] = value;
        ByteBuffer bytes = ByteBuffer.allocate(type.bytes).order(ByteOrder.nativeOrder());
        type.codec.put(bytes, 0, one, 0, 1);
        return bytes;
    }

    /**
     * {@return the vector of this scalar type, such as <code>int4</code>} Its arrays hold the components of one vector after
     * another, with no padding, so they are {@code width} times as long as a buffer.
     *
     * @param width 2, 3, 4, 8 or 16
     */
    public ElementType<A> vector(int width) {
        Primitive component = primitive;
        if (component == null || this.width != 1) {
            throw new IllegalArgumentException("there are no vectors of " + this + ", which is not a scalar");
        }
        if (width != 2 && width != 3 && width != 4 && width != 8 && width != 16) {
            throw new IllegalArgumentException("a vector has 2, 3, 4, 8 or 16 components, not " + width);
        }
        return vectors.computeIfAbsent(width, absent -> new ElementType<>(this, component, width));
    }

    /** {@return its name in OpenCL C, such as <code>uint</code>, <code>float3</code> or <code>Particle</code>} */
    public String openClName() {
        return openClName;
    }

    /** {@return the class of its arrays' elements: a primitive type, also for a vector, or a record} */
    public Class<?> javaType() {
        return javaType;
    }

    /** {@return the size of one element on the device, with its padding} */
    public int bytes() {
        return bytes;
    }

    /** {@return the number of bytes of which an element's address on the device is a multiple} */
    public int alignment() {
        return alignment;
    }

    /** {@return the type of a vector's components; for a scalar or a struct, this type} */
    public ElementType<?> scalar() {
        return scalar;
    }

    /** {@return the number of a vector's components; for a scalar or a struct, 1} */
    public int width() {
        return width;
    }

    /** {@return whether this is a struct} A record is one, unless it is {@linkplain StoredAs stored as} a vector. */
    public boolean isStruct() {
        return !fields.isEmpty();
    }

    /** {@return the members of a struct in their order; none for a scalar or a vector} */
    public List<Field> fields() {
        return fields;
    }

    /** {@return OpenCL C that declares this struct, after those that it nests; for a scalar or a vector, no text} */
    public String declaration() {
        return declarations(List.of(this));
    }

    /**
     * {@return OpenCL C that declares each struct among some types once, after those that it nests} A name that OpenCL C
     * reserves gets a {@code _} at its end, and a letter such as {@code é} becomes {@code _u00e9}.
     *
     * @param types any types
     * @throws IllegalArgumentException if two of the structs have the same name
     */
    public static String declarations(List<? extends ElementType<?>> types) {
        return Structs.declare(types);
    }

    long bytes(long length) {
        if (length < 0 || length > Long.MAX_VALUE / bytes) {
            throw new IllegalArgumentException("a length of " + length + " elements is impossible");
        }
        return length * bytes;
    }

    long elementsIn(long size) {
        if (size % bytes != 0) {
            throw new IllegalArgumentException(size + " bytes are not a whole number of " + this + "s");
        }
        return size / bytes;
    }

    /** How many places of an array an element takes. */
    int places() {
        return primitive != null ? width : 1;
    }

    /** An array for {@code length} elements. */
    @SuppressWarnings("unchecked") // A is an array of javaType.
    A newArray(long length) {
        if (length > (Integer.MAX_VALUE - 8) / places()) {
            throw new IllegalArgumentException(length + " elements do not fit in an array; read slices");
        }
        return (A) Array.newInstance(javaType, (int) length * places());
    }

    /** Whether an array has the same bytes as the device. */
    boolean isVerbatim() {
        return primitive != null && primitive.isVerbatim() && width != 3;
    }

    /** Points at {@code array[from]}; null if the elements must be converted. */
    @Nullable
    Pointer pointer(A array, int from) {
        if (primitive == null || !isVerbatim()) {
            return null;
        }
        Pointer start = switch (primitive) {
            case SHORT -> Pointer.to((short[]) array);
            case CHAR -> Pointer.to((char[]) array);
            case INT -> Pointer.to((int[]) array);
            case LONG -> Pointer.to((long[]) array);
            case FLOAT -> Pointer.to((float[]) array);
            case DOUBLE -> Pointer.to((double[]) array);
            default -> Pointer.to((byte[]) array);
        };
        return start.withByteOffset((long) from * primitive.bytes);
    }

    /** Fills {@code target} up to its limit, from {@code array[from]} on. */
    void put(ByteBuffer target, A array, int from) {
        put(target, array, from, false);
    }

    /** {@code isForGpu} says that the bytes are on their way to one, and so of no use in a cache. */
    void put(ByteBuffer target, A array, int from, boolean isForGpu) {
        if (!isVerbatim() || !LargeCopies.tryCopy(primitive, array, from, target, false, isForGpu)) {
            codec.put(target, 0, array, from, target.limit() / bytes);
        }
    }

    /** The reverse of {@link #put}. */
    void get(ByteBuffer source, A array, int from) {
        get(source, array, from, false);
    }

    void get(ByteBuffer source, A array, int from, boolean isFromGpu) {
        if (!isVerbatim() || !LargeCopies.tryCopy(primitive, array, from, source, true, isFromGpu)) {
            codec.get(source, 0, array, from, source.limit() / bytes);
        }
    }

    /** The number of elements in all of an array. */
    int lengthOf(A array) {
        int length = placesIn(array);
        if (length % places() != 0) {
            throw new IllegalArgumentException(length + " " + javaType + "s are not a whole number of " + this + "s");
        }
        return length / places();
    }

    /** Checks that an array has {@code length} elements from the index {@code start} on. */
    void requireRoom(A array, int start, long length) {
        Objects.checkFromIndexSize(start, length * places(), placesIn(array));
    }

    /** Also guards against erased generics, as in a call from Scala or through a raw type. */
    int placesIn(A array) {
        if (array.getClass().getComponentType() != javaType) {
            throw new IllegalArgumentException("expected " + javaType.getSimpleName() + "[], but was given "
                    + array.getClass().getSimpleName());
        }
        return Array.getLength(array);
    }

    /** Whether this is a scalar integer. */
    boolean isIntegral() {
        return primitive != null && width == 1 && javaType != float.class && javaType != double.class;
    }

    /** Whether the same array has the same bytes as either type, as it does for {@code int} and {@code uint4}. */
    boolean hasArraysLike(ElementType<?> other) {
        return this == other
                || (primitive != null && primitive == other.primitive && (width == 3) == (other.width == 3));
    }

    /** The Java primitive that has the bits of this scalar, or of this vector's components; null for a struct. */
    @Nullable
    Primitive storedComponent() {
        Primitive component = scalar.primitive;
        return component == Primitive.HALF
                ? Primitive.SHORT
                : component == Primitive.BOOLEAN ? Primitive.BYTE : component;
    }

    /** Whether it has a number of more than one byte. */
    boolean hasByteOrder() {
        return isStruct() ? fields.stream().anyMatch(field -> field.type.hasByteOrder()) : scalar.bytes > 1;
    }

    /** {@return the name of the Java type or record; for a type that Java lacks, its name in OpenCL C} */
    @Override
    public String toString() {
        return displayName;
    }
}
