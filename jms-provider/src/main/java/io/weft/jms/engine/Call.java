package io.weft.jms.engine;

import io.weft.core.control.Reply;
import jakarta.jms.JMSException;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A request to the node, and in time its answer. */
public final class Call {
  private final Consumer<Reply> onAnswer;
  private @Nullable Reply reply;
  private @Nullable Failure failure;

  Call(Consumer<Reply> onAnswer) {
    this.onAnswer = onAnswer;
  }

  /** A call that needed no round trip. */
  static Call done() {
    Call call = new Call(reply -> {});
    call.answer(Reply.DONE);
    return call;
  }

  void answer(Reply answer) {
    onAnswer.accept(answer);
    reply = answer;
    if (answer instanceof Reply.Failed failed) {
      failure = Failure.of(failed);
    }
  }

  void fail(Failure cause) {
    failure = cause;
  }

  public boolean isDone() {
    return reply != null || failure != null;
  }

  /** The answer of a call that is done. */
  public Reply get() throws JMSException {
    if (failure != null) {
      throw failure.toException();
    }
    return Objects.requireNonNull(reply);
  }
}
