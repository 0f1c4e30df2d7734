package io.weft.core.codec;

/** Bytes from a peer do not follow the format that they claim to. */
public sealed class MalformedException extends RuntimeException permits UnknownCodeException {
  private static final long serialVersionUID = 1L;

  public MalformedException(String problem) {
    super(problem);
  }
}
