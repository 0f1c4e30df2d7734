package io.weft.core.hello;

import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Printable;
import java.io.IOException;

/** A replica has refused a client because it is not the leader. The message is for users. */
public final class NotLeaderException extends IOException {
  private static final long serialVersionUID = 1L;

  private final transient Endpoint replica;
  private final transient NotLeaderReason answer;

  NotLeaderException(Endpoint replica, NotLeaderReason notLeaderReason) {
    super(
        "Cannot connect to "
            + replica
            + ": the node says "
            + Printable.quote(notLeaderReason.reason()));
    this.replica = replica;
    answer = notLeaderReason;
  }

  public Endpoint replica() {
    return replica;
  }

  NotLeaderReason answer() {
    return answer;
  }
}
