package io.weft.core.path;

import io.weft.core.codec.Bytes;
import java.security.GeneralSecurityException;
import java.util.zip.CRC32C;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Ties a record of a linked path to its message and its place. It stands where a record has its
 * stamp, which means nothing on another host. For one thread at a time.
 */
@FunctionalInterface
public interface RecordSeal {
  /** The seal of the record at a mark, whose message starts an array. */
  long of(long mark, byte[] message, int length);

  /**
   * Shows a subscriber that what it has read from the publisher's ring is a whole record, and not
   * an earlier one. A notice can be false, so the subscriber may have read too far.
   */
  static RecordSeal checksum(long pathId) {
    CRC32C crc = new CRC32C();
    return (mark, message, length) -> {
      crc.reset();
      crc.update(message, 0, length);
      return pathId ^ ((long) Mark.position(mark) << Integer.SIZE | crc.getValue());
    };
  }

  /**
   * Shows the node that what a queue's consumer gives back is the producer's. Otherwise a user who
   * may only consume could put messages into the queue. It is a truncated HMAC, which is enough
   * since a forger gets one try with each key.
   */
  static RecordSeal signature(byte[] key) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
      byte[] place = new byte[Long.BYTES];
      return (mark, message, length) -> {
        Bytes.putLong(place, 0, mark);
        mac.update(place);
        mac.update(message, 0, length);
        return Bytes.getLong(mac.doFinal(), 0);
      };
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every Java platform has HmacSHA256", e);
    }
  }
}
