package io.weft.client.engine;

import io.weft.core.message.Address;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The state that a connection must restore on a new link: its client id, its temporary
 * destinations, and its repeatable requests that are still unanswered.
 */
public final class ConnectionState {
  private final Set<Address> temporaries = new LinkedHashSet<>();
  private final Set<Question> unanswered = new LinkedHashSet<>();
  private final Engine engine;
  private String clientId = "";

  private record Question(Request request, Consumer<Reply> onAnswer) {}

  ConnectionState(Engine engine) {
    this.engine = engine;
  }

  /**
   * Sends a request that is safe to repeat, and repeats it on each new link until it is answered.
   */
  public PendingCall ask(Request request) {
    PendingCall call = new PendingCall();
    ask(request, call::answer);
    return call;
  }

  void ask(Request request, Consumer<Reply> onAnswer) {
    Question question = new Question(request, onAnswer);
    unanswered.add(question);
    if (engine.isUp()) {
      send(question, false);
    }
  }

  /**
   * Whether the node has answered all that was asked, apart from the outcomes of transactions'
   * parts, which the nodes also settle by themselves.
   */
  public boolean isAnswered() {
    return unanswered.stream()
        .map(Question::request)
        .allMatch(
            each -> each instanceof Request.FinishPart || each instanceof Request.RollbackPart);
  }

  /** Takes a client id that the first partition has granted, and that the others just accept. */
  void adopt(String granted) {
    if (!granted.equals(clientId)) {
      clientId = granted;
      engine.call(new Request.ClaimClientId(granted));
    }
  }

  /** Whether anything here needs a link. */
  boolean hasState() {
    return (!clientId.isEmpty() && engine.partition() == Engines.FIRST_PARTITION)
        || !temporaries.isEmpty()
        || !isAnswered();
  }

  /** The temporary destinations that have been made and not deleted. */
  public List<Address> temporaries() {
    return List.copyOf(temporaries);
  }

  private void send(Question question, boolean perhapsAgain) {
    Request request = question.request();
    engine.call(
        request,
        reply -> {
          if (!PendingCall.LOST.equals(reply)) {
            unanswered.remove(question);
            boolean doneBefore =
                perhapsAgain
                    && request instanceof Request.Unsubscribe
                    && reply instanceof Reply.Failed failed
                    && failed.code() == ErrorCode.INVALID_DESTINATION;
            question.onAnswer().accept(doneBefore ? Reply.DONE : reply);
            if (reply instanceof Reply.Done) {
              remember(request);
            }
          }
        });
  }

  private void remember(Request request) {
    if (request instanceof Request.ClaimClientId claim) {
      clientId = claim.clientId();
      engine.engines.shareClientId(clientId);
    } else if (request instanceof Request.CreateTemporary create) {
      temporaries.add(create.address());
    } else if (request instanceof Request.DeleteTemporary delete) {
      temporaries.remove(delete.address());
    }
  }

  /**
   * Runs {@code then} once the client id has been claimed on the new link, since later requests
   * depend on it.
   */
  void restore(Runnable then) {
    if (clientId.isEmpty()) {
      then.run();
      return;
    }
    engine.callAtOnce(
        new Request.ClaimClientId(clientId),
        reply -> {
          if (reply instanceof Reply.Done) {
            then.run();
          } else if (!PendingCall.LOST.equals(reply) && reply instanceof Reply.Failed failed) {
            if (failed.code() == ErrorCode.UNAVAILABLE) {
              // A partition with a subscription of that id is down, and may be back for the next
              // link.
              engine.lose(new IOException(failed.reason()));
            } else {
              engine.fail(Failure.of(failed));
            }
          }
        });
  }

  void repeat() {
    temporaries.forEach(address -> engine.tell(new Request.CreateTemporary(address)));
    List.copyOf(unanswered).forEach(question -> send(question, true));
  }
}
