package io.weft.rdma.cm;

import io.weft.core.wait.EventSource;
import io.weft.core.wait.Quietly;
import io.weft.rdma.verbs.CompletionQueue;
import io.weft.rdma.verbs.Device;
import io.weft.rdma.verbs.PinBudget;
import io.weft.rdma.verbs.PinBudget.Need;
import io.weft.rdma.verbs.QueueMemory;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The completion queue that some links share on one device. Whichever thread polls it sorts the
 * completions into the links' {@link Mailbox}es, and rings the bells of those that are armed. Any
 * thread may call.
 *
 * <p>A queue that overflows is broken, so each link reserves room for all its requests. When none
 * is left, a further queue is made.
 */
final class DeviceCompletions implements EventSource {
  /** 4 MiB on most cards, and enough for over a thousand links. */
  static final int LARGEST = (1 << 16) - 1;

  private static final int GROWTH = 8;
  private static final int SLOT_MASK = (1 << (Integer.SIZE - Mailbox.REQUEST_BITS)) - 1;

  private final ResourceScope scope;
  private final Device device;
  private final CompletionWatch watch;

  /** Guards the fields below, and is never held during a slow call. */
  private final ReentrantLock lock = new ReentrantLock();

  private final List<Queue> queues = new ArrayList<>();

  /** By the slot in their ids. An id also has a serial number, since a slot is used again. */
  private final List<@Nullable Mailbox> mailboxes = new ArrayList<>();

  private long serial;
  private volatile int drains;

  /** The size of the next queue. Guarded by this. */
  private int nextSize;

  private static final class Queue {
    final CompletionQueue completions;
    int room;
    boolean isBroken;

    Queue(CompletionQueue completions) {
      this.completions = completions;
      room = completions.entries();
    }
  }

  DeviceCompletions(ResourceScope scope, Device device, int firstSize) throws IOException {
    this.scope = scope;
    this.device = device;
    nextSize = firstSize;
    watch = new CompletionWatch(scope, device, this);
  }

  ResourceScope scope() {
    return scope;
  }

  /** Call before making the queue pair, for an owner that keeps this one's scope. May block. */
  synchronized Mailbox open(ResourceScope owner, int requests, ArmedBell armedBell, Need need)
      throws IOException {
    Mailbox mailbox = tryOpen(owner, requests, armedBell);
    if (mailbox == null) {
      addQueue(requests, need);
      mailbox = tryOpen(owner, requests, armedBell);
    }
    if (mailbox == null) {
      throw new IOException(
          device.name()
              + " has no completion queue with room for a link's "
              + requests
              + " requests");
    }
    armedBell.sleepOn(watch, owner);
    return mailbox;
  }

  private void addQueue(int requests, Need need) throws IOException {
    int size = Math.min(nextSize, device.maxCompletions());
    while (size / 2 >= requests
        && (long) size * QueueMemory.COMPLETION_BYTES > PinBudget.PROCESS.room(need) / 16) {
      size /= 2;
    }
    ArrayDeque<AutoCloseable> undo = new ArrayDeque<>();
    try {
      AutoCloseable charge = QueueMemory.chargeCompletions(device, size, need);
      undo.push(charge);
      CompletionQueue completions = device.newQueue(watch.channel(), size, this::poll);
      undo.clear();
      scope.own(charge);
      scope.own(completions);
      nextSize = Math.min(LARGEST, GROWTH * (size + 1) - 1);
      lock.lock();
      try {
        queues.add(new Queue(completions));
        // A thread that is asleep has not armed this queue.
        completions.arm();
      } finally {
        lock.unlock();
      }
    } finally {
      undo.forEach(Quietly::close);
    }
  }

  private @Nullable Mailbox tryOpen(ResourceScope owner, int requests, ArmedBell armedBell) {
    lock.lock();
    try {
      Queue queue =
          queues.stream()
              .filter(each -> each.room >= requests && !each.isBroken)
              .findFirst()
              .orElse(null);
      if (queue == null) {
        return null;
      }
      if (!mailboxes.contains(null)) {
        mailboxes.add(null);
      }
      int slot = mailboxes.indexOf(null);
      long firstId = (++serial << Integer.SIZE) | ((long) slot << Mailbox.REQUEST_BITS);
      Mailbox mailbox = new Mailbox(this, queue.completions, firstId, requests, armedBell);
      mailboxes.set(slot, mailbox);
      queue.room -= requests;
      owner.onFree(() -> close(slot, queue, requests));
      return mailbox;
    } finally {
      lock.unlock();
    }
  }

  /** The queue pair is gone, but its last completions may still take up its room. */
  private void close(int slot, Queue queue, int requests) {
    lock.lock();
    try {
      mailboxes.set(slot, null);
      takeAll(false);
      queue.room += requests;
    } finally {
      lock.unlock();
    }
  }

  /** A count that changes whenever the queues have been polled. */
  int drains() {
    return drains;
  }

  /** Does nothing while another thread polls, since that one delivers the completions. */
  @Override
  public void poll() {
    if (lock.tryLock()) {
      try {
        takeAll(false);
      } finally {
        lock.unlock();
      }
    }
  }

  @Override
  public void arm() {
    drain(true);
  }

  void drain() {
    drain(false);
  }

  private void drain(boolean armFirst) {
    lock.lock();
    try {
      takeAll(armFirst);
    } finally {
      lock.unlock();
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // It is written only under the lock.
  private void takeAll(boolean armFirst) {
    for (int i = 0; i < queues.size(); i++) {
      Queue queue = queues.get(i);
      try {
        if (!queue.isBroken) {
          take(queue.completions, armFirst);
        }
      } catch (IOException e) {
        queue.isBroken = true;
        mailboxes.stream()
            .filter(Objects::nonNull)
            .filter(each -> each.queue().equals(queue.completions))
            .forEach(each -> each.fail(e));
      }
    }
    drains++;
  }

  private void take(CompletionQueue queue, boolean armFirst) throws IOException {
    if (armFirst) {
      queue.arm();
    }
    int count;
    do {
      count = queue.poll();
      for (int i = 0; i < count; i++) {
        long id = queue.id(i);
        Mailbox mailbox = mailboxes.get((int) (id >> Mailbox.REQUEST_BITS) & SLOT_MASK);
        if (mailbox != null && mailbox.firstId() >> Integer.SIZE == id >> Integer.SIZE) {
          mailbox.deliver(id, queue.status(i), queue.length(i));
        }
      }
    } while (count == queue.batch());
  }
}
