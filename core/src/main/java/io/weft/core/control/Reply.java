package io.weft.core.control;

import io.weft.core.codec.RecordCodec;
import java.util.List;

/** A node's answer to a call, or news that it sends unasked. */
public sealed interface Reply {
  RecordCodec<Reply> CODEC =
      new RecordCodec<>(
          List.of(
              Done.class,
              Failed.class,
              Opened.class,
              Subscribed.class,
              RouteClosed.class,
              SendRejected.class,
              ConsumerFailed.class,
              Disconnected.class));

  Reply DONE = new Done();

  record Done() implements Reply {}

  record Failed(Problem problem, String reason) implements Reply {}

  /** {@code incarnation} is random, and names this run of the node. */
  record Opened(long incarnation, int maxMessageSize, Redelivery redelivery) implements Reply {}

  /**
   * Where a subscription starts.
   *
   * @param since records accepted before this are not for the subscriber
   * @param descriptor how to find the ring; empty if the log must be fetched over the link
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Subscribed(long position, long since, int capacity, byte[] descriptor) implements Reply {}

  /** News: the route's destination has been deleted. */
  record RouteClosed(int route) implements Reply {}

  /** News, ahead of the send's confirmation. */
  record SendRejected(int session, long sequence, Failed why) implements Reply {}

  /** News: the consumer will get nothing more. */
  record ConsumerFailed(int consumer, Failed why) implements Reply {}

  /** News: the node is closing the link. */
  record Disconnected(String reason) implements Reply {}
}
