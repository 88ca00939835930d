package dev.ochre.internal.layout;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** What the seven kinds of {@link Buffer} all have, but their base class lacks. */
public final class NioBuffers {
    private NioBuffers() {}

    public static Primitive elementOf(Buffer buffer) {
        if (buffer instanceof ByteBuffer) {
            return Primitive.BYTE;
        } else if (buffer instanceof FloatBuffer) {
            return Primitive.FLOAT;
        } else if (buffer instanceof IntBuffer) {
            return Primitive.INT;
        } else if (buffer instanceof ShortBuffer) {
            return Primitive.SHORT;
        } else if (buffer instanceof CharBuffer) {
            return Primitive.CHAR;
        }
        return buffer instanceof LongBuffer ? Primitive.LONG : Primitive.DOUBLE;
    }

    public static ByteOrder orderOf(Buffer buffer) {
        return switch (elementOf(buffer)) {
            case SHORT -> ((ShortBuffer) buffer).order();
            case CHAR -> ((CharBuffer) buffer).order();
            case INT -> ((IntBuffer) buffer).order();
            case LONG -> ((LongBuffer) buffer).order();
            case FLOAT -> ((FloatBuffer) buffer).order();
            case DOUBLE -> ((DoubleBuffer) buffer).order();
            default -> ((ByteBuffer) buffer).order();
        };
    }

    /** A view of {@code bytes} that is of the same kind as {@code model}. */
    public static Buffer viewLike(Buffer model, ByteBuffer bytes) {
        return switch (elementOf(model)) {
            case SHORT -> bytes.asShortBuffer();
            case CHAR -> bytes.asCharBuffer();
            case INT -> bytes.asIntBuffer();
            case LONG -> bytes.asLongBuffer();
            case FLOAT -> bytes.asFloatBuffer();
            case DOUBLE -> bytes.asDoubleBuffer();
            default -> bytes;
        };
    }

    /** Copies between buffers of one kind, whatever their orders, and moves neither's position. */
    public static void copy(Buffer source, Buffer target) {
        Buffer from = source.duplicate();
        Buffer to = target.duplicate();
        switch (elementOf(source)) {
            case SHORT -> ((ShortBuffer) to).put((ShortBuffer) from);
            case CHAR -> ((CharBuffer) to).put((CharBuffer) from);
            case INT -> ((IntBuffer) to).put((IntBuffer) from);
            case LONG -> ((LongBuffer) to).put((LongBuffer) from);
            case FLOAT -> ((FloatBuffer) to).put((FloatBuffer) from);
            case DOUBLE -> ((DoubleBuffer) to).put((DoubleBuffer) from);
            default -> ((ByteBuffer) to).put((ByteBuffer) from);
        }
    }
}
