package io.weft.cli.demo;

import io.weft.cli.process.ChildJvm;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Sends to {@link Receiver} processes through one destination: first a stream, for the rate, and
 * then one message at a time, for the latency. Each is timed until the last receiver has answered,
 * so only this process's clock is used. A warm-up does both in turn, until the JVMs have compiled
 * the code.
 */
public record Trial(
    String url, DestinationKind kind, int receivers, int messages, Duration warmUp) {
  private static final int MOST_ROUND_TRIPS = 20_000;
  private static final int ROUND_TRIPS_IN_A_WARM_UP_TURN = 200;

  /** A stream waits for its receivers after this many, so that a topic does not spill to disk. */
  private static final int BURST = 16_384;

  /**
   * What a trial measured.
   *
   * @param rate messages a second, to each receiver
   * @param roundTrips in nanoseconds, shortest first
   */
  public record Result(String transport, double rate, List<Long> roundTrips) {
    public double roundTripMicros(int percentile) {
      return roundTrips.get((roundTrips.size() * percentile - 1) / 100) / 1e3;
    }
  }

  /** Returns only if every receiver got every message. */
  public Result run() throws IOException, JMSException {
    List<ChildJvm> children = new ArrayList<>();
    String patientUrl = url + "?sendTimeout=" + NumberedMessages.PATIENCE_MILLIS;
    try (Connection connection = new WeftConnectionFactory(patientUrl).createConnection()) {
      for (int i = 0; i < receivers; i++) {
        children.add(ChildJvm.start("receiver", List.of(), Receiver.class, url, kind.name()));
      }
      for (ChildJvm child : children) {
        child.awaitLine(Receiver.READY);
        child.onFailure(() -> Quietly.close(connection));
      }
      Result result = measure(connection);
      for (ChildJvm child : children) {
        child.awaitSuccess();
      }
      return result;
    } catch (JMSException e) {
      // A receiver's failure closes the connection, and is the better explanation.
      for (ChildJvm child : children) {
        child.checkNotFailed();
      }
      throw e;
    } finally {
      children.forEach(ChildJvm::close);
    }
  }

  private int roundTrips() {
    return Math.min(messages, MOST_ROUND_TRIPS);
  }

  private Result measure(Connection connection) throws JMSException {
    Sender sender = new Sender(connection.createSession());
    connection.start();
    warmUp(sender);
    long nanos = 0;
    for (int left = messages; left > 0; left -= BURST) {
      nanos += sender.nanosToDeliver(Math.min(left, BURST));
    }
    double rate = messages * 1e9 / nanos;
    List<Long> times = new ArrayList<>();
    for (int i = 0; i < roundTrips(); i++) {
      times.add(sender.nanosToDeliver(1));
    }
    sender.end();
    Collections.sort(times);
    String description = connection.toString();
    return new Result(description.substring(description.lastIndexOf(' ') + 1), rate, times);
  }

  private void warmUp(Sender sender) throws JMSException {
    Deadline deadline = Deadline.afterMillis(warmUp.toMillis());
    while (!deadline.hasPassed()) {
      sender.nanosToDeliver(Math.min(messages, BURST));
      for (int i = 0; i < ROUND_TRIPS_IN_A_WARM_UP_TURN; i++) {
        sender.nanosToDeliver(1);
      }
    }
  }

  private final class Sender {
    private final NumberedMessages numbered = new NumberedMessages();
    private final Session session;
    private final MessageProducer producer;
    private final Queue replyTo;
    private final MessageConsumer replies;
    private long next;

    Sender(Session session) throws JMSException {
      this.session = session;
      producer = session.createProducer(kind.destination(session));
      producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
      replyTo = kind.replies(session);
      replies = session.createConsumer(replyTo);
    }

    /** Sends messages, of which the last asks each receiver for an answer, and waits for those. */
    long nanosToDeliver(int count) throws JMSException {
      long began = System.nanoTime();
      for (int i = 1; i < count; i++) {
        producer.send(numbered.make(session, next++));
      }
      Message last = numbered.make(session, next);
      last.setJMSReplyTo(replyTo);
      producer.send(last);
      for (int i = 0; i < receivers; i++) {
        numbered.receive(replies, next);
      }
      next++;
      return System.nanoTime() - began;
    }

    void end() throws JMSException {
      producer.send(NumberedMessages.makeEnd(session, next));
    }
  }
}
