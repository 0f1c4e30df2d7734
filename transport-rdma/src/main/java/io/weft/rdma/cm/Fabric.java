package io.weft.rdma.cm;

import io.weft.core.wait.Quietly;
import io.weft.rdma.verbs.CmId;
import io.weft.rdma.verbs.Device;
import io.weft.rdma.verbs.EventChannel;
import io.weft.rdma.verbs.Libraries;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * What all of a process's RDMA users share: two threads, the event channel and the open devices. It
 * exists only while a {@link ResourceScope} does. Any thread may call.
 *
 * <p>The completion thread only wakes sleepers. Whatever can be slow (accepting, tear-down) is on
 * the control thread, which also takes the connection manager's events, because librdmacm touches a
 * queue pair while it delivers one.
 */
final class Fabric {
  private static final ReentrantLock LOCK = new ReentrantLock();
  private static @Nullable Fabric current;

  private final ArrayDeque<AutoCloseable> owned = new ArrayDeque<>();
  private final Map<Long, Device> devices = new HashMap<>();
  private final EventChannel events;
  private final EventLoop control;
  private final EventLoop completions;

  /**
   * The live scopes. These references keep the garbage collector from freeing memory that a device
   * may still write.
   */
  private final Set<ResourceScope> users = new HashSet<>();

  private Fabric() throws IOException {
    ArrayDeque<AutoCloseable> undo = new ArrayDeque<>();
    try {
      events = new EventChannel();
      undo.push(events);
      completions = new EventLoop("weft-rdma-completions");
      undo.push(completions::stop);
      control = new EventLoop("weft-rdma-control");
      undo.push(control::stop);
      control.watch(events.descriptor(), events::take);
      undo.clear();
    } finally {
      undo.forEach(Quietly::close);
    }
  }

  static ResourceScope newScope() throws IOException {
    Libraries.load();
    LOCK.lock();
    try {
      if (current == null) {
        current = new Fabric();
      }
      ResourceScope scope = new ResourceScope(current);
      current.users.add(scope);
      return scope;
    } finally {
      LOCK.unlock();
    }
  }

  /** Called on the control thread. */
  void release(ResourceScope scope) {
    LOCK.lock();
    try {
      users.remove(scope);
      if (!users.isEmpty()) {
        return;
      }
      current = null;
    } finally {
      LOCK.unlock();
    }
    completions.stop();
    control.stop();
    owned.forEach(Quietly::close);
    events.close();
  }

  EventChannel events() {
    return events;
  }

  Executor control() {
    return control;
  }

  /** The device that an id is bound to. */
  Device deviceOf(CmId id) throws IOException {
    LOCK.lock();
    try {
      Device device = devices.get(id.context());
      if (device == null) {
        // An id of its own keeps the context alive, even if the device is unplugged.
        CmId anchor = events.newDatagramId();
        try {
          anchor.bind(id.localAddress().getAddress());
          device = new Device(id);
        } catch (IOException e) {
          anchor.close();
          throw e;
        }
        owned.push(anchor);
        owned.push(device);
        completions.watch(device.completionDescriptor(), device::takeCompletionEvent);
        control.watch(device.asyncDescriptor(), device::takeAsyncEvent);
        devices.put(id.context(), device);
      }
      return device;
    } finally {
      LOCK.unlock();
    }
  }
}
