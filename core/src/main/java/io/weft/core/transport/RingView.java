package io.weft.core.transport;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Lets a subscriber read a topic's ring directly, through a mapping or by RDMA Read. Nothing that
 * it returns is trusted: the feed checks every record.
 *
 * <p>It is used like its link, and never at the same time as its link or that link's other views.
 * No method blocks. The link is polled between calls.
 */
public interface RingView extends AutoCloseable {
  /** The highest head that a notice has named, or 0. */
  long head();

  /**
   * Forgets the notices so far, and any bytes that were read ahead, since a notice may have been
   * false.
   */
  void forgetHead();

  /** Removes the oldest of the few latest records that notices have carried, if there are any. */
  default @Nullable SealedRecords takeSealed() {
    return null;
  }

  /** False if notices cannot reach this view, so that the node must send them over the link. */
  boolean hearsNotices();

  /** How many notices have arrived by a way that can lose them, or -1 if none come that way. */
  default long noticesHeard() {
    return -1;
  }

  /** How many notices are missing between those that {@link #noticesHeard} counts. */
  default long noticesLost() {
    return 0;
  }

  /**
   * Copies ring bytes from a log position into a buffer, and moves its position past them. The
   * buffer has room for no more than the ring's capacity, nor for bytes past the head, so the view
   * may read ahead as far as there is room.
   *
   * @return how many, which may be fewer than there is room for; or 0 while they are on their way.
   *     The caller then asks again, and a call for another position abandons them.
   */
  int read(long position, ByteBuffer into) throws IOException;

  /**
   * Ends the access, before or after the link's own close. Whatever is offered to the link from now
   * on reaches the node after this view's last read has ended. A second call does nothing.
   */
  @Override
  void close();
}
