package io.weft.it.faults;

import io.weft.cli.Weft;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;

/** The process in the clients' namespace. It answers each line from {@link Clients} with one. */
final class ClientsMain {
  private ClientsMain() {}

  /** Takes the history's file, the seed, and each node's host and port. */
  public static void main(String[] arguments) {
    try {
      History history = new History(Path.of(arguments[0]));
      List<String> nodes = List.of(arguments).subList(2, arguments.length);
      Workload workload = new Workload(history, nodes, Long.parseLong(arguments[1]));
      BufferedReader in =
          new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        System.out.println(answer(line.split(" ", -1), workload, history));
      }
    } catch (Exception | AssertionError e) {
      Thread.getAllStackTraces()
          .forEach((thread, stack) -> System.err.println(thread.getName() + " " + List.of(stack)));
      e.printStackTrace();
    } finally {
      Runtime.getRuntime().halt(0);
    }
  }

  private static String answer(String[] words, Workload workload, History history)
      throws Exception {
    switch (words[0]) {
      case "stat" -> {
        String url =
            "tcp://" + words[1] + "?connectTimeout=2000&reconnectAttempts=0&followLeader=false";
        return new Weft().run("stat", "--json", "--url", url).out().strip();
      }
      case "finish" -> {
        return "" + workload.finish();
      }
      case "hold" -> workload.holdBranch();
      case "progress" -> workload.awaitProgress();
      case "sweep" -> workload.sweep();
      case "note" -> history.note(Event.Kind.valueOf(words[1]));
      default -> throw new IllegalArgumentException(words[0]);
    }
    return "done";
  }
}
