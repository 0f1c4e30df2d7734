package io.weft.it.jms;

import jakarta.jms.CompletionListener;
import jakarta.jms.Message;

/** Collects the outcomes of asynchronous sends: each message, or the exception in its place. */
final class Completions implements CompletionListener {
  final Inbox<Object> outcomes = new Inbox<>();

  @Override
  public void onCompletion(Message message) {
    outcomes.add(message);
  }

  @Override
  public void onException(Message message, Exception exception) {
    outcomes.add(exception);
  }
}
