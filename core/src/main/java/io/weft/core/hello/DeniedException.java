package io.weft.core.hello;

import java.io.IOException;

/** A login has failed, and would fail again. The message is for users. */
public final class DeniedException extends IOException {
  private static final long serialVersionUID = 1L;

  DeniedException(String reason) {
    super(reason);
  }
}
