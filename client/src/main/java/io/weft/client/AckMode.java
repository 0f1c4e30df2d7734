package io.weft.client;

/** When a session's messages are acknowledged. */
public enum AckMode {
  TRANSACTED,
  AUTO,
  CLIENT,
  DUPS_OK,
  /** Before the application sees them. */
  PRE,
  /** One by one, by the application. */
  INDIVIDUAL;

  public boolean isAutomatic() {
    return this == AUTO || this == DUPS_OK || this == PRE;
  }
}
