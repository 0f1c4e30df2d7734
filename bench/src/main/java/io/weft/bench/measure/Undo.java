package io.weft.bench.measure;

import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/**
 * What a measurement must not leave behind. It is undone in reverse order when this is closed, or
 * when the JVM is told to end.
 */
public final class Undo implements AutoCloseable {
  private final Deque<AutoCloseable> steps = new ConcurrentLinkedDeque<>();
  private final ReentrantLock undoing = new ReentrantLock();
  private final Thread atExit = new Thread(this::undo, "weft-undo");

  public Undo() {
    Runtime.getRuntime().addShutdownHook(atExit);
  }

  public <T extends AutoCloseable> T add(T step) {
    steps.push(step);
    return step;
  }

  /** Makes a new folder in this one, to be deleted with all that it holds. */
  public Path newFolder(Path parent) throws IOException {
    Path folder = Files.createTempDirectory(parent, "weft-bench-");
    steps.push(() -> delete(folder));
    return folder;
  }

  /** The same for files that processes map: in memory if it can be, so that no disk is written. */
  public Path newMemoryFolder() throws IOException {
    Path memory = Path.of("/dev/shm");
    return newFolder(
        Files.isWritable(memory) ? memory : Path.of(System.getProperty("java.io.tmpdir")));
  }

  private static void delete(Path folder) throws IOException {
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path each : all.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(each);
      }
    }
  }

  private void undo() {
    undoing.lock();
    try {
      for (AutoCloseable step = steps.poll(); step != null; step = steps.poll()) {
        Quietly.close(step);
      }
    } finally {
      undoing.unlock();
    }
  }

  /** Throws {@link IllegalStateException} if the JVM is ending, so that nothing more is started. */
  @Override
  public void close() {
    undo();
    Runtime.getRuntime().removeShutdownHook(atExit);
  }
}
