package io.weft.jms.session;

import jakarta.jms.JMSException;
import jakarta.jms.Session;

/** When a session's messages are acknowledged. */
enum AckMode {
  TRANSACTED(Session.SESSION_TRANSACTED),
  AUTO(Session.AUTO_ACKNOWLEDGE),
  CLIENT(Session.CLIENT_ACKNOWLEDGE),
  DUPS_OK(Session.DUPS_OK_ACKNOWLEDGE),
  /** Before the application sees them. */
  PRE(100),
  /** One by one, by the application. */
  INDIVIDUAL(101);

  final int code;

  AckMode(int code) {
    this.code = code;
  }

  static AckMode of(int code) throws JMSException {
    for (AckMode mode : values()) {
      if (mode.code == code) {
        return mode;
      }
    }
    throw new JMSException("A session mode must be 0 to 3, 100 or 101, not " + code);
  }

  boolean isAutomatic() {
    return this == AUTO || this == DUPS_OK || this == PRE;
  }
}
