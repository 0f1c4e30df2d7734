package io.weft.rdma.cm;

import io.weft.rdma.verbs.Device;
import io.weft.rdma.verbs.PinBudget.Need;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The completion queues that some links share: all of a node's, or a client's link and its direct
 * paths. There is one for each device, while it has links. Any thread may call.
 */
public final class SharedCompletions {
  /** Room for one client link. */
  private static final int SMALLEST = 127;

  private final Map<Device, DeviceCompletions> devices = new ConcurrentHashMap<>();
  private final int firstSize;

  private SharedCompletions(int firstSize) {
    this.firstSize = firstSize;
  }

  public static SharedCompletions ofNode() {
    return new SharedCompletions(DeviceCompletions.LARGEST);
  }

  public static SharedCompletions ofClient() {
    return new SharedCompletions(SMALLEST);
  }

  /**
   * Makes room for the completions of an owner's queue pair, which must be made after this. May
   * block.
   */
  public Mailbox open(
      ResourceScope owner, Device device, int requests, ArmedBell armedBell, Need need)
      throws IOException {
    DeviceCompletions completions = retain(device);
    owner.own(completions.scope());
    return completions.open(owner, requests, armedBell, need);
  }

  private synchronized DeviceCompletions retain(Device device) throws IOException {
    DeviceCompletions known = devices.get(device);
    if (known != null && known.scope().tryRetain()) {
      return known;
    }
    DeviceCompletions fresh =
        ResourceScope.build(scope -> new DeviceCompletions(scope, device, firstSize));
    devices.put(device, fresh);
    fresh.scope().onFree(() -> devices.remove(device, fresh));
    return fresh;
  }
}
