package io.weft.core.protocol;

/**
 * One direct path, as the node describes it to one of its ends.
 *
 * @param descriptor how that end finds its memory
 * @param firstId the id that its first message has if the node takes it over; see {@link #idOf}
 */
@SuppressWarnings("ArrayRecordComponent")
public record PathOffer(byte[] descriptor, long firstId, PathRules rules) {
  /**
   * How many ids a path has. They are used again in turn, long after a message has left the ring
   * and its consumer has forgotten the acknowledgement.
   */
  public static final int IDS = 1 << 20;

  /** The id of the message that follows so many others. */
  public long idOf(int records) {
    return firstId - (records & (IDS - 1));
  }
}
