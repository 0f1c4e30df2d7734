package io.weft.core.hello;

import io.weft.core.access.Credential;
import io.weft.core.settings.Printable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.HexFormat;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Caches salted passwords, so that a process does the slow step of a login only once, since some
 * frameworks open a connection for each send. Any thread may call; those that need the same hash at
 * once share the work.
 */
final class SaltedPasswords {
  static final int CAPACITY = 256;

  private static final ReentrantLock LOCK = new ReentrantLock();
  private static final LruMap<String, FutureTask<byte[]>> KNOWN = new LruMap<>(CAPACITY);

  private SaltedPasswords() {}

  /** The caller must not change the result. */
  static byte[] of(String password, byte[] salt, int iterations) throws IOException {
    String key =
        iterations + ":" + HexFormat.of().formatHex(Credential.hmac(salt, Scram.utf8(password)));
    FutureTask<byte[]> hashing;
    LOCK.lock();
    try {
      hashing = KNOWN.get(key);
      if (hashing == null) {
        hashing = new FutureTask<>(() -> Credential.saltedPassword(password, salt, iterations));
        KNOWN.put(key, hashing);
      }
    } finally {
      LOCK.unlock();
    }
    hashing.run();
    try {
      return hashing.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while hashing the password");
    } catch (ExecutionException e) {
      throw new IOException("the password cannot be hashed: " + Printable.reason(e), e);
    }
  }
}
