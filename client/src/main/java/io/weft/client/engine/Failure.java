package io.weft.client.engine;

import io.weft.client.ClientException;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import org.jspecify.annotations.Nullable;

/**
 * Why something failed. Each call that it fails gets an exception, and a stack trace, of its own.
 */
public record Failure(@Nullable ErrorCode code, String reason, @Nullable Throwable cause) {
  static Failure of(Reply.Failed failed) {
    return new Failure(failed.code(), failed.reason(), null);
  }

  public ClientException toException() {
    return new ClientException(code, reason, cause);
  }
}
