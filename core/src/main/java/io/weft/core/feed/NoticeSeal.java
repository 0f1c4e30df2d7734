package io.weft.core.feed;

import io.weft.core.codec.MalformedException;
import io.weft.core.ring.RingBytes;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.RingView;
import io.weft.core.transport.SealedRecords;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * Seals the records that a multicast notice carries, with AES-GCM, under a key that only the
 * topic's subscribers get. For one thread at a time.
 *
 * <p>A key belongs to one log, whose bytes never change. So their place in it can be the nonce: the
 * same nonce means the same bytes.
 */
public final class NoticeSeal {
  public static final int KEY_BYTES = 32;

  /** The bytes that sealing adds. */
  private static final int TAG_BYTES = 16;

  private static final int NONCE_BYTES = Long.BYTES + Integer.BYTES;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final SecretKeySpec key;
  private final Cipher cipher;

  /** Throws a {@link MalformedException} if the key has the wrong length. */
  public NoticeSeal(byte[] key) {
    if (key.length != KEY_BYTES) {
      throw new MalformedException("a key of " + key.length + " bytes for a topic's notices");
    }
    this.key = new SecretKeySpec(key, "AES");
    try {
      cipher = Cipher.getInstance("AES/GCM/NoPadding");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every Java platform has AES-GCM", e);
    }
  }

  public static NoticeSeal withNewKey() {
    byte[] key = new byte[KEY_BYTES];
    RANDOM.nextBytes(key);
    return new NoticeSeal(key);
  }

  public byte[] key() {
    return key.getEncoded();
  }

  /**
   * Announces a ring's new head, with the bytes since the previous one if they fit a notice. No two
   * calls may name the same bytes.
   */
  public void announce(List<Announcer> announcers, RingBytes ring, long previous, long head) {
    SealedRecords sealed = null;
    for (int i = 0; i < announcers.size(); i++) {
      Announcer announcer = announcers.get(i);
      if (previous < head && head - previous + TAG_BYTES <= announcer.room()) {
        sealed = sealed == null ? seal(ring, head, (int) (head - previous)) : sealed;
        announcer.announce(sealed);
      } else {
        announcer.announce(head);
      }
    }
  }

  private SealedRecords seal(RingBytes ring, long head, int length) {
    byte[] bytes = new byte[length + TAG_BYTES];
    ring.read(head - length, bytes, 0, length);
    try {
      cipher.init(Cipher.ENCRYPT_MODE, key, nonceOf(head, bytes));
      cipher.doFinal(bytes, 0, length, bytes, 0);
      return new SealedRecords(head, bytes);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Cannot seal a notice", e);
    }
  }

  /**
   * Takes a view's notices up to the first whose records are genuine and include a position.
   *
   * @return the ring's bytes from that position on, or null if no notice has carried them
   */
  public byte @Nullable [] take(RingView view, long position) {
    for (SealedRecords sealed = view.takeSealed(); sealed != null; sealed = view.takeSealed()) {
      int length = sealed.bytes().length - TAG_BYTES;
      if (sealed.head() > position && sealed.head() - position <= length) {
        try {
          cipher.init(Cipher.DECRYPT_MODE, key, nonceOf(sealed.head(), sealed.bytes()));
          byte[] records = cipher.doFinal(sealed.bytes());
          return Arrays.copyOfRange(records, length - (int) (sealed.head() - position), length);
        } catch (GeneralSecurityException forgedOrOfAnotherKey) {
          // The bytes are read from the ring instead.
        }
      }
    }
    return null;
  }

  private static GCMParameterSpec nonceOf(long head, byte[] sealed) {
    return new GCMParameterSpec(
        TAG_BYTES * Byte.SIZE,
        ByteBuffer.allocate(NONCE_BYTES).putLong(head).putInt(sealed.length).array());
  }
}
