package io.weft.node.partition;

import static java.util.Map.entry;

import io.weft.core.codec.RecordCodec;
import io.weft.core.protocol.Reply;
import java.util.Map;

/**
 * A call from one partition to another, which trusts it. It is answered with a {@link Reply}, and
 * grows by the rules of the clients' protocol.
 */
public sealed interface PartitionCall {
  RecordCodec<PartitionCall> CODEC = RecordCodec.extensible(Map.ofEntries(entry(1, Ping.class)));

  /** Is answered with {@link Reply.Done}. */
  record Ping() implements PartitionCall {}
}
