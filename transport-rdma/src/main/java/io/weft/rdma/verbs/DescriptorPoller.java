package io.weft.rdma.verbs;

import io.weft.rdma.verbs.Abi.PollFd;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** poll(2) on a set of descriptors. One thread polls; any may call {@link #wake}. */
public final class DescriptorPoller implements AutoCloseable {
  private final ByteBuffer counter = Native.allocate(Long.BYTES);
  private final List<Runnable> handlers = new ArrayList<>();
  private final Handle wakeUp;
  private ByteBuffer entries = Native.allocate(0);
  private long entriesAddress;

  public DescriptorPoller() throws IOException {
    int descriptor =
        Native.check("eventfd", Native.LIBC.eventfd(0, Abi.EFD_NONBLOCK | Abi.EFD_CLOEXEC));
    wakeUp = new Handle(descriptor, unused -> Native.LIBC.close(descriptor));
    watch(descriptor, () -> Native.LIBC.eventfdRead(descriptor, Native.address(counter)));
  }

  /** Adds a descriptor, which must stay open for as long as this polls. */
  public void watch(int descriptor, Runnable onReadable) {
    int at = entries.capacity();
    entries = Native.allocate(at + PollFd.SIZE).put(0, entries, 0, at);
    entries.putInt(at + PollFd.FD, descriptor).putShort(at + PollFd.EVENTS, (short) Abi.POLLIN);
    entriesAddress = Native.address(entries);
    handlers.add(onReadable);
  }

  /** Blocks until something happens, and runs the handlers of the descriptors concerned. */
  public void poll() {
    int count = handlers.size();
    if (Native.LIBC.poll(entriesAddress, count, -1) <= 0) {
      return;
    }
    for (int i = 0; i < count; i++) {
      int events = entries.getShort(i * PollFd.SIZE + PollFd.REVENTS);
      if ((events & ~Abi.POLLIN) != 0) {
        // The descriptor of a removed device would report its error for ever.
        entries.putInt(i * PollFd.SIZE + PollFd.FD, -1);
      }
      if (events != 0) {
        handlers.get(i).run();
      }
    }
  }

  /** Ends the current poll, or else the next. */
  public void wake() {
    try {
      wakeUp.use(descriptor -> Native.LIBC.eventfdWrite((int) descriptor, 1));
    } catch (IOException closed) {
      // Nobody is left to wake.
    }
  }

  @Override
  public void close() {
    wakeUp.close();
  }
}
