package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.ImageField;
import dev.ochre.internal.Protocol.MapResult;
import dev.ochre.internal.Protocol.RecordWord;
import dev.ochre.internal.foreign.Views;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import java.nio.ByteBuffer;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/** Structures and strings as primitive arrays, and back. Null stays null, for the native library to judge. */
@NullMarked
final class Flat {
    private Flat() {}

    static long @Nullable [] of(@Nullable cl_abstract_properties properties) {
        return properties == null ? null : properties.words();
    }

    static int @Nullable [] of(@Nullable cl_image_format format) {
        return format == null ? null : new int[] {format.image_channel_order, format.image_channel_data_type};
    }

    static int @Nullable [] first(cl_image_format @Nullable [] formats) {
        return formats == null || formats.length == 0 ? null : of(formats[0]);
    }

    static long @Nullable [] of(@Nullable cl_image_desc it) {
        if (it == null) {
            return null;
        }
        long[] fields = image(
                it.image_type,
                it.image_width,
                it.image_height,
                it.image_depth,
                it.image_row_pitch,
                it.image_slice_pitch);
        fields[ImageField.ARRAY_SIZE] = it.image_array_size;
        fields[ImageField.MIP_LEVELS] = it.num_mip_levels;
        fields[ImageField.SAMPLES] = it.num_samples;
        fields[ImageField.BUFFER] = Handles.of(it.buffer);
        return fields;
    }

    /** The description that the OpenCL 1.0 image functions imply. */
    static long[] image(int type, long width, long height, long depth, long rowPitch, long slicePitch) {
        long[] fields = new long[ImageField.COUNT];
        fields[ImageField.TYPE] = type;
        fields[ImageField.WIDTH] = width;
        fields[ImageField.HEIGHT] = height;
        fields[ImageField.DEPTH] = depth;
        fields[ImageField.ROW_PITCH] = rowPitch;
        fields[ImageField.SLICE_PITCH] = slicePitch;
        return fields;
    }

    static byte @Nullable [] @Nullable [] utf8(int count, String @Nullable [] texts) {
        if (texts == null) {
            return null;
        }
        byte[][] encoded = new byte[Math.max(0, Math.min(count, texts.length))][];
        for (int i = 0; i < encoded.length; i++) {
            encoded[i] = Native.utf8(texts[i]);
        }
        return encoded;
    }

    /** What all functions that record into a command buffer start with. */
    static long[] head(
            @Nullable cl_command_buffer_khr buffer,
            @Nullable cl_command_queue queue,
            int syncPoints,
            @Nullable cl_mutable_command_khr mutable) {
        long[] words = new long[RecordWord.COUNT];
        words[RecordWord.COMMAND_BUFFER] = Handles.of(buffer);
        words[RecordWord.QUEUE] = Handles.of(queue);
        words[RecordWord.SYNC_POINTS] = syncPoints;
        words[RecordWord.WANTS_MUTABLE] = mutable == null ? 0 : 1;
        return words;
    }

    /** Fills the formats in place, as far as there are words. A word has the channel order in its low half. */
    static int formats(int status, long @Nullable [] words, cl_image_format @Nullable [] formats) {
        for (int i = 0; words != null && formats != null && i < words.length && words[i] != 0; i++) {
            if (formats[i] == null) {
                formats[i] = new cl_image_format();
            }
            formats[i].image_channel_order = (int) words[i];
            formats[i].image_channel_data_type = (int) (words[i] >>> Integer.SIZE);
        }
        return Failures.noted(status);
    }

    /** The result of a map. {@code results} has the event's token and the view's number. */
    static @Nullable ByteBuffer mapped(@Nullable ByteBuffer buffer, long[] results, @Nullable cl_event event) {
        if (buffer == null) {
            Failures.note();
            return null;
        }
        Tokens.finishEnqueue(results[MapResult.EVENT], event);
        try {
            return Views.track(buffer, results[MapResult.VIEW]);
        } catch (OutOfMemoryError failure) {
            if (event != null) {
                Handles.release(Kind.EVENT, event);
                Handles.blank(event);
            }
            throw failure;
        }
    }
}
