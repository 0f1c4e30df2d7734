package io.weft.client;

import io.weft.core.protocol.ErrorCode;
import org.jspecify.annotations.Nullable;

/** A call on a {@link Provider} or a channel has failed. The message is for users. */
public final class ClientException extends Exception {
  private static final long serialVersionUID = 1L;

  private final @Nullable ErrorCode code;

  public ClientException(@Nullable ErrorCode code, String reason) {
    this(code, reason, null);
  }

  public ClientException(@Nullable ErrorCode code, String reason, @Nullable Throwable cause) {
    super(reason, cause);
    this.code = code;
  }

  /** The kind of failure, or null if it is of no particular kind. */
  public @Nullable ErrorCode code() {
    return code;
  }
}
