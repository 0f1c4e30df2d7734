package io.weft.client;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Encodable;
import java.nio.ByteBuffer;

/**
 * A message to send. It is stamped once its turn has come, and then encoded whole or in two parts.
 */
public interface OutgoingMessage extends Encodable {
  /** An estimate of the body's encoded size, which never exceeds the true size. */
  long bodySize();

  /** Sets the headers that a send sets. The last two make the message's id. */
  void stamp(
      ProducerChannel.SendOptions options,
      long timestamp,
      long expiration,
      long deliveryTime,
      long session,
      long sequence);

  /** Like {@link #encode}, but stops where the body starts. */
  void encodeHead(Encoder out);

  /** The encoded body, which nothing will change. */
  ByteBuffer frozenBody();
}
