package io.weft.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.durability.KillableNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The test's handle on {@link ClientsMain}, which runs the {@link Workload}. */
final class Clients implements AutoCloseable {
  private final Process process;

  Clients(Network network, Path history, Path log, long seed) throws IOException {
    List<String> command = new ArrayList<>(network.launcher(Network.CLIENTS));
    command.addAll(KillableNode.java(KillableNode.QUICK_START, ClientsMain.class));
    command.addAll(List.of(history.toString(), "" + seed));
    Network.REPLICAS.forEach(name -> command.add(Replicas.endpoint(name)));
    process = new ProcessBuilder(command).redirectError(log.toFile()).start();
  }

  /** What {@code weft stat --json} prints for a replica, which is nothing if it fails. */
  String stat(String replica) throws IOException {
    return ask("stat " + Replicas.endpoint(replica));
  }

  void holdBranch() throws IOException {
    ask("hold");
  }

  void awaitProgress() throws IOException {
    ask("progress");
  }

  void note(Event.Kind kind) throws IOException {
    ask("note " + kind);
  }

  boolean finish() throws IOException {
    return Boolean.parseBoolean(ask("finish"));
  }

  void sweep() throws IOException {
    ask("sweep");
  }

  private String ask(String line) throws IOException {
    process.outputWriter().append(line).append('\n').flush();
    String answer = process.inputReader().readLine();
    assertThat(answer).withFailMessage("The clients failed at \"%s\"", line).isNotNull();
    return answer;
  }

  @Override
  public void close() {
    KillableNode.innermost(process).destroyForcibly();
    process.onExit().join();
  }
}
