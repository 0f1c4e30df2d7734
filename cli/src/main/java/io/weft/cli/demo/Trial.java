package io.weft.cli.demo;

import io.weft.cli.process.ChildJvm;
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
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Sends to {@link Receiver} processes through one destination: first a stream, for the rate, and
 * then one message at a time, for the latency. Each is timed until the last receiver has answered,
 * so only this process's clock is used.
 */
public record Trial(String url, DestinationKind kind, int receivers, int messages) {
  private static final int MOST_ROUND_TRIPS = 5_000;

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
      String count = Long.toString((long) messages + roundTrips());
      for (int i = 0; i < receivers; i++) {
        children.add(
            ChildJvm.start("receiver", List.of(), Receiver.class, url, kind.name(), count));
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
    double rate = messages * 1e9 / sender.nanosToDeliver(messages);
    List<Long> times = new ArrayList<>();
    for (int i = 0; i < roundTrips(); i++) {
      times.add(sender.nanosToDeliver(1));
    }
    Collections.sort(times);
    String description = connection.toString();
    return new Result(description.substring(description.lastIndexOf(' ') + 1), rate, times);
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
  }
}
