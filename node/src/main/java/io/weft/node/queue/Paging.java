package io.weft.node.queue;

import io.weft.core.codec.Decoder;
import io.weft.core.settings.Printable;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.store.SpillFile;
import io.weft.node.turn.Host;
import io.weft.node.turn.Scheduler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves waiting messages that are not journalled to a spill file, unsynced, when it takes much of
 * the heap. The largest backlogs go first, each from its oldest message on. For the node's thread.
 */
public final class Paging {
  /** Small messages of one chunk are written together, up to about this many bytes. */
  private static final int EXTENT_BYTES = 256 * 1024;

  /** The queues that may have messages which are only in the heap. */
  private final Set<MessageQueue> queues = new LinkedHashSet<>();

  private final Scheduler scheduler;
  private final MessageHeap heap;
  private final MemoryAccount account;
  private final @Nullable SpillFile file;
  private final long limit;

  /** The footprint of the messages that are being written. */
  private long writing;

  /** After a failed write nothing is tried until the next tick. */
  private boolean isPaused;

  private boolean hasWarned;

  /** Some messages of one chunk, and where they are being written. */
  private record Write(
      MessageQueue queue, List<Slot> slots, List<StoredMessage> messages, SpillExtent extent) {}

  /**
   * Pages nothing until it is needed.
   *
   * @param file null on a node without a folder, which does not page
   * @param limit the most that one queue may have in the file
   */
  public Paging(Scheduler scheduler, MessageHeap heap, @Nullable SpillFile file, long limit) {
    this.scheduler = scheduler;
    this.heap = heap;
    this.file = file;
    this.limit = limit;
    account = heap.account();
  }

  /** Whether messages that are only in the heap will leave it when it is needed. */
  public boolean isAvailable() {
    return file != null && !isPaused;
  }

  long limit() {
    return limit;
  }

  /** The bytes of waiting messages that would stay in the heap if paging did all that it can. */
  public long unpageable() {
    return isAvailable() ? Math.min(heap.waiting(), floor()) : heap.waiting();
  }

  /**
   * The bytes below which nothing is paged, since that much is in flight even to consumers that
   * keep up.
   */
  private long floor() {
    return Math.min(heap.limit() / 8, account.heap() / 64);
  }

  /** Registers a queue that has gained a message which is only in the heap. */
  void watch(MessageQueue queue) {
    if (file != null) {
      queues.add(queue);
    }
  }

  void unwatch(MessageQueue queue) {
    queues.remove(queue);
  }

  /** Starts the writes that are due. Call it at the end of each turn. */
  public void pageOut() {
    if (queues.isEmpty() || isPaused) {
      return;
    }
    long resident = heap.waiting() - writing;
    long excess =
        Math.max(resident - heap.limit() / 8 * 3, account.heap() / 16 - account.free() - writing);
    if (excess <= 0 || resident <= floor()) {
      return;
    }
    long left = excess + Math.min(heap.limit() / 16, 4 << 20);
    List<MessageQueue> largestFirst = new ArrayList<>(queues);
    largestFirst.sort(Comparator.comparingLong(MessageQueue::residentBytes).reversed());
    for (MessageQueue queue : largestFirst) {
      for (PriorityLevel level : queue.levels()) {
        left -= pageOut(queue, level, left);
      }
      if (left <= 0) {
        break;
      }
      queue.onAllPaging();
      queues.remove(queue);
    }
  }

  /**
   * Writes at least so many bytes if the priority level has them, and returns how many it does
   * write.
   */
  private long pageOut(MessageQueue queue, PriorityLevel level, long wanted) {
    List<Slot> slots = new ArrayList<>();
    long total = 0;
    int size = 0;
    for (Slot slot; total < wanted && (slot = level.nextToPage()) != null; ) {
      Chunk chunk = slot.chunk();
      if (chunk.ids[slot.index()] > 0 || (chunk.paged & 1L << slot.index()) != 0) {
        continue;
      }
      int length = chunk.lengths[slot.index()];
      if (!slots.isEmpty()
          && (slots.get(0).chunk() != chunk || (long) size + length > EXTENT_BYTES)) {
        write(queue, slots, size);
        slots = new ArrayList<>();
        size = 0;
      }
      slots.add(slot);
      size += length;
      total += Objects.requireNonNull(chunk.message(slot.index())).footprint();
    }
    if (!slots.isEmpty()) {
      write(queue, slots, size);
    }
    return total;
  }

