package io.weft.core.transport;

import io.weft.core.wait.Bell;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A reliable, ordered, two-way stream of bytes under credit, on which frames travel.
 *
 * <p>No method blocks. One thread at a time may call, and it need not always be the same one. An
 * {@link IOException} means that the link is dead, and so does every call after {@link #close}.
 */
public interface Link extends AutoCloseable {
  /** The URL scheme that forces this kind of link. */
  String scheme();

  /** Names the bell that {@link #arm} rings. Called once, before any bytes move. */
  void attach(Bell bell) throws IOException;

  /**
   * Sends as many bytes of a buffer as there is credit for, and moves its position past them. It
   * must be a heap buffer, except on a link between two clients.
   *
   * @return how many it took; 0 means "try again". Credit may return only during {@link #poll}, and
   *     the last bytes that were taken may leave only then, in which case the bell rings for it.
   */
  int offer(ByteBuffer bytes) throws IOException;

  /**
   * Like {@link #offer}, for part of a large message, which the link may carry in another way. The
   * bytes keep their place in the stream.
   */
  default int offerLarge(ByteBuffer bytes) throws IOException {
    return offer(bytes);
  }

  /**
   * Moves bytes that have arrived into a heap buffer.
   *
   * @return how many; 0 if there are none yet
   * @throws EOFException if the peer has closed or died
   */
  int poll(ByteBuffer into) throws IOException;

  /**
   * Asks for the bell to ring, at least once, at the next thing that happens: bytes arrive, the
   * link dies, or one of its {@link RingView}s has a notice or a completed read. Earlier events
   * need not ring, so the caller arms, polls once more, and only then sleeps.
   *
   * @param forCredit whether it must also ring when a refused {@link #offer} could go on
   */
  void arm(boolean forCredit) throws IOException;

  /**
   * Like {@link #arm}, for a caller that waits for credit and is leaving bytes unread. Those do not
   * keep the bell ringing.
   */
  default void armForCredit() throws IOException {
    arm(true);
  }

  /** Says that the caller is polling again, which may spare the peer from ringing. */
  void disarm();

  /**
   * Frees the link and its socket. Bytes that the peer has not polled may be lost. A second call
   * does nothing.
   */
  @Override
  void close();
}
