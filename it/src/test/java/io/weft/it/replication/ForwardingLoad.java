package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.TestNode;
import io.weft.jms.WeftConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.Queue;
import jakarta.jms.TransactionRolledBackRuntimeException;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * Sends numbers to one queue, and forwards them to another in transactions, until it is finished.
 * Each number must come once, and in order.
 */
final class ForwardingLoad implements AutoCloseable {
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicInteger sent = new AtomicInteger();
  private final AtomicInteger forwarded = new AtomicInteger();
  private final WeftConnectionFactory factory;
  private final Future<?> sending;
  private final Future<?> forwarding;
  private volatile boolean isFinishing;

  ForwardingLoad(String url, Queue from, Queue to) {
    factory = new WeftConnectionFactory(url);
    sending = threads.submit(() -> send(from));
    forwarding = threads.submit(() -> forward(from, to));
  }

  private void send(Queue to) {
    try (JMSContext context = factory.createContext()) {
      while (!isFinishing) {
        context.createProducer().send(to, Integer.toString(sent.get()));
        sent.incrementAndGet();
        LockSupport.parkNanos(20_000_000);
      }
    }
  }

  private void forward(Queue from, Queue to) {
    try (JMSContext context = factory.createContext(JMSContext.SESSION_TRANSACTED)) {
      JMSConsumer consumer = context.createConsumer(from);
      while (!sending.isDone() || forwarded.get() < sent.get()) {
        String number = consumer.receiveBody(String.class, 100);
        if (number != null) {
          assertThat(number).isEqualTo(Integer.toString(forwarded.get()));
          forwarded.addAndGet(commits(context, to, number) ? 1 : 0);
        }
      }
    }
  }

  private static boolean commits(JMSContext context, Queue to, String number) {
    try {
      context.createProducer().send(to, number);
      context.commit();
      return true;
    } catch (TransactionRolledBackRuntimeException comesAgain) {
      return false;
    }
  }

  /** Waits until a few more numbers have been forwarded. */
  void awaitProgress() throws Exception {
    int enough = forwarded.get() + 5;
    Cluster.eventually().until(() -> forwarded.get() >= enough || forwarding.isDone());
    if (forwarding.isDone()) {
      finish();
    }
  }

  /** Returns what the second queue must now hold. */
  List<String> finish() throws Exception {
    isFinishing = true;
    sending.get(TestNode.PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    forwarding.get(TestNode.PATIENCE_MILLIS, TimeUnit.MILLISECONDS);
    return IntStream.range(0, sent.get()).mapToObj(Integer::toString).toList();
  }

  @Override
  public void close() {
    isFinishing = true;
    threads.shutdownNow();
  }
}
