package io.weft.rdma.verbs;

import io.weft.core.metric.ProcessMetric;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Setting;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * How much memory may be registered. Any thread may call. Needs no native code.
 *
 * <p>Links come first. Optional memory, whose traffic can fall back to a link, may take only half
 * of what the links leave, so half of the budget is always available to links.
 */
public final class PinBudget {
  private static final Logger LOG = System.getLogger("io.weft.rdma");

  /**
   * The limit divided by this is left for the drivers' own pages, and for errors in {@link
   * QueueMemory}.
   */
  private static final int MARGIN = 16;

  private static final Setting<Long> PROPERTY =
      Setting.size(
          "weft.pinnedMemory",
          "0",
          0,
          1L << 50,
          "The budget; 0 takes it from the process's limit.");

  /** The budget that every registration is charged to. */
  public static final PinBudget PROCESS =
      of(LockedMemory.limit(), System.getProperty(PROPERTY.name(), PROPERTY.defaultText()));

  /** What memory is wanted for. */
  public enum Need {
    /** What an idle link needs. */
    ESSENTIAL,
    /** Rings, notices, subscribers' windows, and the buffers of large messages. */
    OPTIONAL,
    /**
     * A busy link's larger buffers. They are optional too, and get at most a quarter of that share,
     * so that they leave room for rings.
     */
    BUSY
  }

  private final long size;
  private final String origin;
  private final String remedy;
  private final AtomicBoolean warned = new AtomicBoolean();
  private long essential;
  private long optional;
  private long busy;

  private PinBudget(long size, String origin, String remedy) {
    this.size = size;
    this.origin = origin;
    this.remedy = remedy;
  }

  static PinBudget of(long limit, String property) {
    try {
      long named = PROPERTY.parse(property);
      if (named > 0) {
        return new PinBudget(
            named, PROPERTY.name() + " is " + Printable.size(named), "Raise that system property.");
      }
    } catch (IllegalArgumentException e) {
      LOG.log(Level.WARNING, "Ignoring a system property: {0}", e.getMessage());
    }
    return new PinBudget(limit - limit / MARGIN, LockedMemory.describe(limit), LockedMemory.REMEDY);
  }

  public long size() {
    return size;
  }

  /** Where the size comes from, as a clause. */
  public String origin() {
    return origin;
  }

  /** How to get more, as a sentence. */
  public String remedy() {
    return remedy;
  }

  /** Charges bytes, which must be refunded for the same need, unless there is no room for them. */
  public synchronized boolean tryCharge(long bytes, Need need) {
    if (bytes > room(need)) {
      return false;
    }
    add(bytes, need);
    return true;
  }

  /** How many bytes {@link #tryCharge} would grant now. */
  public synchronized long room(Need need) {
    long left = size - essential;
    return switch (need) {
      case ESSENTIAL -> left - optional;
      case OPTIONAL -> left / 2 - optional;
      case BUSY -> Math.min(left / 2 - optional, left / 8 - busy);
    };
  }

  public synchronized void refund(long bytes, Need need) {
    add(-bytes, need);
  }

  private void add(long bytes, Need need) {
    if (need == Need.ESSENTIAL) {
      essential += bytes;
    } else {
      optional += bytes;
      busy += need == Need.BUSY ? bytes : 0;
    }
  }

  /** Says why {@link #tryCharge} may refuse, and what to do. */
  String explain(Need need) {
    return origin + (need == Need.ESSENTIAL ? ". " : ", and links come first. ") + remedy;
  }

  /**
   * Counts a registration that this budget or the kernel refused, and returns its exception. The
   * first refusal of optional memory is logged, since it fails no operation and would go unnoticed.
   */
  IOException refusal(String problem, Need need) {
    ProcessMetric.PIN_REFUSALS.add(1);
    if (need != Need.ESSENTIAL && !warned.getAndSet(true)) {
      LOG.log(
          Level.WARNING,
          "Some traffic will do without RDMA Read, multicast or large buffers, which is slower. {0}",
          problem);
    }
    return new IOException(problem);
  }
}
