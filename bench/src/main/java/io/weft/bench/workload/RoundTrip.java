package io.weft.bench.workload;

import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import java.time.Duration;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.SingleWriterRecorder;

/** One request at a time through a queue, each answered with a new message through another. */
final class RoundTrip {
  private static final String REQUESTS = "bench.requests";
  private static final String REPLIES = "bench.replies";

  private final SingleWriterRecorder nanos = new SingleWriterRecorder(3);
  private final Client requester;
  private final Client responder;
  private volatile boolean over;

  RoundTrip(Client requester, Client responder) {
    this.requester = requester;
    this.responder = responder;
  }

  Map<Metric, Double> run(Duration warmUp, Duration measured)
      throws JMSException, InterruptedException {
    try (Crew crew = new Crew()) {
      crew.start(this::respond);
      crew.start(this::request);
      crew.runFor(warmUp);
      nanos.reset();
      crew.runFor(measured);
      over = true;
      crew.awaitAll();
    }
    Histogram times = nanos.getIntervalHistogram();
    return Map.of(
        Metric.ROUND_TRIP_MEDIAN, times.getValueAtPercentile(50) / 1e3,
        Metric.ROUND_TRIP_P99, times.getValueAtPercentile(99) / 1e3);
  }

  private void request() throws JMSException {
    MessageProducer requests = requester.producer(REQUESTS);
    MessageConsumer replies = requester.consumer(REPLIES);
    long number = 0;
    do {
      long began = System.nanoTime();
      requester.send(requests, number);
      requester.receive(replies, number++);
      nanos.recordValue(System.nanoTime() - began);
    } while (!over);
    requester.sendEnd(requests, number);
  }

  private void respond() throws JMSException {
    MessageConsumer requests = responder.consumer(REQUESTS);
    MessageProducer replies = responder.producer(REPLIES);
    for (long number = 0; responder.receive(requests, number); number++) {
      responder.send(replies, number);
    }
  }
}
