package io.weft.client.engine;

import io.weft.core.message.Address;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import java.util.ArrayList;
import java.util.List;

/**
 * Sends the node the messages that have used up their delivery attempts at a plain subscriber. If
 * DLQ has no room for one, it is retried at each tick, and its subscriber is paused meanwhile.
 */
final class DeadLetterSender {
  private final List<Runnable> retries = new ArrayList<>();
  private final Engine engine;
  private long numbered;
  private int unfinished;

  DeadLetterSender(Engine engine) {
    this.engine = engine;
  }

  void handIn(FeedInbox from, Address topic, Delivery failed) {
    unfinished++;
    offer(from, new Request.DeadLetter(++numbered, topic, failed.message, failed.count), false);
  }

  private void offer(FeedInbox from, Request.DeadLetter letter, boolean wasRefused) {
    engine.connectionState.ask(
        letter,
        reply -> {
          boolean full = reply instanceof Reply.Failed failed && failed.code() == ErrorCode.LIMIT;
          if (reply instanceof Reply.Failed failed) {
            Engine.warnOnce(
                "A subscriber to the %s %s: %s"
                    .formatted(
                        letter.from(),
                        full
                            ? "waits until DLQ can take a message that it failed on"
                            : "has dropped a message that it failed on",
                        failed.reason()));
          }
          if (full != wasRefused) {
            from.countRefusedLetters(full ? 1 : -1);
          }
          if (full) {
            retries.add(() -> offer(from, letter, true));
          } else {
            unfinished--;
          }
        });
  }

  /** How many dead letters the node has not yet accepted. */
  int unfinished() {
    return unfinished;
  }

  void tick() {
    List<Runnable> due = List.copyOf(retries);
    retries.clear();
    due.forEach(Runnable::run);
  }
}
