package io.weft.node.partition;

import io.weft.core.protocol.Reply;
import java.util.function.Consumer;

/** Carries a machine's partition calls to the leaders. Any thread may call, and nothing blocks. */
public interface CallRouter {
  /** See {@link Partitions#count}. */
  int count();

  /** See {@link Partitions#identity}. */
  long identity();

  /** Like {@link Partitions#call}, but {@code onReply} runs on any thread, perhaps at once. */
  void call(int partition, PartitionCall call, Consumer<Reply> onReply);
}
