package io.weft.rdma.cm;

import io.weft.core.wait.Quietly;
import io.weft.core.wait.Sleeper;
import io.weft.rdma.verbs.CmId;
import io.weft.rdma.verbs.CompletionChannel;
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
 * What all of a process's RDMA users share: the control thread, the event channel and the open
 * devices. It exists only while a {@link ResourceScope} does. Any thread may call.
 *
 * <p>Whatever can be slow (accepting, tear-down) is on the control thread, which also takes the
 * connection manager's events, because librdmacm touches a queue pair while it delivers one.
 */
final class Fabric {
  private static final ReentrantLock LOCK = new ReentrantLock();

  /** Entries of 32 bytes, so 1 MiB. */
  private static final int FILLER_ENTRIES = 32_768;

  private static @Nullable Fabric current;

  private final ArrayDeque<AutoCloseable> owned = new ArrayDeque<>();
  private final Map<Long, OpenDevice> devices = new HashMap<>();
  private final EventChannel events;
  private final EventLoop control;
  private @Nullable Relay relay;

  /**
   * A device, and its channel for completions that are rarely waited for, which the control thread
   * watches.
   */
  record OpenDevice(Device device, CompletionChannel rareEvents) {}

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
    Quietly.close(relay);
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

  /** The sleeper of the completion thread, which this starts if need be. */
  Sleeper relay() throws IOException {
    LOCK.lock();
    try {
      relay = relay == null ? new Relay() : relay;
      return relay.sleeper();
    } finally {
      LOCK.unlock();
    }
  }

  /** The device that an id is bound to. */
  OpenDevice deviceOf(CmId id) throws IOException {
    LOCK.lock();
    try {
      OpenDevice open = devices.get(id.context());
      if (open == null) {
        // An id of its own keeps the context alive, even if the device is unplugged.
        CmId anchor = events.newDatagramId();
        try {
          anchor.bind(id.localAddress().getAddress(), 0);
          Device device = new Device(id);
          open = new OpenDevice(device, device.newChannel());
        } catch (IOException e) {
          anchor.close();
          throw e;
        }
        owned.push(anchor);
        owned.push(open.rareEvents);
        control.watch(open.rareEvents.descriptor(), open.rareEvents::takeEvent);
        control.watch(open.device.asyncDescriptor(), open.device::takeAsyncEvent);
        devices.put(id.context(), open);
        if (open.device.isSoftIwarp()) {
          // Its library fails any queue that the kernel maps at offset 0x90000, which it takes for
          // "no mapping". The kernel fills offsets from 0, so a first queue this large covers it.
          owned.push(open.device.newQueue(open.rareEvents, FILLER_ENTRIES, () -> {}));
        }
      }
      return open;
    } finally {
      LOCK.unlock();
    }
  }
}
