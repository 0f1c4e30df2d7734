package io.weft.node.destination;

import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.settings.Printable;

/** The node will not do what a client asked. The connection goes on. */
public final class RefusedException extends Exception {
  private static final long serialVersionUID = 1L;

  private final ErrorCode problem;

  public RefusedException(ErrorCode problem, String reason) {
    super(reason, null, false, false);
    this.problem = problem;
  }

  public Reply.Failed toReply() {
    return new Reply.Failed(problem, Printable.reason(this));
  }
}
