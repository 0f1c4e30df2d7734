package io.weft.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Decoder;
import io.weft.core.protocol.Reply;
import io.weft.it.durability.KillableNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** The test's handle on {@link ClientsMain}, which runs the {@link Workload}. */
final class Clients implements AutoCloseable {
  private final Process process;

  Clients(Shape shape, Network network, Path history, Path log, long seed) throws IOException {
    List<String> command = new ArrayList<>(network.launcher(Network.CLIENTS));
    command.addAll(KillableNode.java(KillableNode.QUICK_START, ClientsMain.class));
    command.addAll(List.of(history.toString(), "" + seed, shape.name()));
    process = new ProcessBuilder(command).redirectError(log.toFile()).start();
  }

  /** What {@code weft stat --json} prints for a replica, which is nothing if it fails. */
  String stat(String replica) throws IOException {
    return ask("stat " + Replicas.endpoint(replica));
  }

  /** A machine's snapshot, or else why it has given none. */
  Reply snapshot(String machine) throws IOException {
    byte[] bytes = HexFormat.of().parseHex(ask("snapshot " + Replicas.endpoint(machine)));
    return Reply.CODEC.read(new Decoder(bytes));
  }

  /** Starts {@code weft replica} with these words. */
  void beginCommand(String words) throws IOException {
    ask("replica " + words);
  }

  /** Waits for that command to end. Returns why it has failed, or nothing. */
  String awaitCommand() throws IOException {
    return ask("outcome");
  }

  void holdBranch() throws IOException {
    ask("hold");
  }

  void awaitProgress() throws IOException {
    ask("progress");
  }

  void note(Event.Kind kind, List<Integer> partitions) throws IOException {
    for (int partition : partitions) {
      ask("note " + kind + " " + partition);
    }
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
