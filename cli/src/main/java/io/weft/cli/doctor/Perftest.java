package io.weft.cli.doctor;

import io.weft.core.settings.Printable;
import io.weft.core.wait.Deadline;
import io.weft.rdma.link.LinkFacts;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs perftest's clients on a link's path. A node never starts programs for a client, so a person
 * starts the servers on its host, from the {@link #serverCommands}. Those run one after another, in
 * the order in which the clients come.
 */
final class Perftest {
  private static final long RETRY_MILLIS = 200;

  /** What a client says when its server has not started yet. */
  private static final Pattern NO_SERVER =
      Pattern.compile("Unexpected CM event|Couldn't connect|Unable to perform rdma_client");

  /**
   * In the tables of both kinds of program: {@code t_typical} in µs, or {@code MsgRate} in Mpps.
   */
  private static final int COLUMN = 4;

  /** The operation that a pair of perftest's programs measures. */
  enum Verb {
    SEND,
    READ;

    String program(String suffix) {
      return "ib_" + name().toLowerCase(Locale.ROOT) + "_" + suffix;
    }
  }

  /** The figures for one size. */
  record Result(Verb verb, int bytes, double roundTripMicros, double perSecond) {}

  private record Series(Verb verb, int iterations, List<Integer> sizes) {}

  private static final List<Series> SERIES =
      List.of(
          new Series(
              Verb.SEND,
              1000,
              Stream.of(MessageSize.values())
                  .filter(size -> size != MessageSize.LARGE)
                  .map(size -> size.bytes)
                  .toList()),
          new Series(Verb.SEND, 100, List.of(MessageSize.LARGE.bytes)),
          new Series(Verb.READ, 1000, RingProbe.READ_SIZES));

  private final HostInventory host;
  private final LinkFacts link;
  private final String searchPath;
  private final long limitMillis;

  /** The programs are looked for in the folders of a {@code PATH}. */
  Perftest(HostInventory host, LinkFacts link, String searchPath, long limitMillis) {
    this.host = host;
    this.link = link;
    this.searchPath = searchPath;
    this.limitMillis = limitMillis;
  }

  boolean isInstalled() {
    return find(Verb.SEND.program("lat")).isPresent();
  }

  private Optional<Path> find(String program) {
    return Stream.of(searchPath.split(File.pathSeparator))
        .filter(folder -> !folder.isEmpty())
        .map(folder -> Path.of(folder, program))
        .filter(Files::isExecutable)
        .findFirst();
  }

  /** Lines for a shell on the node's host. */
  List<String> serverCommands() {
    List<String> lines = new ArrayList<>();
    for (Series each : SERIES) {
      lines.add(
          "for s in %s; do for t in lat bw; do %s %s -s $s; done; done"
              .formatted(
                  each.sizes.stream().map(String::valueOf).collect(Collectors.joining(" ")),
                  each.verb.program("$t"),
                  String.join(" ", sharedOptions(each))));
    }
    return lines;
  }

  /**
   * Only iWARP, which has no path MTU, gets {@code -R}. It cannot do without, but with it a client
   * fails whenever it is ready sooner than its server.
   */
  private List<String> sharedOptions(Series series) {
    List<String> options = new ArrayList<>(List.of("-F", "-n", "" + series.iterations));
    if (link.pathMtu() < 0) {
      options.add("-R");
    } else if (link.trafficClass() > 0) {
      options.add("--tclass=" + link.trafficClass());
    }
    return options;
  }

  /** Hands over each result, and stops at a failure, after which the servers are out of step. */
  void run(Consumer<Result> results) throws IOException, InterruptedException {
    for (Series series : SERIES) {
      for (int size : series.sizes) {
        double micros = figure(series, "lat", size);
        double millions = figure(series, "bw", size);
        // ib_send_lat prints half a round trip, and ib_read_lat a whole one.
        double roundTrip = series.verb == Verb.SEND ? 2 * micros : micros;
        results.accept(new Result(series.verb, size, roundTrip, millions * 1e6));
      }
    }
  }

  private double figure(Series series, String suffix, int size)
      throws IOException, InterruptedException {
    String program = series.verb.program(suffix);
    List<String> command = new ArrayList<>();
    command.add(
        find(program).orElseThrow(() -> new IOException(program + " is missing.")).toString());
    command.addAll(sharedOptions(series));
    command.addAll(List.of("-s", "" + size, "-d", link.device(), "-i", "" + link.port()));
    host.gidIndex(link.device(), link.port(), link.local())
        .ifPresent(index -> command.addAll(List.of("-x", index)));
    command.add(link.peer().getHostAddress());
    String name = program + " -s " + size;

    Deadline deadline = Deadline.afterMillis(limitMillis);
    String output = outputOf(command, name);
    while (NO_SERVER.matcher(output).find()) {
      if (deadline.hasPassed()) {
        throw new IOException(name + " found no server within " + limitMillis + " ms.");
      }
      Thread.sleep(RETRY_MILLIS);
      output = outputOf(command, name);
    }
    Matcher row =
        Pattern.compile("(?m)^\\h*" + size + "(?:\\h+(\\d+(?:\\.\\d+)?)){" + COLUMN + "}(?!\\S)")
            .matcher(output);
    if (!row.find()) {
      throw new IOException(name + " printed no figures, but " + Printable.quote(endOf(output)));
    }
    return Double.parseDouble(row.group(1));
  }

  private static String endOf(String output) {
    String words = output.replaceAll("-{3,}", "").replaceAll("\\s+", " ").strip();
    return words.substring(Math.max(0, words.length() - 250));
  }

  private String outputOf(List<String> command, String name)
      throws IOException, InterruptedException {
    // A file, since reading a pipe has no time limit.
    Path log = Files.createTempFile("weft-perftest", ".txt");
    try {
      Process process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      try {
        if (!process.waitFor(limitMillis, TimeUnit.MILLISECONDS)) {
          throw new IOException(
              name + " did not finish within " + limitMillis + " ms (--timeout).");
        }
      } finally {
        process.destroyForcibly();
      }
      return Files.readString(log, StandardCharsets.ISO_8859_1);
    } finally {
      Files.deleteIfExists(log);
    }
  }
}