  private void write(MessageQueue queue, List<Slot> slots, int size) {
    SpillFile to = Objects.requireNonNull(file);
    List<StoredMessage> messages = new ArrayList<>();
    List<ByteBuffer> parts = new ArrayList<>();
    long places = 0;
    for (Slot slot : slots) {
      StoredMessage message = Objects.requireNonNull(slot.chunk().message(slot.index()));
      heap.beginSpill(message);
      writing += message.footprint();
      messages.add(message);
      parts.add(ByteBuffer.wrap(message.bytes, 0, message.length));
      places |= 1L << slot.index();
    }
    Write write =
        new Write(queue, slots, messages, new SpillExtent(to.reserve(size), size, places));
    long spilled = to.reservedBytes();
    scheduler
        .host()
        .offload(
            Host.Line.SPILL,
            () -> {
              // The journal is on the same disk, and must keep the larger part of its room.
              to.requireFreeSpace(spilled);
              return to.write(write.extent().position, parts);
            },
            done -> finish(write, null),
            failure -> finish(write, failure));
  }

  private void finish(Write write, @Nullable IOException failure) {
    SpillExtent extent = write.extent();
    Chunk chunk = write.slots().get(0).chunk();
    for (int i = 0; i < write.slots().size(); i++) {
      Slot slot = write.slots().get(i);
      StoredMessage message = write.messages().get(i);
      if (failure == null && slot.isLive() && (chunk.paged & 1L << slot.index()) == 0) {
        extent.live |= 1L << slot.index();
        write.queue().onPagedOut(chunk, slot.index());
      }
      writing -= message.footprint();
      heap.endSpill(message);
    }
    if (extent.live == 0) {
      free(extent);
    } else {
      extent.linkTo(chunk);
      chunk.shrink();
    }
    if (failure != null) {
      onFailure(write.queue(), chunk.level, failure);
    }
  }

  private void onFailure(MessageQueue queue, PriorityLevel level, IOException failure) {
    isPaused = true;
    level.rewindPaging();
    queues.add(queue);
    if (!hasWarned) {
      hasWarned = true;
      System.getLogger("io.weft.node")
          .log(
              Level.WARNING,
              "Non-persistent messages cannot be paged to disk, so their senders wait at memoryLimit: "
                  + Printable.reason(failure));
    }
  }

  /** Frees the disk of a paged message that leaves its queue. */
  void release(Chunk chunk, int index) {
    SpillExtent extent = SpillExtent.of(chunk, index);
    chunk.paged &= ~(1L << index);
    extent.live &= ~(1L << index);
    if (extent.live == 0) {
      extent.unlinkFrom(chunk);
      free(extent);
    }
  }

  private void free(SpillExtent extent) {
    Objects.requireNonNull(file).free(extent.position, extent.size);
  }

  /** Reads paged messages. It answers with fewer, even none, if the heap has no room for one. */
  void read(List<Slot> slots, Consumer<List<Decoder>> onRead) {
    SpillFile from = Objects.requireNonNull(file);
    long[] positions =
        slots.stream()
            .mapToLong(slot -> SpillExtent.positionOf(slot.chunk(), slot.index()))
            .toArray();
    int[] lengths = slots.stream().mapToInt(Slot::length).toArray();
    scheduler
        .host()
        .offload(
            Host.Line.SPILL,
            () -> read(from, positions, lengths),
            onRead,
            failure -> {
              throw new UncheckedIOException(
                  "Paged messages cannot be read back: " + Printable.reason(failure), failure);
            });
  }

  private static List<Decoder> read(SpillFile from, long[] positions, int[] lengths)
      throws IOException {
    List<Decoder> messages = new ArrayList<>();
    for (int first = 0, end; first < positions.length; first = end) {
      int size = lengths[first];
      for (end = first + 1;
          end < positions.length && positions[end] == positions[first] + size;
          end++) {
        size += lengths[end];
      }
      byte[] bytes;
      try {
        bytes = from.read(positions[first], size);
      } catch (OutOfMemoryError e) {
        break;
      }
      for (int i = first; i < end; i++) {
        messages.add(new Decoder(bytes, (int) (positions[i] - positions[first]), lengths[i]));
      }
    }
    return messages;
  }

  /** Housekeeping, about once a second. */
  public void tick() {
    hasWarned &= isPaused || writing > 0;
    isPaused = false;
  }

  /** Frees the file, once the host has no jobs left. */
  public void close() {
    if (file != null) {
      file.close();
    }
  }
}
