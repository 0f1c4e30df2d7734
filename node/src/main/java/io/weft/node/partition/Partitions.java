package io.weft.node.partition;

import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import java.util.function.Consumer;

/**
 * One partition's view of all of them, in this process or in others. For that partition's thread,
 * so nothing here may block.
 */
public interface Partitions {
  /** The partition that has the table of placements, the client ids and temporary destinations. */
  int FIRST = 0;

  /** The view of a node that has one partition. */
  Partitions ONE =
      new Partitions() {
        @Override
        public int self() {
          return FIRST;
        }

        @Override
        public int count() {
          return 1;
        }

        @Override
        public long identity() {
          return 0;
        }

        @Override
        public void call(int partition, PartitionCall call, Consumer<Reply> onReply) {
          onReply.accept(unreachable(partition, "this node has only one"));
        }
      };

  int self();

  /** How many there are. It may rise at any time, and never falls. */
  int count();

  /**
   * A number that all partitions share, and that no other node or cluster has. It lasts as long as
   * the first partition's journal. It may be 0 while there is one partition.
   */
  long identity();

  /**
   * Calls the leader of a partition, which may be this one. The call is carried out at most once,
   * perhaps late, and in no order with others.
   *
   * @param onReply runs once, in a later turn, with {@link #unreachable} if no leader has answered
   *     within seconds
   */
  void call(int partition, PartitionCall call, Consumer<Reply> onReply);

  /** The reply to a call whose outcome is unknown. */
  static Reply.Failed unreachable(int partition, String why) {
    return new Reply.Failed(
        ErrorCode.UNAVAILABLE, "The partition " + partition + " does not answer: " + why);
  }
}
