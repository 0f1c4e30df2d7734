package io.weft.it.faults;

import io.weft.cli.Weft;
import io.weft.client.ClientException;
import io.weft.client.io.EngineDriver;
import io.weft.client.io.ThreadedDriver;
import io.weft.core.codec.Encoder;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.ConnectionUrl;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The process in the clients' namespace. It answers each line from {@link Clients} with one. */
final class ClientsMain {
  private final Shape shape;
  private final History history;
  private final Workload workload;
  private CompletableFuture<Weft.Outcome> command = new CompletableFuture<>();

  private ClientsMain(Path historyFile, long seed, Shape shape) throws Exception {
    this.shape = shape;
    history = new History(historyFile);
    workload = new Workload(history, shape, seed);
  }

  /** Takes the history's file, the seed, and the shape. */
  public static void main(String[] arguments) {
    try {
      ClientsMain clients =
          new ClientsMain(
              Path.of(arguments[0]), Long.parseLong(arguments[1]), Shape.valueOf(arguments[2]));
      BufferedReader in =
          new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        System.out.println(clients.answer(line.split(" ", -1)));
      }
    } catch (Exception | AssertionError e) {
      Thread.getAllStackTraces()
          .forEach((thread, stack) -> System.err.println(thread.getName() + " " + List.of(stack)));
      e.printStackTrace();
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }

  private String answer(String[] words) throws Exception {
    switch (words[0]) {
      case "stat" -> {
        return new Weft().run("stat", "--json", "--url", urlOfOnly(words[1])).out().strip();
      }
      case "snapshot" -> {
        Encoder bytes = new Encoder(1024);
        Reply.CODEC.write(snapshot(words[1]), bytes);
        return HexFormat.of().formatHex(bytes.toArray());
      }
      case "replica" -> begin(words);
      case "outcome" -> {
        Weft.Outcome outcome = command.join();
        return outcome.status() == 0 ? "" : outcome.toString().replaceAll("\\R", " ");
      }
      case "finish" -> {
        return "" + workload.finish();
      }
      case "hold" -> workload.holdBranch();
      case "progress" -> workload.awaitProgress();
      case "sweep" -> workload.sweep();
      case "note" -> history.note(Event.Kind.valueOf(words[1]), Integer.parseInt(words[2]));
      default -> throw new IllegalArgumentException(words[0]);
    }
    return "done";
  }

  private static String urlOfOnly(String endpoint) {
    return "tcp://" + endpoint + "?connectTimeout=2000&reconnectAttempts=0&followLeader=false";
  }

  private static Reply snapshot(String endpoint) {
    try {
      EngineDriver driver =
          ThreadedDriver.connectForStats(ConnectionUrl.parse(urlOfOnly(endpoint)));
      try {
        return driver.call(new Request.GetSnapshot(100));
      } finally {
        driver.close();
      }
    } catch (ClientException e) {
      return new Reply.Failed(ErrorCode.UNAVAILABLE, e.toString());
    }
  }

  private void begin(String[] words) {
    String[] arguments =
        Stream.concat(Stream.of(words), Stream.of("--url", shape.url("tcp")))
            .toArray(String[]::new);
    command =
        CompletableFuture.supplyAsync(
            () -> new Weft().run(arguments), work -> new Thread(work, "operator").start());
  }
}
