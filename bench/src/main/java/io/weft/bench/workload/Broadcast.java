package io.weft.bench.workload;

import io.weft.bench.measure.Counter;
import io.weft.bench.measure.Crew;
import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Schedule;
import jakarta.jms.JMSException;
import jakarta.jms.Session;

/**
 * A topic from one process to another. The subscriber paces the publisher through a queue, with one
 * message for each step that the publisher may send.
 */
public final class Broadcast {
  private static final int STEP = 2048;
  private static final int STEPS_AHEAD = 8;

  private Broadcast() {}

  /**
   * Runs {@code ready} once it is connected, and then publishes until the subscriber has enough.
   */
  public static void publish(Stage stage, Runnable ready) throws JMSException {
    Session session = stage.connect();
    Inbox steps = new Inbox(session, stage.queue(session, 0));
    Outbox outbox = new Outbox(session, stage.topic(session));
    ready.run();
    while (steps.take()) {
      for (int sent = 0; sent < STEP; sent++) {
        outbox.send();
      }
    }
    outbox.end();
  }

  static Figures subscribe(Stage stage, Schedule schedule) throws Exception {
    Session session = stage.connect();
    Inbox inbox = new Inbox(session, stage.topic(session));
    Outbox steps = new Outbox(session, stage.queue(session, 0));
    Counter counter = new Counter();
    try (Crew crew = new Crew()) {
      crew.start(
          () -> {
            for (int step = 0; step < STEPS_AHEAD; step++) {
              steps.send();
            }
            while (!crew.isOver()) {
              inbox.take(STEP);
              counter.add(STEP);
              steps.send();
            }
            steps.end();
            inbox.take(STEPS_AHEAD * STEP);
            if (inbox.take()) {
              throw new JMSException("More messages came than were asked for");
            }
          });
      return crew.rate(schedule, counter::get);
    }
  }
}
