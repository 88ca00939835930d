package dev.ochre;

import java.lang.annotation.Documented;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Gives a record's component an OpenCL C type that Java lacks, for {@link ElementType#of}. On a record of 2, 3, 4, 8 or 16
 * primitives, it makes that record a vector wherever it is used.
 *
 * <pre>{@code
 * @StoredAs("float3") record Vec3(float x, float y, float z) {}
 *
 * record Particle(Vec3 position, @StoredAs("uchar4") byte[] colour, @StoredAs("uint") int id, @StoredAs("half") float mass) {}
 * }</pre>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({
    java.lang.annotation.ElementType.TYPE,
    java.lang.annotation.ElementType.RECORD_COMPONENT,
    java.lang.annotation.ElementType.FIELD
})
public @interface StoredAs {
    /** {@return the name of a scalar or vector type, such as <code>uint</code>, <code>half</code> or <code>float3</code>} */
    String value();
}
