package io.weft.node.connection;

import io.weft.node.memory.MemoryAccount;
import io.weft.node.memory.MemoryUse;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The memory budget for frames and large messages that have arrived in part. A connection whose
 * message does not fit is not read until it does. One connection at a time, in the order of asking,
 * is <em>favoured</em>: it may use the {@link MemoryAccount}'s reserve. So partial messages can
 * never deadlock by each holding memory that another needs.
 */
public final class InboundMemory {
  /** A frame up to this size does not wait for the disk, or for a full account to drain. */
  private static final int ORDINARY = 256 * 1024;

  private final Set<Share> waiting = new LinkedHashSet<>();
  private final Runnable wakeWhoCanGoOn = this::wakeWhoCanGoOn;
  private final MemoryAccount account;
  private final long limit;
  private @Nullable Share favoured;

  /** The bytes of the reserve that the favoured connection holds. */
  private long reserved;

  /**
   * Whether a connection waits for room in the memory account. The account does not signal that, so
   * each turn checks.
   */
  private boolean awaitsAccount;

  public InboundMemory(MemoryAccount account, long limit) {
    this.account = account;
    this.limit = limit;
  }

  /** The bytes that all connections but the favoured one hold. */
  private long used() {
    return account.used(MemoryUse.ARRIVING);
  }

  /** The heap that an array of this length takes. */
  long footprint(int length) {
    return account.footprint(length);
  }

  /** Whether memory is short, so that buffers should grow only as far as they must. */
  boolean isShort() {
    return used() > limit / 2 || account.free() < limit / 2;
  }

  /** Whether a buffer of this size is to be given back as soon as its frame has been handled. */
  boolean isTooLargeToKeep(int bytes) {
    return bytes > account.heap() / 64;
  }

  public boolean isContended() {
    return !waiting.isEmpty();
  }

  /** Wakes waiting connections if the account has room again. Call it at the end of each turn. */
  public void endTurn() {
    if (awaitsAccount && account.isDiskKeepingUp() && account.free() > 0) {
      wakeWhoCanGoOn();
    }
  }

  private void wakeWhoCanGoOn() {
    awaitsAccount = false;
    boolean isFirst = true;
    for (Share each : waiting.isEmpty() ? List.<Share>of() : List.copyOf(waiting)) {
      if (each.tryAdmit(isFirst)) {
        waiting.remove(each);
        each.waits = false;
        each.wake.run();
      } else {
        isFirst = false;
      }
    }
  }

  private void reserve(long bytes) {
    account.charge(MemoryUse.RESERVED, -reserved);
    account.charge(MemoryUse.RESERVED, bytes);
    reserved = bytes;
  }

  /** One connection's share of the budget. */
  final class Share {
    private final Runnable wake;
    private long held;
    private long wanted;
    private boolean waits;

    /** {@code wake} runs at the end of each wait. */
    Share(Runnable wake) {
      this.wake = wake;
    }

    /**
     * Whether the connection may go on reading until it holds this many bytes. If not, it waits.
     */
    boolean ask(long bytes) {
      wanted = bytes;
      if (!waits && !tryAdmit(waiting.isEmpty())) {
        waits = true;
        waiting.add(this);
      }
      return !waits;
    }

    private boolean tryAdmit(boolean isFirst) {
      // The message is copied as it grows, and once more by the journal or a topic's log.
      long copies = 2 * wanted;
      if (equals(favoured)) {
        reserve(Math.max(reserved, copies));
        return true;
      }
      if (fits()) {
        return true;
      }
      if (favoured != null || !isFirst || !account.admits(copies, wakeWhoCanGoOn)) {
        return false;
      }
      favoured = this;
      account.charge(MemoryUse.ARRIVING, -held);
      reserve(copies);
      return true;
    }

    private boolean fits() {
      long growth = Math.max(0, wanted - held);
      if (growth > 0 && used() + growth > limit) {
        return false;
      }
      boolean hasRoom = wanted <= ORDINARY || (mayGrow(growth) && mayBeCopied(growth));
      awaitsAccount |= !hasRoom;
      return hasRoom;
    }

    private boolean mayGrow(long growth) {
      return growth == 0 || (account.isDiskKeepingUp() && account.unlent() >= growth);
    }

    /** Any read may complete the message, and the journal or a topic's log then copies it. */
    private boolean mayBeCopied(long growth) {
      return account.roomForTransfers() >= wanted + growth;
    }

    boolean isWaiting() {
      return waits;
    }

    /** Whether another connection or a transfer waits for the memory that this share holds. */
    boolean isInTheWay() {
      return isContended() || (equals(favoured) && account.isContended());
    }

    /**
     * Records the bytes that the connection holds now, and whether the message that it asked for is
     * complete.
     */
    void hold(long bytes, boolean finished) {
      boolean freed = bytes < held;
      if (!equals(favoured)) {
        account.charge(MemoryUse.ARRIVING, bytes - held);
      } else if (finished) {
        favoured = null;
        reserve(0);
        account.charge(MemoryUse.ARRIVING, bytes);
        freed = true;
      }
      held = bytes;
      if (freed) {
        wakeWhoCanGoOn();
      }
    }

    void close() {
      boolean waited = waiting.remove(this);
      hold(0, true);
      if (waited) {
        wakeWhoCanGoOn();
      }
    }
  }
}
