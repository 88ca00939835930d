package jcuda.jnpp;

/** An NPP error, thrown by {@link NppStatus#check}. The message is the name of the status. */
public final class NppException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** The NPP status. */
    private final int status;

    NppException(int status) {
        super(NppStatus.stringFor(status));
        this.status = status;
    }

    /**
     * Returns the error.
     *
     * @return a code such as {@link NppStatus#NPP_SIZE_ERROR}
     */
    public int getStatus() {
        return status;
    }
}
