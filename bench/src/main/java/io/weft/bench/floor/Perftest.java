package io.weft.bench.floor;

import io.weft.bench.measure.Figures;
import io.weft.bench.measure.Metric;
import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Undo;
import io.weft.cli.demo.NumberedMessages;
import io.weft.core.settings.Printable;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/**
 * Runs a latency test of perftest, whose client needs its server on the node's host. That is
 * started here if the host is this one; otherwise the user must have started it.
 */
public enum Perftest {
  /** It prints half a round trip. */
  IB_SEND_LAT(18515, 2),
  /** A Read is a whole round trip. */
  IB_READ_LAT(18516, 1);

  private static final long LIMIT_SECONDS = 120;
  private static final long RETRY_MILLIS = 500;
  private static final int LOCAL_ATTEMPTS = 10;
  private static final Pattern COLUMN = Pattern.compile("(?:[\\d.]+% )?\\S+");

  private final int port;
  private final int toRoundTrip;

  Perftest(int port, int toRoundTrip) {
    this.port = port;
    this.toRoundTrip = toRoundTrip;
  }

  /** The server's command; the client's has the host after it. */
  public String command(String host) {
    // The connection manager picks the device by address, which loopback does not tell it.
    String connect = host.matches("localhost|127\\..*|::1") ? "" : " -R";
    return "%s -s %s -n 10000 -F -p %s%s".formatted(this, NumberedMessages.SIZE, port, connect);
  }

  /** The round trip to a host, or why it cannot be measured. */
  public Outcome measure(Undo undo, Path folder, String host) throws InterruptedException {
    String[] devices = new File("/sys/class/infiniband").list();
    if (devices == null || devices.length == 0) {
      return Outcome.skipped("this machine has no RDMA device");
    }
    try {
      InetAddress address = InetAddress.getByName(host);
      boolean local =
          address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
      if (local) {
        start(undo, command(host), folder.resolve("server"));
      }
      Path output = folder.resolve("client");
      for (int attempt = 0; attempt < (local ? LOCAL_ATTEMPTS : 1); attempt++) {
        TimeUnit.MILLISECONDS.sleep(RETRY_MILLIS);
        Process client = start(undo, command(host) + " " + address.getHostAddress(), output);
        if (!client.waitFor(LIMIT_SECONDS, TimeUnit.SECONDS)) {
          return Outcome.skipped("it did not end within " + LIMIT_SECONDS + " s");
        }
        if (client.exitValue() == 0) {
          return Outcome.measured(parse(Files.readString(output)));
        }
      }
      String said = Printable.quote(Files.readString(output).replaceAll("[\\s-]+", " ").strip());
      return Outcome.skipped(
          local ? said : "first run `%s` on %s; it said %s".formatted(command(host), host, said));
    } catch (IOException e) {
      return Outcome.skipped(Printable.reason(e) + "; is perftest installed?");
    }
  }

  private static Process start(Undo undo, String command, Path output) throws IOException {
    Process process =
        new ProcessBuilder(command.split(" ", -1))
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    undo.add(process::destroyForcibly);
    return process;
  }

  /** Finds the columns by their headings, since versions differ in which they print. */
  Figures parse(String output) throws IOException {
    List<String> headings = List.of();
    for (String line : output.lines().toList()) {
      List<String> columns = COLUMN.matcher(line).results().map(each -> each.group()).toList();
      if (columns.contains("t_typical[usec]")) {
        headings = columns;
      } else if (!headings.isEmpty()
          && columns.size() == headings.size()
          && line.matches("[\\d.\\s]+")) {
        Map<Metric, List<Double>> rounds = new EnumMap<>(Metric.class);
        for (Metric metric : List.of(Metric.MEDIAN, Metric.P99)) {
          int at =
              headings.indexOf(metric == Metric.P99 ? "99% percentile[usec]" : "t_typical[usec]");
          if (at >= 0) {
            rounds.put(metric, List.of(toRoundTrip * Double.parseDouble(columns.get(at))));
          }
        }
        return new Figures(rounds, List.of(), Map.of());
      }
    }
    throw new IOException(this + " printed no figures");
  }

  /** The name of its program. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
