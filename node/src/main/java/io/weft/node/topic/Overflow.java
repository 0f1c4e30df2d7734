package io.weft.node.topic;

import io.weft.core.metric.ProcessMetric;
import io.weft.node.memory.MemoryUse;
import io.weft.node.turn.DeferredTask;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The pages of one log that have left its ring while a subscriber still needs them. */
final class Overflow {
  /** The heap that a page takes even when its bytes are on disk. */
  private static final int PAGE_BYTES = 136;

  private final NavigableMap<Long, Page> pages = new TreeMap<>();
  private final TopicLogs logs;

  private final int pageSize;

  /** One page: in the heap if {@code bytes} is set, and otherwise on disk or on its way there. */
  private static final class Page {
    byte @Nullable [] bytes;
    @Nullable RecordPosition first;
    long place;
    boolean isBeingWritten;
    boolean isDropped;
  }

  Overflow(TopicLogs logs, int pageSize) {
    this.logs = logs;
    this.pageSize = pageSize;
  }

  /**
   * Keeps the page at a log position.
   *
   * @param first the first record that starts in it, if any does
   * @param onLoss is called later if the page cannot be written to disk
   */
  void add(
      long position, byte[] bytes, @Nullable RecordPosition first, Consumer<IOException> onLoss) {
    ProcessMetric.SPILLED_BYTES.add(pageSize);
    Page page = new Page();
    page.first = first;
    pages.put(position, page);
    logs.account.charge(MemoryUse.INDEX, PAGE_BYTES);
    if (logs.mayKeepInHeap(pageSize)) {
      page.bytes = bytes;
      logs.account.charge(MemoryUse.OVERFLOW, pageSize);
      return;
    }
    long place = logs.file.reserve(pageSize);
    page.place = place;
    Host.Job<Boolean> write = () -> logs.file.write(place, List.of(ByteBuffer.wrap(bytes)));
    if (logs.isDiskOverrun()) {
      writeAtOnce(write, onLoss);
      return;
    }
    page.isBeingWritten = true;
    logs.account.charge(MemoryUse.SPILLING, pageSize);
    logs.scheduler
        .host()
        .offload(
            Host.Line.SPILL,
            write,
            written -> onWritten(page),
            failure -> {
              onWritten(page);
              onLoss.accept(failure);
            });
  }

  /**
   * Writes a page on the node's thread, and so blocks it. A large message for many wildcards is
   * copied into each log within one turn, so only waiting for the disk can bound the memory that it
   * takes.
   */
  private void writeAtOnce(Host.Job<Boolean> write, Consumer<IOException> onLoss) {
    try {
      write.run();
    } catch (IOException e) {
      logs.scheduler.soon(new DeferredTask(() -> onLoss.accept(e)));
    }
  }

  private void onWritten(Page page) {
    logs.account.charge(MemoryUse.SPILLING, -pageSize);
    page.isBeingWritten = false;
    if (page.isDropped) {
      logs.file.free(page.place, pageSize);
    }
  }

  boolean isEmpty() {
    return pages.isEmpty();
  }

  /** Whether the heap can keep track of another page. */
  boolean hasRoom() {
    long bytes = (long) pages.size() * PAGE_BYTES;
    long heap = logs.account.heap();
    return bytes < heap / 8 && (bytes < heap / 1024 || logs.account.freeOfBacklog() > 0);
  }

  boolean holds(long position) {
    return pages.containsKey(position);
  }

  /** Where the oldest page starts. */
  long start() {
    return pages.isEmpty() ? Long.MAX_VALUE : pages.firstKey();
  }

  /** The first record that starts in the page at a position, if there is such a page and record. */
  @Nullable RecordPosition firstIn(long position) {
    Page page = pages.get(position);
    return page == null ? null : page.first;
  }

  /** Hands over some bytes of one page, at once or when they have been read. */
  void load(long position, int length, Consumer<byte[]> onLoaded, Consumer<IOException> onFailure) {
    int offset = (int) position & (pageSize - 1);
    Page page = Objects.requireNonNull(pages.get(position - offset));
    byte[] bytes = page.bytes;
    if (bytes != null) {
      onLoaded.accept(
          length == pageSize ? bytes : Arrays.copyOfRange(bytes, offset, offset + length));
    } else {
      long place = page.place + offset;
      logs.scheduler
          .host()
          .offload(Host.Line.SPILL, () -> logs.file.read(place, length), onLoaded, onFailure);
    }
  }

  /** Drops the pages that lie wholly before a position. */
  void dropBefore(long position) {
    while (!pages.isEmpty() && pages.firstKey() + pageSize <= position) {
      Page page = pages.pollFirstEntry().getValue();
      page.isDropped = true;
      logs.account.charge(MemoryUse.INDEX, -PAGE_BYTES);
      if (page.bytes != null) {
        logs.account.charge(MemoryUse.OVERFLOW, -pageSize);
      } else if (!page.isBeingWritten) {
        logs.file.free(page.place, pageSize);
      }
    }
  }
}
