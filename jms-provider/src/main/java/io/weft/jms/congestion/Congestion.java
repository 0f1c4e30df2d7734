package io.weft.jms.congestion;

import java.util.List;

/** One report to a {@link CongestionListener}. Its counts are those since the previous one. */
public interface Congestion {
  /**
   * The plain subscribers that are more than a second or half a ring behind, worst first: this
   * connection's own, and those of the topics on which it has lately published. At most 500.
   */
  List<SubscriberLag> getSubscribers();

  /** How many of this connection's sends are waiting for credit now. */
  long getStalledSends();

  /** Sends that waited more than 10 ms for credit. */
  long getCreditStalls();

  /** Multicast notices that did not arrive. No message is lost by that. */
  long getLostNotices();

  /** Times that a ring overtook one of this connection's subscribers. */
  long getLaps();

  /** The laps after which the subscriber caught up from the node's overflow. */
  long getSpills();

  /** Messages that this connection's subscribers are known to have missed. */
  long getMissedMessages();

  /** Whether there is nothing to report. */
  default boolean isClear() {
    return getSubscribers().isEmpty()
        && getStalledSends()
                + getCreditStalls()
                + getLostNotices()
                + getLaps()
                + getMissedMessages()
            == 0;
  }
}
