package io.weft.bench.frozen;

import io.weft.bench.frozen.Board.Cell;
import io.weft.bench.measure.Signal;
import io.weft.cli.Main;
import io.weft.cli.NodeProcess;
import io.weft.cli.demo.NumberedMessages;
import io.weft.cli.process.ChildJvm;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The processes of one trial: a node, four subscribers and a publisher. For one thread. */
final class Cast implements AutoCloseable {
  static final String TOPIC = "bench.frozen";

  private static final List<String> NODE_FLAGS = List.of("-Xms512m", "-Xmx512m");
  private static final List<String> CLIENT_FLAGS = List.of("-Xms256m", "-Xmx256m");

  /** A frozen subscriber stays connected, and one that loses its link anyway fails the trial. */
  private static final String OPTIONS =
      "?connectionTTL=3600000&callTimeout=3600000&reconnectAttempts=0";

  private final Deque<ChildJvm> children = new ArrayDeque<>();
  private final Path file = Files.createTempFile("weft-bench-", ".board");
  private final Board board = new Board(file);

  /** A stopped process would not notice that this one has ended. */
  private final Thread thawAtExit = new Thread(() -> Quietly.close(this::thaw));

  private volatile long lastPid;
  private volatile boolean frozen;

  Cast() throws IOException {
    file.toFile().deleteOnExit();
    Runtime.getRuntime().addShutdownHook(thawAtExit);
  }

  Board board() {
    return board;
  }

  void start(String scheme, Policy policy) throws IOException, InterruptedException {
    String[] command = {
      "node",
      "--in-memory",
      "--port=0",
      "--spill-limit=64GiB",
      "--topic-policies=" + TOPIC + "=" + policy
    };
    String url =
        NodeProcess.awaitUrl(add("node", NODE_FLAGS, Main.class, command), scheme) + OPTIONS;
    for (int i = 0; i < Board.SUBSCRIBERS; i++) {
      String[] arguments = {url, file.toString(), Integer.toString(i)};
      ChildJvm subscriber = add("subscriber " + (i + 1), CLIENT_FLAGS, Subscriber.class, arguments);
      lastPid = Long.parseLong(subscriber.awaitLine(Subscriber.READY));
    }
    await(
        "all have subscribed",
        () -> board.first(Board.SUBSCRIBERS, Cell.SUBSCRIBED).allMatch(each -> each == 1));
    board.set(Cell.PACERS, 0, Board.SUBSCRIBERS);
    add("publisher", CLIENT_FLAGS, Publisher.class, url, file.toString());
  }

  private ChildJvm add(String name, List<String> flags, Class<?> main, String... arguments)
      throws IOException {
    children.push(ChildJvm.start(name, flags, main, arguments));
    return children.element();
  }

  /** Ends the publisher, and waits until every subscriber has its last message. */
  void finish() throws IOException, InterruptedException {
    board.set(Cell.PACERS, 0, -1);
    children.element().awaitSuccess();
    long count = board.get(Cell.PUBLISHED, 0);
    await(
        "all have the last message",
        () -> board.first(Board.SUBSCRIBERS, Cell.POSITION).allMatch(each -> each == count));
  }

  interface Condition {
    boolean holds() throws IOException;
  }

  /** Throws if a process has failed, or patience runs out. */
  void await(String what, Condition condition) throws IOException, InterruptedException {
    Deadline deadline = Deadline.afterMillis(NumberedMessages.PATIENCE_MILLIS);
    while (true) {
      for (ChildJvm child : children) {
        child.checkNotFailed();
      }
      if (condition.holds()) {
        return;
      }
      if (deadline.hasPassed()) {
        throw new IOException("Waited in vain until " + what);
      }
      Thread.sleep(10);
    }
  }

  /** Stops the last subscriber. */
  void freeze() throws IOException {
    frozen = true;
    Signal.STOP.sendTo(lastPid);
  }

  void thaw() throws IOException {
    if (frozen) {
      Signal.CONT.sendTo(lastPid);
      frozen = false;
    }
  }

  /** The size of the node's spill file, which has no name and so is found by its descriptor. */
  static long bytesOnDisk() throws IOException {
    long bytes = 0;
    for (ProcessHandle child : ProcessHandle.current().children().toList()) {
      File[] descriptors = new File("/proc/" + child.pid() + "/fd").listFiles();
      for (File descriptor : descriptors == null ? new File[0] : descriptors) {
        try {
          if (Files.readSymbolicLink(descriptor.toPath()).toString().contains(".spill")) {
            bytes += descriptor.length();
          }
        } catch (NoSuchFileException closedSince) {
          // It holds nothing, then.
        }
      }
    }
    return bytes;
  }

  @Override
  public void close() {
    Quietly.close(this::thaw);
    children.forEach(ChildJvm::close);
    Runtime.getRuntime().removeShutdownHook(thawAtExit);
  }
}
