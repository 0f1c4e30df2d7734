package io.weft.replication.wire;

import io.weft.core.codec.Decoder;
import java.io.IOException;
import java.util.List;

/**
 * The kinds of RPC between replicas. Replicas of different releases talk to each other, so add new
 * kinds at the end, and change none.
 *
 * <pre>
 * a call:     kind (1) | the caller's group (8) | the question
 * an answer:  1 (1) | the answer      or      0 (1) | the reason why not
 * </pre>
 *
 * <p>The group is the identity of a partition's journal, which leads Ratis's messages to that
 * partition. In the other calls it is the first partition's.
 */
public enum RpcKind {
  /** Asks for a replica's bootstrap status. The next five carry Ratis's messages. */
  STATUS,
  VOTE,
  APPEND,
  /** An append after which the follower has the leader's whole log. */
  APPEND_LAST,
  SNAPSHOT,
  TAKE_OVER,
  /** Asks for the bootstrap status of a machine's copy of one partition. */
  COPY_STATUS,
  /** A machine's report to its hub. */
  GOSSIP,
  /** Fragments of the partitions' calls to each other, and of their replies. */
  PARTITION_CALLS;

  private static final List<RpcKind> ALL = List.of(values());

  /** Throws a refusal, which leaves the link open, for a kind of a later release. */
  static RpcKind read(Decoder call) throws IOException {
    int code = call.getByte() & 0xFF;
    if (code >= ALL.size()) {
      throw new IOException("this replica does not know the RPC " + code + "; upgrade it");
    }
    return ALL.get(code);
  }

  int code() {
    return ALL.indexOf(this);
  }
}
