package io.weft.core.access;

import java.util.Locale;

/** What a role can let a user do with a destination. */
public enum Right {
  SEND,
  /** Receive, subscribe and browse. */
  CONSUME,
  /** Make a queue, a temporary destination or a durable subscription. */
  CREATE,
  /** See the destination's metrics, purge, move and delete, and act on what other users own. */
  MANAGE;

  /** The right's name as it is written in the users file. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
