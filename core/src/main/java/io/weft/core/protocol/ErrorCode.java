package io.weft.core.protocol;

/** Why a node said no; each stands for one type of exception. */
public enum ErrorCode {
  INVALID_DESTINATION,
  INVALID_SELECTOR,
  INVALID_CLIENT_ID,
  ILLEGAL_STATE,
  LIMIT,
  ROLLED_BACK,
  /** Nothing has changed, and the call can be made again. */
  DISK_FULL,
  /** Not the node's word: the link was lost before its answer came. */
  LINK_LOST,
  /** The user has not the right, or could not log in. */
  FORBIDDEN
}
