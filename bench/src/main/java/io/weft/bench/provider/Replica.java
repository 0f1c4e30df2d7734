package io.weft.bench.provider;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.weft.bench.measure.Signal;
import io.weft.cli.Main;
import io.weft.cli.NodeProcess;
import io.weft.cli.process.ChildJvm;
import io.weft.cli.process.Console;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** One process of a replica. For one thread, though any may close it. */
final class Replica implements AutoCloseable {
  /** How all of a group's replicas are started: the class that runs the command, and the flags. */
  record Launch(Class<?> main, List<String> jvmFlags, List<String> nodeFlags) {}

  /** What stays the same from one of a replica's processes to the next. */
  record Seat(Launch launch, String name, String group, int port, Path data) {
    String url(String scheme) {
      return scheme + "://" + Ports.LOOPBACK + ":" + port;
    }
  }

  private final Seat seat;
  private final ChildJvm child;
  private final Optional<ProcessHandle> process;

  Replica(Seat seat) throws IOException {
    this.seat = seat;
    Launch launch = seat.launch();
    Stream<String> own =
        Stream.of(
            "node",
            "--name=" + seat.name(),
            "--replicas=" + seat.group(),
            "--bind=" + Ports.LOOPBACK,
            "--port=" + seat.port(),
            "--data=" + seat.data());
    String[] words = Stream.concat(own, launch.nodeFlags().stream()).toArray(String[]::new);
    child = ChildJvm.start("replica " + seat.name(), launch.jvmFlags(), launch.main(), words);
    process = ProcessHandle.of(child.pid());
  }

  Seat seat() {
    return seat;
  }

  long pid() {
    return child.pid();
  }

  void awaitReady() throws IOException {
    NodeProcess.awaitUrl(child, "tcp");
  }

  /** The group as this replica sees it, or nothing if it cannot say now. Throws if it has died. */
  JsonNode view() throws IOException {
    child.checkNotFailed();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Console console =
        new Console(
            Map.of(),
            InputStream.nullInputStream(),
            out,
            new PrintStream(OutputStream.nullOutputStream()),
            false,
            question -> Optional.empty());
    return Main.execute(
                console, "stat", "--json", "--url=" + seat.url("tcp") + "?followLeader=false")
            == 0
        ? new ObjectMapper().readTree(out.toByteArray()).path("replicas")
        : MissingNode.getInstance();
  }

  /** Sends SIGSTOP, and returns once the process has stopped. Needs Linux. */
  void freeze() throws IOException, InterruptedException {
    Signal.STOP.sendTo(child.pid());
    Path status = Path.of("/proc/" + child.pid() + "/status");
    while (!Files.readString(status).contains("State:\tT")) {
      Thread.sleep(1);
    }
  }

  /** Sends SIGKILL, which ends a frozen process too, and returns once it has gone. */
  void kill() {
    process.ifPresent(ProcessHandle::destroyForcibly);
    child.close();
  }

  @Override
  public void close() {
    kill();
  }
}
