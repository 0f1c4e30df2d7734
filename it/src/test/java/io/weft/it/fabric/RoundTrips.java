package io.weft.it.fabric;

import io.weft.core.transport.InProcess;
import io.weft.core.transport.Link;
import io.weft.it.Schemes;
import io.weft.it.jms.Background;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Prints a link's round trip beside those of perftest. It is run by {@code softroce/round-trips},
 * and needs two processors, since both ends poll without a pause.
 */
final class RoundTrips {
  private static final int SIZE = 128;
  private static final int WARM_UP = 100_000;
  private static final int TRIPS = 5_000;
  private static final int ROUNDS = 3;

  private RoundTrips() {}

  public static void main(String[] none) throws Exception {
    System.out.printf(
        "Median round trips of %d bytes, in microseconds. EMULATED: Soft-RoCE in QEMU.%n", SIZE);
    String row = "%12s %12s %12s %20s%n";
    try (Rig rig = new Rig()) {
      InProcess.Pair pair = rig.pair();
      linkMicros(pair, WARM_UP);
      System.out.printf(row, "ib_read_lat", "ib_send_lat", "Link", "Link / ib_send_lat");
      for (int round = 0; round < ROUNDS; round++) {
        double read = perftestMicros("ib_read_lat");
        double send = 2 * perftestMicros("ib_send_lat"); // It prints half a round trip.
        double link = linkMicros(pair, TRIPS);
        System.out.printf("%12.0f %12.0f %12.0f %20.2f%n", read, send, link, link / send);
      }
    }
  }

  private static double linkMicros(InProcess.Pair pair, int trips) throws Exception {
    Background<Boolean> echo = Background.start(() -> echo(pair.node(), trips));
    ByteBuffer bytes = ByteBuffer.allocate(SIZE);
    long[] nanos = new long[trips];
    for (int trip = 0; trip < trips; trip++) {
      long start = System.nanoTime();
      send(pair.client(), bytes);
      receive(pair.client(), bytes);
      nanos[trip] = System.nanoTime() - start;
    }
    echo.result();
    Arrays.sort(nanos);
    return nanos[trips / 2] / 1000.0;
  }

  private static boolean echo(Link link, int trips) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(SIZE);
    for (int trip = 0; trip < trips; trip++) {
      receive(link, bytes);
      send(link, bytes);
    }
    return true;
  }

  private static void send(Link link, ByteBuffer bytes) throws IOException {
    bytes.clear();
    while (link.offer(bytes) == 0) {
      Rig.tend(link);
    }
  }

  private static void receive(Link link, ByteBuffer bytes) throws IOException {
    bytes.clear();
    while (bytes.hasRemaining()) {
      link.poll(bytes);
    }
  }

  /** Runs a server and its client, and returns what the client calls typical, its median. */
  private static double perftestMicros(String program) throws Exception {
    String command = "%s --rdma_cm --CPU-freq --size=%d --iters=%d".formatted(program, SIZE, TRIPS);
    String script =
        """
        %1$s >/dev/null &
        until rdma resource show cm_id | grep -q 'LISTEN.*%2$s'; do kill -0 $!; sleep 0.2; done
        %1$s %3$s
        wait $!
        """
            .formatted(command, program, Schemes.host());
    String output = Guests.run(new ProcessBuilder("sh", "-ec", script)).orFail();
    // Bytes, iterations, least, most, typical.
    Matcher row =
        Pattern.compile("%d\\s+%d\\s+\\S+\\s+\\S+\\s+(\\S+)".formatted(SIZE, TRIPS))
            .matcher(output);
    if (!row.find()) {
      throw new IOException(program + " printed no result:\n" + output);
    }
    return Double.parseDouble(row.group(1));
  }
}
