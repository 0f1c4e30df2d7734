package io.weft.bench.workload;

import io.weft.bench.measure.Crew;
import io.weft.cli.demo.NumberedMessages;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Session;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * A thread that sends persistent messages without pause to a queue that has no consumer until the
 * end. For one other thread.
 */
public final class SteadySender implements AutoCloseable {
  private final Crew crew = new Crew();
  private final Stage stage;

  /** Opened by the return of the next send to begin. */
  private volatile CountDownLatch next = new CountDownLatch(0);

  private volatile boolean ending;

  private SteadySender(Stage stage) {
    this.stage = stage;
  }

  public static SteadySender start(Stage stage) throws JMSException {
    Session session = stage.connect();
    Outbox outbox = new Outbox(session, stage.queue(session, 0), numbered(), 0);
    outbox.persist();
    SteadySender sender = new SteadySender(stage);
    sender.crew.start(() -> sender.send(outbox));
    return sender;
  }

  private void send(Outbox outbox) throws JMSException {
    while (!ending) {
      CountDownLatch watched = next;
      outbox.send();
      watched.countDown();
    }
    outbox.end();
  }

  /** Waits so long, and throws as soon as a send has failed. */
  public void runFor(Duration time) throws Exception {
    crew.runFor(time);
  }

  /** Waits until a send that begins after this call has returned. Throws if one has failed. */
  public void awaitNextSend() throws Exception {
    CountDownLatch sent = new CountDownLatch(1);
    next = sent;
    if (!sent.await(NumberedMessages.PATIENCE_MILLIS, TimeUnit.MILLISECONDS)) {
      runFor(Duration.ZERO);
      throw new JMSException("No send returned within " + NumberedMessages.PATIENCE_MILLIS + " ms");
    }
  }

  /** Stops, and throws unless the queue holds every message once, whole and in order. */
  public void finish() throws Exception {
    ending = true;
    crew.awaitAll();
    Session session = stage.connect();
    MessageConsumer consumer = session.createConsumer(stage.queue(session, 0));
    new Inbox(consumer, numbered(), 0, 1).takeAll();
  }

  private static NumberedMessages numbered() {
    return new NumberedMessages(Workload.PERSISTENT_SIZE);
  }

  @Override
  public void close() {
    ending = true;
    crew.close();
  }
}
