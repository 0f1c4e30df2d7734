package io.weft.it.migration.differential;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageListener;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Hands each delivery to the scenario's thread, and throws for each message named bad. */
final class RecordingListener implements MessageListener {
  private record Delivery(String body, String text) {}

  private final Application.View view;
  private final BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();

  RecordingListener(Application.View view) {
    this.view = view;
  }

  /** Applies the view at once, since a provider may change the message to deliver it again. */
  @Override
  public void onMessage(Message message) {
    try {
      deliveries.add(new Delivery(Views.body(message), view.of(message)));
      if (Views.body(message).equals("bad")) {
        throw new IllegalStateException("The scenario's listener fails on purpose");
      }
    } catch (JMSException e) {
      deliveries.add(new Delivery("", e.toString()));
    }
  }

  List<String> untilEnd() throws InterruptedException, TimeoutException {
    List<String> seen = new ArrayList<>();
    while (true) {
      Delivery next = deliveries.poll(Application.TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
      if (next == null) {
        throw new TimeoutException("no message came after " + seen);
      }
      if (next.body().equals(Application.END)) {
        return seen;
      }
      seen.add(next.text());
    }
  }
}
