package io.weft.node.topic;

import io.weft.core.metric.Metric;
import java.io.IOException;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The pages of one log that have left its ring while a subscriber still needs them. */
final class Overflow {
  private final NavigableMap<Long, Page> pages = new TreeMap<>();
  private final Logs logs;
  private final int pageSize;

  /** In the heap if its place is negative; else on disk, or on its way there. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Page(byte @Nullable [] bytes, int place, @Nullable Milestone first) {}

  Overflow(Logs logs, int pageSize) {
    this.logs = logs;
    this.pageSize = pageSize;
  }

  /**
   * Keeps the page at a log position.
   *
   * @param first the first record that starts in it, if any does
   * @param onLoss hears if the disk refuses it
   */
  void add(long position, byte[] bytes, @Nullable Milestone first, Consumer<IOException> onLoss) {
    Metric.SPILLED_BYTES.add(pageSize);
    if (logs.tryKeepInMemory(pageSize)) {
      pages.put(position, new Page(bytes, -1, first));
      return;
    }
    int place = logs.file.reserve();
    pages.put(position, new Page(null, place, first));
    logs.addSpilling(pageSize);
    logs.agenda
        .host()
        .offload(
            () -> logs.file.write(place, bytes),
            written -> logs.addSpilling(-pageSize),
            failure -> {
              logs.addSpilling(-pageSize);
              onLoss.accept(failure);
            });
  }

  boolean isEmpty() {
    return pages.isEmpty();
  }

  boolean holds(long position) {
    return pages.containsKey(position);
  }

  /** Where the oldest page starts. */
  long start() {
    return pages.isEmpty() ? Long.MAX_VALUE : pages.firstKey();
  }

  /** The first record that starts in the page at a position, if there is such a page and record. */
  @Nullable Milestone firstIn(long position) {
    Page page = pages.get(position);
    return page == null ? null : page.first();
  }

  /** Hands over the page at a log position, at once or when it has been read. */
  void load(long position, Consumer<byte[]> onLoaded, Consumer<IOException> onFailure) {
    Page page = Objects.requireNonNull(pages.get(position));
    if (page.bytes() != null) {
      onLoaded.accept(page.bytes());
    } else {
      logs.agenda.host().offload(() -> logs.file.read(page.place(), pageSize), onLoaded, onFailure);
    }
  }

  /** Drops the pages that lie wholly before a position. */
  void dropBefore(long position) {
    while (!pages.isEmpty() && pages.firstKey() + pageSize <= position) {
      Page page = pages.pollFirstEntry().getValue();
      if (page.place() < 0) {
        logs.returnMemory(pageSize);
      } else if (logs.file.free(page.place())) {
        logs.agenda.host().dispose(logs.file::close);
      }
    }
  }
}
