package io.weft.bench.workload;

import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;

/** One producer sends to a queue as fast as it may. The rate is counted at the one consumer. */
final class QueueStream {
  private static final String QUEUE = "bench.stream";

  /** The count sits in the middle, so that writing it disturbs no cache line of the producer's. */
  private static final int PADDING = 16;

  private final AtomicLongArray received = new AtomicLongArray(2 * PADDING);
  private final Client sender;
  private final Client receiver;
  private volatile boolean over;

  QueueStream(Client sender, Client receiver) {
    this.sender = sender;
    this.receiver = receiver;
  }

  Map<Metric, Double> run(Duration warmUp, Duration measured)
      throws JMSException, InterruptedException {
    try (Crew crew = new Crew()) {
      crew.start(this::consume);
      crew.start(this::produce);
      crew.runFor(warmUp);
      long began = System.nanoTime();
      long before = received.get(PADDING);
      crew.runFor(measured);
      double rate = (received.get(PADDING) - before) * 1e9 / (System.nanoTime() - began);
      over = true;
      crew.awaitAll();
      return Map.of(Metric.STREAM_RATE, rate);
    }
  }

  private void produce() throws JMSException {
    MessageProducer producer = sender.producer(QUEUE);
    long number = 0;
    while (!over) {
      sender.send(producer, number++);
    }
    sender.sendEnd(producer, number);
  }

  private void consume() throws JMSException {
    MessageConsumer consumer = receiver.consumer(QUEUE);
    for (long number = 0; receiver.receive(consumer, number); number++) {
      received.lazySet(PADDING, number + 1);
    }
  }
}
