package io.weft.bench.workload;

import io.weft.bench.measure.Counter;
import io.weft.bench.measure.Crew;
import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Schedule;
import io.weft.cli.demo.NumberedMessages;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;

/**
 * Producers send as fast as they may, and the rate is counted at the slowest consumer. Each
 * producer and consumer has a thread and a connection.
 *
 * @param size of a body, in bytes
 * @param consumers more than one subscribe to a topic
 */
record Flow(int size, int producers, int consumers, boolean persistent) {
  private static final int STEP = 1024;
  private static final int STEPS_AHEAD = 15;

  Figures run(Stage stage, Schedule schedule) throws Exception {
    List<Counter> counters = new ArrayList<>();
    List<Semaphore> windows = new ArrayList<>();
    try (Crew crew = new Crew()) {
      for (int index = 0; index < consumers; index++) {
        Session session = stage.connect();
        MessageConsumer consumer = session.createConsumer(destination(stage, session));
        Counter counter = new Counter();
        Semaphore window = new Semaphore(STEPS_AHEAD + producers);
        counters.add(counter);
        if (isPaced()) {
          windows.add(window);
        }
        crew.start(() -> consume(consumer, counter, window));
      }
      for (int index = 0; index < producers; index++) {
        Session session = stage.connect();
        Destination destination = destination(stage, session);
        int sender = index;
        crew.start(
            () ->
                produce(
                    new Outbox(session, destination, new NumberedMessages(size), sender),
                    windows,
                    crew));
      }
      return crew.rate(schedule, () -> counters.stream().mapToLong(Counter::get).min().orElse(0));
    }
  }

  /**
   * A topic or a journal may take far more than is consumed, and put it on disk. There the
   * producers wait for the consumers, so that the rate is one that lasts.
   */
  private boolean isPaced() {
    return consumers > 1 || persistent;
  }

  private Destination destination(Stage stage, Session session) throws JMSException {
    return consumers > 1 ? stage.topic(session) : stage.queue(session, 0);
  }

  private void produce(Outbox outbox, List<Semaphore> windows, Crew crew)
      throws JMSException, InterruptedException {
    if (persistent) {
      outbox.persist();
    }
    while (!crew.isOver()) {
      for (Semaphore window : windows) {
        window.acquire();
      }
      for (int sent = 0; sent < STEP && !crew.isOver(); sent++) {
        outbox.send();
      }
    }
    outbox.end();
  }

  private void consume(MessageConsumer consumer, Counter counter, Semaphore window)
      throws JMSException {
    Inbox inbox = new Inbox(consumer, new NumberedMessages(size), 0, producers);
    for (long taken = 1; inbox.take(); taken++) {
      counter.add(1);
      if (taken % STEP == 0) {
        window.release();
      }
    }
  }
}
