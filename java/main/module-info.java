/**
 * Ochre: OpenCL for the JVM. {@link dev.ochre} is the object API, and {@link org.jocl} is the C API as JOCL has it.
 * The module bears JOCL's name so that programs which say {@code requires jocl} run unchanged.
 */
module jocl {
    requires static org.jspecify;
    // Only for the conversions to and from BufferedImage.
    requires static transitive java.desktop;

    exports dev.ochre;
    exports dev.ochre.array;
    exports dev.ochre.error;
    exports jcuda.jnpp;
    exports org.jocl;
}
