package io.weft.node.queue;

import io.weft.core.codec.Decoder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Reads one queue's messages back from the journal. */
final class Pager {
  private static final int RUN = 512;
  private static final int RUN_BYTES = 1 << 20;

  private final QueueContext context;
  private final Runnable onLoaded;
  private boolean loading;

  Pager(QueueContext context, Runnable onLoaded) {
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
      for (long rest = chunk.ready & from; rest != 0; rest &= rest - 1) {
        int at = Long.numberOfTrailingZeros(rest);
        if (chunk.message(at) == null) {
          slots.add(Slot.of(chunk, at));
        }
      }
    }
    loading = true;
    load(
        slots,
        () -> {
          loading = false;
          onLoaded.run();
        });
  }

  /** Hands over the bytes of a message that no one else will touch meanwhile, now or once read. */
  void withMessage(Chunk chunk, int index, Consumer<Stored> action) {
    Stored message = chunk.message(index);
    if (message == null) {
      load(List.of(Slot.of(chunk, index)), () -> withMessage(chunk, index, action));
    } else {
      action.accept(message);
    }
  }

  /** Reads the first few of some places of one lane, which are in order. */
  void load(List<Slot> slots, Runnable then) {
    long[] ids = slots.stream().mapToLong(slot -> slot.chunk().ids[slot.index()]).toArray();
    context
        .store()
        .read(
            ids,
            RUN_BYTES,
            messages -> {
              for (int i = 0; i < messages.size(); i++) {
                fill(slots.get(i), ids[i], messages.get(i));
              }
              then.run();
            });
  }

  private void fill(Slot slot, long id, Decoder bytes) {
    if (slot.chunk().holds(slot.index(), id) && slot.chunk().message(slot.index()) == null) {
      Stored message = context.heap().store(bytes.array(), bytes.position(), bytes.remaining());
      context.cache().put(slot.chunk(), slot.index(), message);
      context.heap().release(message);
    }
  }
}
