package dev.ochre;

import java.nio.ByteBuffer;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jspecify.annotations.Nullable;

/** The colours that {@code clEnqueueFillImage} takes, for the pixels that OpenCL promises to get back from one. */
final class FillColours {
    private static final int CHANNELS = 4;

    private FillColours() {}

    /** Null if no colour is sure to give exactly these bytes. */
    static @Nullable Pointer of(ImageFormat<?> format, ByteBuffer pixel) {
        int order = format.channelOrder();
        if (order != CL.CL_R && order != CL.CL_RG && order != CL.CL_RGBA) {
            return null;
        }
        int channelBytes = format.elementType().bytes();
        int[] colour = new int[CHANNELS];
        for (int at = 0; at < pixel.limit(); at += channelBytes) {
            Integer bits = component(format.channelType(), pixel, at);
            if (bits == null) {
                return null;
            }
            colour[at / channelBytes] = bits;
        }
        return Pointer.to(colour);
    }

    private static @Nullable Integer component(int channelType, ByteBuffer pixel, int at) {
        return switch (channelType) {
            case CL.CL_SIGNED_INT8 -> (int) pixel.get(at);
            case CL.CL_UNSIGNED_INT8 -> Byte.toUnsignedInt(pixel.get(at));
            case CL.CL_SIGNED_INT16 -> (int) pixel.getShort(at);
            case CL.CL_UNSIGNED_INT16 -> (int) pixel.getChar(at);
            case CL.CL_SIGNED_INT32, CL.CL_UNSIGNED_INT32 -> pixel.getInt(at);
            case CL.CL_UNORM_INT8 -> Float.floatToRawIntBits(Byte.toUnsignedInt(pixel.get(at)) / 255f);
            case CL.CL_UNORM_INT16 -> Float.floatToRawIntBits(pixel.getChar(at) / 65535f);
            case CL.CL_FLOAT -> isKept(pixel.getFloat(at)) ? pixel.getInt(at) : null;
            case CL.CL_HALF_FLOAT -> pixel.getShort(at) == 0 ? 0 : null;
            default -> null;
        };
    }

    /** A device may change a NaN, and flush a denormal. */
    private static boolean isKept(float value) {
        return Float.floatToRawIntBits(value) == 0 || Math.abs(value) >= Float.MIN_NORMAL;
    }
}
