package io.weft.node.store;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.node.journal.ReplayListener;
import java.io.IOException;
import java.util.function.LongPredicate;

/** Decodes a journal's entries, or the outlines that {@link EntryOutliner} has made of them. */
final class EntryReplay implements ReplayListener {
  private final MessageOutline message = new MessageOutline();
  private final Decoder in = new Decoder(new byte[0]);
  private final Store.Recovery recovery;

  /** Messages below this id have been taken in, so an entry that follows its outline skips them. */
  private long nextMessage;

  EntryReplay(Store.Recovery recovery) {
    this.recovery = recovery;
  }

  @Override
  public boolean outline(
      long firstId, int entryLength, LongPredicate isHeld, byte[] bytes, int offset, int length)
      throws IOException {
    return replay(firstId, isHeld, in.wrap(bytes, offset, length), entryLength, true);
  }

  @Override
  public void entry(
      long firstId, int holds, LongPredicate isHeld, byte[] bytes, int offset, int length)
      throws IOException {
    replay(firstId, isHeld, in.wrap(bytes, offset, length), length, false);
  }

  /** Returns false if a queue needs the bytes of a message of which this is only the outline. */
  private boolean replay(
      long firstId, LongPredicate isHeld, Decoder entry, int entryLength, boolean isOutline)
      throws IOException {
    int start = entry.position();
    try {
      if (entry.getByte() != Store.MESSAGE) {
        recovery.entry(firstId, Entry.CODEC.read(entry));
        return true;
      }
      long holds = entry.getVarint();
      int queues = entry.skip(holds * Long.BYTES);
      int length = entryLength - (entry.position() - start);
      if (isOutline) {
        message.read(entry, length);
      } else {
        message.takeFrom(entry.array(), entry.position(), length, length);
      }
      for (int i = 0; i < holds; i++) {
        long id = firstId + i;
        long queue = Bytes.getLong(entry.array(), queues + i * Long.BYTES);
        if (id >= nextMessage && isHeld.test(id) && !recovery.message(id, queue, message)) {
          if (isOutline) {
            nextMessage = id;
            return false;
          }
          recovery.message(id, queue, entry.array(), entry.position(), length);
        }
      }
      return true;
    } catch (MalformedException e) {
      throw new IOException("The journal's entry " + firstId + " holds " + e.getMessage(), e);
    }
  }
}
