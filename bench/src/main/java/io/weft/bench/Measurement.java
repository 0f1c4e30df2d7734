package io.weft.bench;

import io.weft.bench.workload.Metric;
import io.weft.bench.workload.Workload;
import io.weft.cli.process.Child;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * One workload against one provider. Server and clients get new JVMs, so that no run inherits
 * another's heap or compiled code.
 */
public final class Measurement {
  private static final List<String> JVM_FLAGS = List.of("-Xms2g", "-Xmx2g");
  private static final String RESULT = "measured ";

  private Measurement() {}

  static Map<Metric, Double> take(
      Provider provider, Workload workload, Duration warmUp, Duration measured) throws IOException {
    try (Child server = provider.startServer(JVM_FLAGS, workload);
        Child clients =
            Child.start(
                "clients' process",
                JVM_FLAGS,
                Measurement.class,
                provider.name(),
                provider.awaitUrl(server),
                workload.name(),
                warmUp.toString(),
                measured.toString())) {
      Map<Metric, Double> figures = new EnumMap<>(Metric.class);
      for (String figure : clients.awaitLine(RESULT).split(" ", -1)) {
        String[] parts = figure.split("=", 2);
        figures.put(Metric.valueOf(parts[0]), Double.valueOf(parts[1]));
      }
      clients.awaitSuccess();
      return figures;
    }
  }

  /** The clients' process. */
  public static void main(String[] arguments) throws JMSException, InterruptedException {
    ConnectionFactory factory = Provider.valueOf(arguments[0]).factory(arguments[1]);
    StringJoiner line = new StringJoiner(" ", RESULT, "");
    Workload.valueOf(arguments[2])
        .run(factory, Duration.parse(arguments[3]), Duration.parse(arguments[4]))
        .forEach((metric, value) -> line.add(metric.name() + "=" + value));
    System.out.println(line);
  }
}
