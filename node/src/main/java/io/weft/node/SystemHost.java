package io.weft.node;

import io.weft.core.codec.HeapRegions;
import io.weft.core.ring.Region;
import io.weft.core.settings.Printable;
import io.weft.core.wait.Quietly;
import io.weft.node.hello.TransportAcceptors;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The real {@link Host}: the system's clock, and threads for jobs that exist while a node runs. */
public final class SystemHost implements Host {
  private final ProcessShare share;
  private final LongSupplier nanoClock;
  private volatile @Nullable TransportAcceptors transports;
  private final Map<Line, ExecutorService> lines = new EnumMap<>(Line.class);
  private final List<Thread> threads = new CopyOnWriteArrayList<>();

  private Executor node = Runnable::run;
  private int outstanding;
  private long kept;

  SystemHost(ProcessShare share) {
    this(System::nanoTime, share);
  }

  public SystemHost(LongSupplier nanoClock) {
    this(nanoClock, new ProcessShare(1));
  }

  public SystemHost(LongSupplier nanoClock, ProcessShare share) {
    this.share = share;
    this.nanoClock = nanoClock;
  }

  /**
   * Runs the callbacks of jobs on {@code nodeThread} from now on. Called before that thread starts.
   */
  public void start(Executor nodeThread) {
    node = nodeThread;
    transports = null;
  }

  /**
   * Allocates rings through these transports from now on, so that their clients can share them. Any
   * thread may call.
   */
  void allocateWith(TransportAcceptors open) {
    transports = open;
  }

  public boolean isIdle() {
    return outstanding == 0;
  }

  public void stop() {
    lines.values().forEach(ExecutorService::shutdown);
    threads.forEach(thread -> Quietly.join(thread, 10_000));
    lines.clear();
    threads.clear();
    shareHeap(0);
  }

  private ExecutorService open(Line line) {
    return Executors.newSingleThreadExecutor(
        work -> {
          Thread thread =
              PartitionThread.daemon("weft-node-" + line.name().toLowerCase(Locale.ROOT), work);
          threads.add(thread);
          return thread;
        });
  }

  @Override
  public long millis() {
    return System.currentTimeMillis();
  }

  @Override
  public long nanos() {
    return nanoClock.getAsLong();
  }

  @Override
  public <T> void offload(
      Line line, Job<T> job, Consumer<T> onDone, Consumer<IOException> onFailure) {
    outstanding++;
    Executor replyTo = node;
    lines
        .computeIfAbsent(line, this::open)
        .execute(
            () -> {
              Runnable answer = attempt(job, onDone, onFailure);
              replyTo.execute(
                  () -> {
                    outstanding--;
                    answer.run();
                  });
            });
  }

  private static <T> Runnable attempt(
      Job<T> job, Consumer<T> onDone, Consumer<IOException> onFailure) {
    try {
      T result = job.run();
      return () -> onDone.accept(result);
    } catch (IOException e) {
      return () -> onFailure.accept(e);
    } catch (RuntimeException | OutOfMemoryError e) {
      return () -> onFailure.accept(new IOException(Printable.reason(e), e));
    }
  }

  @Override
  public Region allocate(int size) {
    TransportAcceptors open = transports;
    return open == null ? Region.allocate(size) : open.allocate(size);
  }

  @Override
  public int largestRing() {
    TransportAcceptors open = transports;
    return open == null ? Integer.MAX_VALUE : open.largestRing();
  }

  @Override
  public PathMode pathMode() {
    return PathMode.valueOf(System.getProperty("weft.paths", PathMode.AFTER_STEADY_TRAFFIC.name()));
  }

  @Override
  public long shareHeap(long now) {
    long change = now - kept;
    kept = now;
    return share.addKept(change);
  }

  @Override
  public long maxHeap() {
    return share.heap();
  }

  /** Every collector but the serial and the parallel one is taken to lay out arrays as G1 does. */
  @Override
  public HeapRegions regions() {
    boolean isContiguous =
        ModuleLayer.boot().findModule("java.management").isPresent()
            && ManagementFactory.getGarbageCollectorMXBeans().stream()
                .anyMatch(each -> List.of("Copy", "PS Scavenge").contains(each.getName()));
    return isContiguous ? HeapRegions.NONE : HeapRegions.ofG1(Runtime.getRuntime().maxMemory());
  }
}
