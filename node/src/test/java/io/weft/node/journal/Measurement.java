package io.weft.node.journal;

import io.weft.core.ring.Region;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/**
 * Measures the journal on a real disk. The arguments are an unused folder and a count of entries.
 */
final class Measurement implements Host {
  private static final byte[] BODY = new byte[1024];
  private static final long SECONDS = 3;

  private final Map<Line, ExecutorService> lines = new EnumMap<>(Line.class);
  private final BlockingQueue<Runnable> answers = new LinkedBlockingQueue<>();
  private final Journal journal;
  private long confirmed;

  private Measurement(Path folder) throws IOException {
    journal =
        Journal.open(FileDisk.open(folder), 0, 64 << 20, (id, n, held, bytes, at, size) -> {});
    journal.start(
        this,
        failure -> {
          throw new UncheckedIOException(failure);
        });
  }

  public static void main(String[] arguments) throws Exception {
    Path folder = Files.createDirectory(Path.of(arguments[0]));
    int count = Integer.parseInt(arguments[1]);
    new Random(1).nextBytes(BODY);
    report("bare 16 KiB write and fdatasync", bareSyncs(folder.resolve("bare")), "a second");
    report("1 producer", new Measurement(folder.resolve("1")).sends(1), "entries a second");
    report("16 producers", new Measurement(folder.resolve("16")).sends(16), "entries a second");
    report("stream", new Measurement(folder.resolve("stream")).stream(count), "MB a second");

    long heap = usedHeap();
    long start = System.nanoTime();
    Measurement restarted = new Measurement(folder.resolve("stream"));
    report("restart", secondsSince(start), "seconds");
    report("heap", (double) (usedHeap() - heap) / count, "bytes an entry");
    restarted.stop();
  }

  private static double bareSyncs(Path path) throws IOException {
    int size = 32 << 20;
    Files.write(path, new byte[size]);
    try (FileChannel file = FileChannel.open(path, StandardOpenOption.WRITE)) {
      file.force(true);
      ByteBuffer bytes = ByteBuffer.allocateDirect(16 * BODY.length);
      long syncs = 0;
      for (long start = System.nanoTime(); secondsSince(start) < SECONDS; syncs++) {
        file.write(bytes.clear(), syncs * bytes.capacity() % size);
        file.force(false);
      }
      return (double) syncs / SECONDS;
    }
  }

  private double sends(int producers) throws InterruptedException {
    long start = System.nanoTime();
    for (int i = 0; i < producers; i++) {
      send(start);
    }
    stop();
    return confirmed / secondsSince(start);
  }

  private void send(long start) {
    journal.add(1, BODY, 0, BODY, BODY.length);
    journal.whenSynced(
        () -> {
          confirmed++;
          if (secondsSince(start) < SECONDS) {
            send(start);
          }
        });
  }

  private double stream(int count) throws InterruptedException {
    long start = System.nanoTime();
    for (int i = 0; i < count; i++) {
      journal.add(1, BODY, 0, BODY, BODY.length);
      if (i % 256 == 0) {
        journal.flush();
        while (!answers.isEmpty() || !journal.isKeepingUp()) {
          turn();
        }
      }
    }
    stop();
    return 1e-6 * count * BODY.length / secondsSince(start);
  }

  private void turn() throws InterruptedException {
    answers.take().run();
    journal.flush();
  }

  private void stop() throws InterruptedException {
    journal.flush();
    while (!journal.isIdle()) {
      turn();
    }
    journal.close();
    lines.values().forEach(ExecutorService::shutdown);
  }

  private static long usedHeap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  private static double secondsSince(long start) {
    return (System.nanoTime() - start) / 1e9;
  }

  private static void report(String what, double value, String unit) {
    System.out.printf(Locale.ROOT, "%s: %.2f %s%n", what, value, unit);
  }

  @Override
  public <T> void offload(
      Line line, Job<T> job, Consumer<T> onDone, Consumer<IOException> onFailure) {
    lines
        .computeIfAbsent(line, each -> Executors.newSingleThreadExecutor())
        .execute(
            () -> {
              try {
                T result = job.run();
                answers.add(() -> onDone.accept(result));
              } catch (IOException e) {
                answers.add(() -> onFailure.accept(e));
              }
            });
  }

  @Override
  public long millis() {
    return System.currentTimeMillis();
  }

  @Override
  public Region allocate(int size) {
    return Region.allocate(size);
  }
}
