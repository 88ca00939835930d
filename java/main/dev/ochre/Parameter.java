package dev.ochre;

import static org.jocl.CL.CL_KERNEL_ARG_ADDRESS_CONSTANT;
import static org.jocl.CL.CL_KERNEL_NUM_ARGS;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.ParameterFact;
import dev.ochre.internal.Protocol.ParameterText;
import dev.ochre.internal.Protocol.Scalar;
import dev.ochre.internal.Protocol.Takes;
import dev.ochre.internal.cache.CacheEntry.Declaration;
import dev.ochre.internal.handle.Calls;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jocl.cl_kernel;
import org.jspecify.annotations.Nullable;

/** One of a {@linkplain Kernel#parameters() kernel's parameters}, as far as the driver and its compiler tell it. */
public final class Parameter {
    /** What a parameter takes. */
    public enum Kind {
        /** A scalar, a vector or a struct. */
        VALUE,
        /** A buffer, for a {@code global} pointer. */
        GLOBAL,
        /** A buffer, for a {@code constant} pointer. */
        CONSTANT,
        /** {@link LocalMemory}. */
        LOCAL,
        /** An image. */
        IMAGE,
        /** A sampler. */
        SAMPLER,
        /** A pipe. */
        PIPE,
        /** A queue on the device. */
        QUEUE,
        /** The driver does not say. */
        UNKNOWN
    }

    /** What a program cache stores. */
    final Declaration declaration;
    /** The typedef or struct that the compiler has explained, or empty. */
    final String askedType;
    /** The built-in type behind that, or empty. */
    final String standsFor;
    /** Of the value, or of what it points to; 0 if that is unknown. */
    final int bytes;
    /** 0 if it is unknown. */
    final int imageType;

    private final String text;
    private final Kind kind;
    private final @Nullable ElementType<?> element;

    private Parameter(int[] facts, String[] texts) {
        this.declaration = new Declaration(
                facts[ParameterFact.ADDRESS_SPACE], texts[ParameterText.TYPE_NAME], texts[ParameterText.NAME]);
        this.askedType = texts[ParameterText.ASKED_TYPE];
        this.standsFor = texts[ParameterText.STANDS_FOR];
        this.bytes = facts[ParameterFact.BYTES];
        this.imageType = facts[ParameterFact.IMAGE_TYPE];
        this.text = texts[ParameterText.DECLARATION];
        this.kind = kindOf(facts);
        ElementType<?> scalar = scalarOf(facts[ParameterFact.SCALAR], facts[ParameterFact.IS_UNSIGNED] != 0);
        int width = facts[ParameterFact.WIDTH];
        this.element = scalar == null || width == 1 ? scalar : scalar.vector(width);
    }

    static List<Parameter> allOf(cl_kernel kernel) {
        int count = dev.ochre.internal.handle.Kind.KERNEL.info(kernel).int32(CL_KERNEL_NUM_ARGS);
        int[] facts = new int[count * ParameterFact.COUNT];
        String[] texts = (String[]) Native.describeKernel(Tokens.of(kernel), facts);
        if (texts == null) {
            Failures.note();
            throw Calls.lastFailure();
        }
        return IntStream.range(0, count)
                .mapToObj(i -> new Parameter(
                        Arrays.copyOfRange(facts, i * ParameterFact.COUNT, (i + 1) * ParameterFact.COUNT),
                        Arrays.copyOfRange(texts, i * ParameterText.COUNT, (i + 1) * ParameterText.COUNT)))
                .toList();
    }

    private static Kind kindOf(int[] facts) {
        return switch (facts[ParameterFact.TAKES]) {
            case Takes.VALUE -> Kind.VALUE;
            case Takes.BUFFER ->
                facts[ParameterFact.ADDRESS_SPACE] == CL_KERNEL_ARG_ADDRESS_CONSTANT ? Kind.CONSTANT : Kind.GLOBAL;
            case Takes.LOCAL -> Kind.LOCAL;
            case Takes.IMAGE -> Kind.IMAGE;
            case Takes.SAMPLER -> Kind.SAMPLER;
            case Takes.PIPE -> Kind.PIPE;
            case Takes.QUEUE -> Kind.QUEUE;
            default -> Kind.UNKNOWN;
        };
    }

    private static @Nullable ElementType<?> scalarOf(int scalar, boolean unsigned) {
        return switch (scalar) {
            case Scalar.CHAR -> unsigned ? ElementType.UCHAR : ElementType.BYTE;
            case Scalar.SHORT -> unsigned ? ElementType.USHORT : ElementType.SHORT;
            case Scalar.INT -> unsigned ? ElementType.UINT : ElementType.INT;
            case Scalar.LONG -> unsigned ? ElementType.ULONG : ElementType.LONG;
            case Scalar.HALF -> ElementType.HALF;
            case Scalar.FLOAT -> ElementType.FLOAT;
            case Scalar.DOUBLE -> ElementType.DOUBLE;
            default -> null;
        };
    }

    /** {@return its name in the source; empty if that is unknown} */
    public String name() {
        return declaration.name();
    }

    /** {@return its type as the source has it, without qualifiers, such as <code>real*</code>; empty if that is unknown} */
    public String typeName() {
        return declaration.typeName();
    }

    /** {@return what it takes} */
    public Kind kind() {
        return kind;
    }

    /** {@return the scalar or vector type of the value, or of what it points to, also behind a typedef} */
    public Optional<ElementType<?>> elementType() {
        return Optional.ofNullable(element);
    }

    /** {@return the size of the value, or of what it points to, also for a struct} */
    public OptionalInt elementBytes() {
        return bytes > 0 ? OptionalInt.of(bytes) : OptionalInt.empty();
    }

    /** {@return the declaration, such as <code>global float* x</code>; empty if that is unknown} */
    @Override
    public String toString() {
        return text;
    }
}
