package io.weft.core.metric;

import java.util.concurrent.atomic.AtomicLong;

/** A metric of this whole process. Any thread may call; none is updated on the per-message path. */
@SuppressWarnings("ImmutableEnumChecker")
public enum ProcessMetric {
  SPILLED_BYTES("Bytes that left a ring while a subscriber still needed them."),
  SUBSCRIBER_SKIPS("Times that a subscriber was moved ahead, under the policy drop."),
  SUBSCRIBERS_CUT_OFF("Subscribers that were failed for being too far behind."),
  DIRECT_MESSAGES_LOST(
      "Messages on direct paths between hosts that a consumer may not have had, because their producer died."),
  PRODUCER_STALLS("Times that a full destination held back a producer's credit."),
  NOTICES_SENT("Notices sent to a multicast group."),
  NOTICES_MERGED("Notices that a later one replaced, because the send queue was full."),
  FULL_JOINS("Groups joined in full, because a send-only join was refused."),
  MULTICAST_FALLBACKS("Subscriptions whose notices come over the link, for lack of multicast."),
  LARGE_BYTES_READ("Bytes of large messages that were fetched by RDMA Read."),
  LARGE_BYTES_IN_FRAGMENTS("Bytes of large messages that were sent on RDMA in fragments."),
  PINNED_BYTES("Memory that is registered for RDMA.", false),
  PIN_REFUSALS("Registrations that the budget or the kernel refused."),
  RINGS_GIVEN_BACK("Times that a subscriber was taken off an idle ring, to unpin it."),
  LOGINS_FAILED("Logins that were refused."),
  LOGINS_PUT_OFF("Logins that were sent away unchecked, because too many others had failed."),
  PATH_QUERIES("Routes that were asked of the fabric."),
  PATH_HITS("Routes that came from the cache."),
  CONNECT_RETRIES("Rounds of connecting that followed a failed one."),
  AUDIT_LINES_DROPPED("Lines that the audit log lacks, because of a flood or a failed write.");

  private final AtomicLong value = new AtomicLong();
  private final String meaning;
  private final boolean counter;

  ProcessMetric(String meaning) {
    this(meaning, true);
  }

  ProcessMetric(String meaning, boolean counter) {
    this.meaning = meaning;
    this.counter = counter;
  }

  public void add(long amount) {
    value.addAndGet(amount);
  }

  public long get() {
    return value.get();
  }

  public String meaning() {
    return meaning;
  }

  /** Whether it only ever rises. */
  public boolean isCounter() {
    return counter;
  }
}
