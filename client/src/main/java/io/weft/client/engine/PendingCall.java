package io.weft.client.engine;

import io.weft.client.ClientException;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A request to the node, and eventually its reply. If the engine fails first, the call may never
 * complete.
 */
public final class PendingCall {
  /** The answer to a call whose link was lost first. */
  static final Reply LOST =
      new Reply.Failed(ErrorCode.LINK_LOST, "The link to the node was lost before it answered");

  private @Nullable Reply reply;

  public static PendingCall answered(Reply reply) {
    PendingCall call = new PendingCall();
    call.answer(reply);
    return call;
  }

  /** Returns the condition that all these calls are done. */
  public static BooleanSupplier allDone(List<PendingCall> calls) {
    return () -> calls.stream().allMatch(PendingCall::isDone);
  }

  void answer(Reply answer) {
    if (reply == null) {
      reply = answer;
    }
  }

  public boolean isDone() {
    return reply != null;
  }

  public boolean hasFailedWith(ErrorCode code) {
    return Reply.hasCode(reply, code);
  }

  /** The answer, which may be a refusal; null until the call is done. */
  public @Nullable Reply reply() {
    return reply;
  }

  /** The answer of a call that is done. */
  public Reply get() throws ClientException {
    if (reply instanceof Reply.Failed failed) {
      throw Failure.of(failed).toException();
    }
    return Objects.requireNonNull(reply);
  }
}
