package dev.ochre;

import static org.jocl.CL.CL_FLOAT;
import static org.jocl.CL.CL_HALF_FLOAT;
import static org.jocl.CL.CL_R;
import static org.jocl.CL.CL_RGBA;
import static org.jocl.CL.CL_UNORM_INT16;
import static org.jocl.CL.CL_UNORM_INT8;

import org.jocl.CL;

/**
 * The layout of an image's pixels.
 *
 * @param <A> the type of the arrays that hold the channels
 * @param channelOrder one of {@code CL.CL_R}, {@code CL.CL_RGBA} and so on
 * @param channelType one of {@code CL.CL_UNORM_INT8}, {@code CL.CL_FLOAT} and so on
 * @param elementType the Java type of a channel, or of a whole pixel if its channels are packed
 */
public record ImageFormat<A>(int channelOrder, int channelType, ElementType<A> elementType) {
    /** Red, green, blue and alpha, a byte each, which kernels see as 0 to 1. */
    public static final ImageFormat<byte[]> RGBA8 = new ImageFormat<>(CL_RGBA, CL_UNORM_INT8, ElementType.BYTE);

    /** Red, green, blue and alpha, a float each. */
    public static final ImageFormat<float[]> RGBA_FLOAT = new ImageFormat<>(CL_RGBA, CL_FLOAT, ElementType.FLOAT);

    /** One channel of a byte, which kernels see as 0 to 1. */
    public static final ImageFormat<byte[]> R8 = new ImageFormat<>(CL_R, CL_UNORM_INT8, ElementType.BYTE);

    /** One channel of a float. */
    public static final ImageFormat<float[]> R_FLOAT = new ImageFormat<>(CL_R, CL_FLOAT, ElementType.FLOAT);

    /** Red, green, blue and alpha, 16 unsigned bits each, which kernels see as 0 to 1. */
    public static final ImageFormat<short[]> RGBA16 = new ImageFormat<>(CL_RGBA, CL_UNORM_INT16, ElementType.USHORT);

    /** One channel of 16 unsigned bits, which kernels see as 0 to 1. */
    public static final ImageFormat<short[]> R16 = new ImageFormat<>(CL_R, CL_UNORM_INT16, ElementType.USHORT);

    /** Red, green, blue and alpha, a {@code half} each, which is a float in Java. */
    public static final ImageFormat<float[]> RGBA_HALF = new ImageFormat<>(CL_RGBA, CL_HALF_FLOAT, ElementType.HALF);

    /** One channel of a {@code half}, which is a float in Java. */
    public static final ImageFormat<float[]> R_HALF = new ImageFormat<>(CL_R, CL_HALF_FLOAT, ElementType.HALF);

    /**
     * Checks that the Java type suits the channels.
     *
     * @param channelOrder the channels and their order
     * @param channelType how a channel is stored
     * @param elementType the Java type of a channel
     */
    public ImageFormat {
        ElementType<?> needed = switch (channelType) {
            case CL_FLOAT -> ElementType.FLOAT;
            case CL_UNORM_INT8, CL.CL_SNORM_INT8, CL.CL_SIGNED_INT8, CL.CL_UNSIGNED_INT8 -> ElementType.BYTE;
            case CL_UNORM_INT16,
                    CL.CL_SNORM_INT16,
                    CL.CL_SIGNED_INT16,
                    CL.CL_UNSIGNED_INT16,
                    CL_HALF_FLOAT,
                    CL.CL_UNORM_SHORT_555,
                    CL.CL_UNORM_SHORT_565 -> ElementType.SHORT;
            case CL.CL_SIGNED_INT32, CL.CL_UNSIGNED_INT32, CL.CL_UNORM_INT_101010 -> ElementType.INT;
            default -> elementType; // an extension's type, which only the driver can judge
        };
        if (elementType.primitive == null || elementType.width() > 1) {
            throw new IllegalArgumentException("a channel is a scalar, not a " + elementType);
        }
        boolean isHalf = channelType == CL_HALF_FLOAT && elementType == ElementType.HALF;
        if (!isHalf && !needed.hasArraysLike(elementType)) {
            throw new IllegalArgumentException(
                    CL.stringFor_cl_channel_type(channelType) + " needs " + needed + "s, not " + elementType + "s");
        }
    }

    /** Whether the two differ at most in how Java holds the channels. */
    boolean hasPixelsLike(ImageFormat<?> other) {
        return channelOrder == other.channelOrder && channelType == other.channelType;
    }

    @Override
    public String toString() {
        return CL.stringFor_cl_channel_order(channelOrder) + " " + CL.stringFor_cl_channel_type(channelType);
    }
}
