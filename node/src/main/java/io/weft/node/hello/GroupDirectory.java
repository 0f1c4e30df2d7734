package io.weft.node.hello;

import io.weft.core.hello.NotLeaderReason;
import io.weft.core.settings.Endpoint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a replica's port knows of one partition's group. Any thread may call, and nothing here may
 * block.
 */
public interface GroupDirectory {
  /** The identity of the group's journal, or 0 until this replica has joined. */
  long identity();

  /** Where clients reach the replicas, as HOST:PORT. A replica that has not said so is left out. */
  List<String> clientAddresses();

  /** What a client is told while this replica does not serve. */
  NotLeaderReason notLeaderReason();

  /** Where this replica reaches another's client port, if that other is the leader. */
  @Nullable Endpoint leadersPort();
}
