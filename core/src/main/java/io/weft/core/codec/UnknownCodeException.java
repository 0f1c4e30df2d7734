package io.weft.core.codec;

/** A record or a constant is well formed, but belongs to a later release. */
public final class UnknownCodeException extends MalformedException {
  private static final long serialVersionUID = 1L;

  UnknownCodeException(String what) {
    super(what);
  }
}
