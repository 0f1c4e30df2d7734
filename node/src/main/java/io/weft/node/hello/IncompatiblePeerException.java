package io.weft.node.hello;

import java.io.IOException;

/** A peer is not the kind of client that this node serves. The message is for the node's log. */
final class IncompatiblePeerException extends IOException {
  private static final long serialVersionUID = 1L;

  private final String subject;

  /** The subject is that of {@link RateLimitedLog#warn}. */
  IncompatiblePeerException(String subject, String reason) {
    super(reason);
    this.subject = subject;
  }

  String subject() {
    return subject;
  }
}
