package io.weft.it.fabric;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;

/** The packets that crossed the guests' wire, by the phases that a guest has marked. */
final class Capture {
  private static final int DISCARD_PORT = 9;

  record Row(
      String phase,
      String kind,
      String source,
      String target,
      int trafficClass,
      int ttl,
      long packets,
      long bytes) {}

  private final List<Row> rows;

  private Capture(List<Row> rows) {
    this.rows = rows;
  }

  /** For a guest other than the first: starts a phase. */
  static void mark(String phase) throws IOException {
    byte[] text = phase.getBytes(StandardCharsets.UTF_8);
    try (DatagramSocket socket = new DatagramSocket()) {
      socket.send(
          new DatagramPacket(text, text.length, new InetSocketAddress(Guests.FIRST, DISCARD_PORT)));
    }
  }

  /** Reads a file, and prints its table. */
  static Capture read(Path file) throws IOException, InterruptedException {
    String table =
        Guests.run(new ProcessBuilder("softroce/opcodes", "--phases", file.toString())).orFail();
    System.out.print("Phase, kind, source, target, traffic class, TTL, packets, bytes:\n" + table);
    return new Capture(table.lines().map(line -> parse(line.split(" "))).toList());
  }

  private static Row parse(String[] words) {
    return new Row(
        words[0],
        words[1],
        words[2],
        words[3],
        Integer.parseInt(words[4]),
        Integer.parseInt(words[5]),
        Long.parseLong(words[6]),
        Long.parseLong(words[7]));
  }

  /** The rows whose phase and kind match these patterns. */
  List<Row> rows(String phases, String kinds) {
    return rows.stream()
        .filter(row -> row.phase.matches(phases) && row.kind.matches(kinds))
        .toList();
  }
}
