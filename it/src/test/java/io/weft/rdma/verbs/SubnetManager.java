package io.weft.rdma.verbs;

import io.weft.core.settings.GroupRange;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * Does to a process's multicast groups what the restart of InfiniBand's subnet manager does, which
 * Soft-RoCE cannot.
 */
public final class SubnetManager {
  private SubnetManager() {}

  /**
   * Takes an id out of a group, and gives it the kernel's event for that. Call on the control
   * thread.
   */
  public static void drop(CmId id, int group) throws IOException {
    id.leave(GroupRange.addressOf(group));
    ByteBuffer event =
        Native.allocate(Abi.Event.SIZE)
            .putInt(
                Abi.Event.EVENT,
                List.of(CmEvent.Type.values()).indexOf(CmEvent.Type.MULTICAST_ERROR))
            .putLong(Abi.Event.JOIN_CONTEXT, group);
    id.deliver(new CmEvent(event, id));
  }
}
