package io.weft.jms.session;

import io.weft.client.AckMode;
import jakarta.jms.JMSException;
import jakarta.jms.Session;

/** The numbers by which the API names acknowledgement modes. The last two are Artemis's. */
final class SessionModes {
  private SessionModes() {}

  static int codeOf(AckMode mode) {
    return switch (mode) {
      case TRANSACTED -> Session.SESSION_TRANSACTED;
      case AUTO -> Session.AUTO_ACKNOWLEDGE;
      case CLIENT -> Session.CLIENT_ACKNOWLEDGE;
      case DUPS_OK -> Session.DUPS_OK_ACKNOWLEDGE;
      case PRE -> 100;
      case INDIVIDUAL -> 101;
    };
  }

  static AckMode modeOf(int code) throws JMSException {
    for (AckMode mode : AckMode.values()) {
      if (codeOf(mode) == code) {
        return mode;
      }
    }
    throw new JMSException("A session mode must be 0 to 3, 100 or 101, not " + code);
  }
}
