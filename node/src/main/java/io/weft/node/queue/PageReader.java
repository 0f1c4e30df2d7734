package io.weft.node.queue;

import io.weft.core.codec.Decoder;
import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Reads one queue's messages back into the cache, from the journal or the spill file. */
final class PageReader {
  private static final int RUN = 512;
  private static final int RUN_BYTES = 1 << 20;

  /** The pause before another try, if the heap had no room for a message. */
  private static final int RETRY_MILLIS = 200;

  private final QueueContext context;
  private final Runnable onLoaded;
  private boolean loading;

  PageReader(QueueContext context, Runnable onLoaded) {
    this.context = context;
    this.onLoaded = onLoaded;
  }

  /** Reads a ready message and those that follow it, unless a read is under way. */
  void loadFrom(Chunk first, int index) {
    if (loading) {
      return;
    }
    List<Slot> slots = new ArrayList<>();
    long from = -1L << index;
    int passed = 0;
    for (Chunk chunk = first;
        chunk != null && passed < RUN;
        chunk = chunk.next, from = -1, passed += Chunk.SIZE) {
      addPagedOut(chunk, chunk.ready & from, slots);
    }
    Runnable then =
        () -> {
          loading = false;
          onLoaded.run();
        };
    loading = load(slots, 1, onLoaded, then);
  }

  /** Adds to {@code slots} each of the given places whose bytes are only on disk. */
  static void addPagedOut(Chunk chunk, long places, List<Slot> slots) {
    for (long rest = places; rest != 0; rest &= rest - 1) {
      int at = Long.numberOfTrailingZeros(rest);
      if (chunk.message(at) == null) {
        slots.add(Slot.of(chunk, at));
      }
    }
  }

  /**
   * Starts to read a prefix of the given places, which must be in order and of one priority level,
   * and tells whether the memory account had room for that.
   *
   * @param copies how many copies of each message will be in the heap while the caller deals with
   *     it
   * @param retry runs if there was no room, once there is
   * @param then runs after the read, in the turn in which the messages are in the cache
   */
  boolean load(List<Slot> slots, int copies, Runnable retry, Runnable then) {
    MemoryAccount account = context.heap().account();
    List<Slot> run = firstRun(slots, Math.min(RUN_BYTES, account.heap() / 256));
    long bytes = copies * run.stream().mapToLong(Slot::length).sum();
    if (!account.admits(bytes, retry)) {
      return false;
    }
    account.charge(MemoryUse.RESERVED, bytes);
    Consumer<List<Decoder>> onRead =
        messages -> {
          account.charge(MemoryUse.RESERVED, -bytes);
          if (messages.isEmpty()) {
            context.heap().dropEvictable();
            context.scheduler().at(context.scheduler().now() + RETRY_MILLIS, then);
            return;
          }
          for (int i = 0; i < messages.size(); i++) {
            fill(run.get(i), messages.get(i));
          }
          then.run();
        };
    if (isJournalled(run.get(0))) {
      long[] ids = run.stream().mapToLong(slot -> slot.chunk().ids[slot.index()]).toArray();
      context.store().read(ids, Integer.MAX_VALUE, onRead);
    } else {
      context.paging().read(run, onRead);
    }
    return true;
  }

  /** The first place, and those after it that are in the same file and fit in so many bytes. */
  private static List<Slot> firstRun(List<Slot> slots, long most) {
    List<Slot> run = new ArrayList<>();
    long bytes = 0;
    for (Slot slot : slots) {
      if (isJournalled(slot) == isJournalled(slots.get(0))) {
        bytes += slot.length();
        if (bytes > most && !run.isEmpty()) {
          break;
        }
        run.add(slot);
      }
    }
    return run;
  }

  private static boolean isJournalled(Slot slot) {
    return slot.chunk().ids[slot.index()] > 0;
  }

  private void fill(Slot slot, Decoder bytes) {
    if (slot.isLive() && slot.chunk().message(slot.index()) == null) {
      StoredMessage message =
          context.heap().take(bytes.array(), bytes.position(), bytes.remaining());
      message.admitted = true;
      context.cache().put(slot.chunk(), slot.index(), message);
      context.heap().release(message);
    }
  }
}
