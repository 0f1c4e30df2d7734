package io.weft.node.destination;

import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.settings.Printable;

/** Thrown when the node refuses a client's request. The connection stays open. */
public final class RefusedException extends Exception {
  private static final long serialVersionUID = 1L;

  private final ErrorCode code;

  public RefusedException(ErrorCode code, String reason) {
    super(reason, null, false, false);
    this.code = code;
  }

  public Reply.Failed toReply() {
    return new Reply.Failed(code, Printable.reason(this));
  }
}
