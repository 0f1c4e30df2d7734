package io.weft.node.store;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.node.journal.Outliner;

/**
 * Outlines the entries that a {@link Store} writes, for {@link EntryReplay} to read. A message's
 * outline is its entry with a {@link MessageOutline} in place of the message. Any other entry is
 * its own outline if it is small, and otherwise has none.
 */
public final class EntryOutliner implements Outliner {
  private static final int LARGEST_COPY = 1024;

  private final MessageOutline message = new MessageOutline();
  private final Decoder in = new Decoder(new byte[0]);

  @Override
  public void outline(byte[] bytes, int offset, int available, int length, Encoder out) {
    in.wrap(bytes, offset, available);
    try {
      if (in.getByte() == Store.MESSAGE) {
        in.skip(in.getVarint() * Long.BYTES);
        int head = in.position() - offset;
        message.takeFrom(bytes, in.position(), in.remaining(), length - head);
        message.write(out.putRaw(bytes, offset, head));
      } else if (length <= Math.min(available, LARGEST_COPY)) {
        out.putRaw(bytes, offset, length);
      }
    } catch (MalformedException e) {
      // It gets no outline. The replay reads all of it, and says so if it is malformed.
    }
  }
}
