package io.weft.node.partition;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import java.nio.ByteBuffer;

/**
 * The connection that has sent a message, as far as {@code noLocal} needs it. In a topic's transit
 * queue it follows each message's body as a <em>trailer</em>, so that the journal keeps the two
 * together. That layout never changes:
 *
 * <pre>
 * origin (8) | client id (a string) | the length of those two (4) | a mark (8)
 * </pre>
 *
 * @param clientId empty if it has none
 */
public record Sender(long origin, String clientId) {
  /** Stands for the node itself. */
  public static final Sender NONE = new Sender(0, "");

  /** Tells a trailer from the end of a message that was journalled without one. */
  private static final long MARK = 0x9E5D_3A71_C48B_26F7L;

  private static final int END_BYTES = Integer.BYTES + Long.BYTES;

  public byte[] toTrailer() {
    Encoder out = new Encoder(64).putLong(origin).putString(clientId);
    return out.putInt(out.size()).putLong(MARK).toArray();
  }

  /** Reads the trailer of a message, if it has one, and lowers the buffer's limit to exclude it. */
  public static Sender takeTrailer(ByteBuffer message) {
    Decoder end = lastBytes(message, END_BYTES);
    int length = end.getInt();
    if (end.getLong() != MARK || length < 0 || length > message.remaining() - END_BYTES) {
      return NONE;
    }
    Decoder trailer = lastBytes(message, length + END_BYTES);
    message.limit(message.limit() - length - END_BYTES);
    return new Sender(trailer.getLong(), trailer.getText());
  }

  private static Decoder lastBytes(ByteBuffer message, int count) {
    byte[] bytes = new byte[count];
    message.get(message.limit() - count, bytes);
    return new Decoder(bytes);
  }
}
