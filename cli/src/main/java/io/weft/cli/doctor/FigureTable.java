package io.weft.cli.doctor;

import io.weft.cli.doctor.Measurement.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Sets Weft's figures beside perftest's, and says what each covers. */
final class FigureTable {
  private static final String ROW = "%-6s %8s | %9s %9s %9s | %10s %10s | %9s %9s";

  private FigureTable() {}

  static List<String> of(List<Measurement> ours, List<Perftest.Result> theirs) {
    List<String> lines = new ArrayList<>();
    lines.add("%15s | %-29s | %-21s | %s".formatted("", "round trip, µs", "a second", "MB/s"));
    lines.add(
        row("", "bytes", "median", "99%", "perftest", "Weft", "perftest", "Weft", "perftest"));
    ours.forEach(each -> lines.add(row(each, counterpart(each, theirs))));
    lines.add("");
    ours.stream().map(Measurement::kind).distinct().forEach(kind -> lines.add(explain(kind)));
    if (!theirs.isEmpty()) {
      lines.add(
          "perftest: the bare device, with no copy and no check. Beside a Read are ib_read_lat and"
              + " ib_read_bw, which has many in flight.");
      lines.add(
          "  Beside the rest are ib_send_lat, doubled since it prints half a trip, and ib_send_bw,"
              + " which sends one way only.");
    }
    return lines;
  }

  private static Optional<Perftest.Result> counterpart(
      Measurement ours, List<Perftest.Result> theirs) {
    Perftest.Verb verb = ours.kind() == Kind.READ ? Perftest.Verb.READ : Perftest.Verb.SEND;
    return theirs.stream()
        .filter(each -> each.verb() == verb && each.bytes() == ours.bytes())
        .findFirst();
  }

  private static String row(Measurement ours, Optional<Perftest.Result> theirs) {
    boolean isPing = ours.kind() == Kind.PING;
    double theirRate =
        theirs.filter(each -> !isPing).map(Perftest.Result::perSecond).orElse(Double.NaN);
    return row(
        ours.kind().label(),
        isPing ? "-" : Integer.toString(ours.bytes()),
        number("%.1f", ours.trips().median()),
        number("%.1f", ours.trips().percentile99()),
        number("%.1f", theirs.map(Perftest.Result::roundTripMicros).orElse(Double.NaN)),
        number("%.0f", ours.perSecond()),
        number("%.0f", theirRate),
        number("%.2f", ours.perSecond() * ours.bytes() / 1e6),
        number("%.2f", theirRate * ours.bytes() / 1e6));
  }

  private static String row(String... cells) {
    return ROW.formatted((Object[]) cells);
  }

  private static String number(String format, double value) {
    return Double.isNaN(value) ? "-" : String.format(Locale.ROOT, format, value);
  }

  private static String explain(Kind kind) {
    return kind.label()
        + ": "
        + switch (kind) {
          case PING -> "a call of a few bytes, which the node's thread answers at once.";
          case QUEUE ->
              "one thread sends a non-persistent message through the node to itself, by the JMS API, and checks it."
                  + System.lineSeparator()
                  + "  For the rate it keeps many in flight. Each crosses the path twice, and counts once.";
          case TOPIC -> "the same through a topic, with the notice and any Read that it takes.";
          case READ ->
              "one RDMA Read of a topic's ring at a time, with a copy and a check. The node's thread takes no part.";
        };
  }
}
