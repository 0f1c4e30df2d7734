package io.weft.core.protocol;

/** Why a call failed; each code stands for one type of exception. */
public enum ErrorCode {
  INVALID_DESTINATION,
  INVALID_SELECTOR,
  INVALID_CLIENT_ID,
  ILLEGAL_STATE,
  LIMIT,
  ROLLED_BACK,
  /** Nothing has changed, and the call can be made again. */
  DISK_FULL,
  /**
   * Set by the client itself: the link was lost before the node's answer came. From another
   * partition: a part was lost with its client's link.
   */
  LINK_LOST,
  /** The user lacks the right, or could not log in. */
  FORBIDDEN,
  /** The other end is of an earlier release, which does not know the call or its answer. */
  UNSUPPORTED,
  /** A code of a later release. Add new ones after it. */
  UNKNOWN,
  /** The topic's name stands for a queue, which {@link Request.Consume} opens. */
  NAMES_QUEUE,
  /** The destination or subscription is not in this partition. Locate it again. */
  ELSEWHERE,
  /** Another partition, which the call needs, has no leader or does not answer. */
  UNAVAILABLE
}
