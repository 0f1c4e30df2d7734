package io.weft.bench.workload;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;

/** The things that can be measured. */
public enum Workload {
  ROUND_TRIP,
  STREAM;

  /** Runs for the warm-up, and then measures. Throws if any message is wrong. */
  public Map<Metric, Double> run(ConnectionFactory factory, Duration warmUp, Duration measured)
      throws JMSException, InterruptedException {
    try (Client sender = new Client(factory);
        Client receiver = new Client(factory)) {
      return switch (this) {
        case ROUND_TRIP -> new RoundTrip(sender, receiver).run(warmUp, measured);
        case STREAM -> new QueueStream(sender, receiver).run(warmUp, measured);
      };
    }
  }

  /** As it is written on the command line. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
