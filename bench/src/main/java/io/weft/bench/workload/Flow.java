package io.weft.bench.workload;

import io.weft.bench.measure.Crew;
import io.weft.bench.measure.Figures;
import io.weft.cli.demo.NumberedMessages;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Producers send as fast as they may, and the rate is counted at the consumers: all of a queue's
 * together, or a topic's slowest. Each producer and consumer has a thread and a connection.
 *
 * @param size of a body, in bytes
 */
record Flow(Kind kind, int size, int producers, int consumers) {
  private static final int STEP = 1024;
  private static final int STEPS_AHEAD = 15;

  /** Far less than the consumers need for the steps that a waiting producer is ahead. */
  private static final long PAUSE_NANOS = 200_000;

  enum Kind {
    QUEUE,
    PERSISTENT_QUEUE,
    TOPIC
  }

  /** Takes one message, or returns false at the end. */
  private interface Take {
    boolean next() throws JMSException;
  }

  Figures send(Stage stage, Run run) throws Exception {
    AtomicLong claimed = new AtomicLong();
    try (Crew crew = new Crew(run.cpu())) {
      for (int index = 0; index < producers; index++) {
        Session session = stage.connect();
        Destination destination = destination(stage, session);
        int sender = index;
        crew.start(
            () -> {
              Outbox outbox = new Outbox(session, destination, new NumberedMessages(size), sender);
              produce(outbox, claimed, run.coordination(), crew);
            });
      }
      return crew.rate(run.schedule(), () -> delivered(run.coordination()));
    }
  }

  void receive(Stage stage, Coordination coordination) throws Exception {
    List<CompetingInbox> competitors = new ArrayList<>();
    try (Crew crew = new Crew()) {
      for (int index = 0; index < consumers; index++) {
        Session session = stage.connect();
        MessageConsumer consumer = session.createConsumer(destination(stage, session));
        NumberedMessages numbered = new NumberedMessages(size);
        Take take;
        if (consumersCompete()) {
          CompetingInbox inbox = new CompetingInbox(consumer, numbered);
          competitors.add(inbox);
          take = inbox::take;
        } else {
          take = new Inbox(consumer, numbered, 0, producers)::take;
        }
        int place = index;
        crew.start(() -> consume(take, place, coordination));
      }
      coordination.markReady();
      crew.awaitAll();
    }
    if (consumersCompete()) {
      CompetingInbox.checkComplete(competitors);
    }
  }

  private boolean consumersCompete() {
    return kind != Kind.TOPIC && consumers > 1;
  }

  private Destination destination(Stage stage, Session session) throws JMSException {
    return kind == Kind.TOPIC ? stage.topic(session) : stage.queue(session, 0);
  }

  private long delivered(Coordination coordination) {
    long count = coordination.received(0);
    for (int index = 1; index < consumers; index++) {
      long received = coordination.received(index);
      count = kind == Kind.TOPIC ? Math.min(count, received) : count + received;
    }
    return count;
  }

  /**
   * A topic or a journal may take far more than is consumed, and put it on disk. There the
   * producers wait for the consumers, so that the rate is one that lasts.
   *
   * @param claimed how many messages all the producers have sent or are about to
   */
  private void produce(Outbox outbox, AtomicLong claimed, Coordination coordination, Crew crew)
      throws JMSException {
    if (kind == Kind.PERSISTENT_QUEUE) {
      outbox.persist();
    }
    while (!crew.isOver()) {
      long awaited = claimed.addAndGet(STEP) - (long) (STEPS_AHEAD + producers) * STEP;
      while (kind != Kind.QUEUE && delivered(coordination) < awaited && !crew.isOver()) {
        LockSupport.parkNanos(PAUSE_NANOS);
      }
      for (int sent = 0; sent < STEP && !crew.isOver(); sent++) {
        outbox.send();
      }
    }
    for (int ends = consumersCompete() ? consumers : 1; ends > 0; ends--) {
      outbox.end();
    }
  }

  private static void consume(Take take, int place, Coordination coordination) throws JMSException {
    for (long taken = 1; take.next(); taken++) {
      coordination.setReceived(place, taken);
    }
  }
}
