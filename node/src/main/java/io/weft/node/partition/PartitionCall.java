package io.weft.node.partition;

import static java.util.Map.entry;

import io.weft.core.codec.RecordCodec;
import io.weft.core.protocol.Reply;
import java.util.List;
import java.util.Map;

/**
 * A call from one partition to another, which trusts it. It is answered with a {@link Reply}, and
 * grows by the rules of the clients' protocol.
 */
public sealed interface PartitionCall {
  RecordCodec<PartitionCall> CODEC =
      RecordCodec.extensible(Map.ofEntries(entry(1, Ping.class), entry(30, Describe.class)));

  /** Is answered with {@link Reply.Done}. */
  record Ping() implements PartitionCall {}

  /**
   * Asks for a {@link Reply.PartitionSnapshot}.
   *
   * @param machine the name of the replica that asks; empty on a single node
   * @param wantsAll false if only the partitions of that machine are to give their rows
   * @param managed the patterns over which the user has the right to manage
   */
  record Describe(String machine, boolean wantsAll, List<String> managed)
      implements PartitionCall {}
}
