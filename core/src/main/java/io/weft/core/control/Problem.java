package io.weft.core.control;

/** Why a node said no; each stands for one type of exception. */
public enum Problem {
  INVALID_DESTINATION,
  INVALID_SELECTOR,
  INVALID_CLIENT_ID,
  ILLEGAL_STATE,
  LIMIT,
  ROLLED_BACK
}
