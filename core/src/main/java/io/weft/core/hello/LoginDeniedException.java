package io.weft.core.hello;

import java.io.IOException;

/** A login has failed, and would fail again. The message is for users. */
public final class LoginDeniedException extends IOException {
  private static final long serialVersionUID = 1L;

  public LoginDeniedException(String reason) {
    super(reason);
  }
}
