package dev.ochre;

import java.lang.annotation.Documented;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a record's array an array inside the struct, for {@link ElementType#of}. An array of vectors stays flat in Java,
 * so {@code corners} here has 12 floats:
 *
 * <pre>{@code
 * record Tile(@FixedLength(8) int[] ids, @FixedLength({2, 3}) float[][] matrix,
 *         @FixedLength(4) @StoredAs("float3") float[] corners) {}
 * }</pre>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({java.lang.annotation.ElementType.RECORD_COMPONENT, java.lang.annotation.ElementType.FIELD})
public @interface FixedLength {
    /** {@return the length of each dimension in OpenCL C, the outermost first} */
    int[] value();
}
