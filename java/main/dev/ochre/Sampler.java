package dev.ochre;

import static dev.ochre.internal.handle.Calls.created;
import static org.jocl.CL.clCreateSampler;

import dev.ochre.internal.handle.Kind;
import org.jocl.CL;
import org.jocl.cl_sampler;

/** How a kernel reads an image. {@link Context#sampler} makes one. */
public final class Sampler extends Resource<cl_sampler> {
    /** How a kernel addresses pixels. */
    public enum Coordinates {
        /** From 0 to the width or height. */
        PIXELS,
        /** From 0 to 1. */
        NORMALIZED
    }

    /** What lies outside the image. */
    public enum Edge {
        /** The kernel never reads there. */
        UNDEFINED(CL.CL_ADDRESS_NONE),
        /** The nearest pixel. */
        CLAMP(CL.CL_ADDRESS_CLAMP_TO_EDGE),
        /** Black, which is transparent if the format has alpha. */
        BORDER(CL.CL_ADDRESS_CLAMP),
        /** The image again; needs {@link Coordinates#NORMALIZED}. */
        REPEAT(CL.CL_ADDRESS_REPEAT),
        /** The image's reflection; needs {@link Coordinates#NORMALIZED}. */
        MIRROR(CL.CL_ADDRESS_MIRRORED_REPEAT);

        private final int mode;

        Edge(int mode) {
            this.mode = mode;
        }
    }

    /** What lies between pixels. */
    public enum Filter {
        /** The nearest pixel. */
        NEAREST,
        /** A weighted mean of the neighbours. */
        LINEAR
    }

    private Sampler(Context context, cl_sampler handle) {
        super(Kind.SAMPLER, handle, context);
    }

    @SuppressWarnings("deprecation") // Its successor is missing from OpenCL 1.2, and so from macOS.
    static Sampler create(Context context, Coordinates coordinates, Edge edge, Filter filter) {
        boolean normalized = coordinates.equals(Coordinates.NORMALIZED);
        if (!normalized && (edge == Edge.REPEAT || edge == Edge.MIRROR)) {
            throw new IllegalArgumentException("the edge " + edge + " needs NORMALIZED coordinates");
        }
        int filterMode = filter.equals(Filter.LINEAR) ? CL.CL_FILTER_LINEAR : CL.CL_FILTER_NEAREST;
        return context.with(open -> Kind.SAMPLER.own(
                () -> created(clCreateSampler(open, normalized, edge.mode, filterMode, null)),
                handle -> new Sampler(context, handle)));
    }

    /**
     * {@return a sampler for a handle} It takes a reference of its own.
     *
     * @param context the context that the handle belongs to
     * @param handle a sampler from {@code org.jocl}
     */
    public static Sampler wrap(Context context, cl_sampler handle) {
        return Kind.SAMPLER.adopt(context.handle(), handle, own -> new Sampler(context, own));
    }
}
