package io.weft.node.destination;

import io.weft.core.control.Problem;
import io.weft.core.control.Reply;
import io.weft.core.settings.Printable;

/** The node will not do what a client asked. The connection goes on. */
public final class Refusal extends Exception {
  private static final long serialVersionUID = 1L;

  private final Problem problem;

  public Refusal(Problem problem, String reason) {
    super(reason, null, false, false);
    this.problem = problem;
  }

  public Reply.Failed toReply() {
    return new Reply.Failed(problem, Printable.reason(this));
  }
}
