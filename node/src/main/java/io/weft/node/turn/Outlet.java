package io.weft.node.turn;

import io.weft.core.control.Reply;
import io.weft.core.frame.FrameWriter;
import io.weft.core.transport.Link;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * The frames on their way to one client, sent together at the end of a turn. For the node's thread.
 */
public final class Outlet {
  /** Deliveries stop at this many waiting bytes. */
  private static final int FULL = 128 * 1024;

  /** Deliveries of large messages stop at this many. */
  private static final int FULL_OF_PARCELS = 8 << 20;

  /** So many bytes of answers may be added to an outlet that stays full. */
  private static final int UNREAD_ANSWERS = 1 << 20;

  private final FrameWriter writer = new FrameWriter();
  private final List<Chore> stalled = new ArrayList<>();

  /** The same chores, in a set that allocates nothing for each. */
  private final Set<Chore> known = Collections.newSetFromMap(new IdentityHashMap<>(2));

  private final Agenda agenda;
  private final Chore flush;
  private int largeSize = Integer.MAX_VALUE;
  private long unreadAnswers;

  /** {@code flush} is run at the end of each turn that wrote something. */
  public Outlet(Agenda agenda, Runnable flush) {
    this.agenda = agenda;
    this.flush = new Chore(flush);
  }

  public FrameWriter write() {
    agenda.soon(flush);
    return writer;
  }

  public void answer(int call, Reply reply) {
    int before = writer.pending();
    write().answer(call, reply);
    unreadAnswers += before < FULL ? 0 : writer.pending() - before;
  }

  /** Whether the client has left too many answers unread to be given more. */
  public boolean isIgnored() {
    return unreadAnswers > UNREAD_ANSWERS;
  }

  /** Adds to frames that are about to leave. */
  public FrameWriter append() {
    return writer;
  }

  public int pending() {
    return writer.pending();
  }

  public boolean isEmpty() {
    return writer.isEmpty();
  }

  public void setLargeSize(int size) {
    largeSize = Math.max(size, FrameWriter.SMALLEST_PARCEL);
  }

  /** Whether a message of this length goes as a parcel. */
  public boolean isLarge(int length) {
    return length >= largeSize;
  }

  /** Like {@link #hasRoom}, for a parcel. */
  public boolean hasRoomForParcel(Chore retry) {
    return writer.parcelBytes() < FULL_OF_PARCELS || stall(retry);
  }

  /** Whether there is room for a delivery. If not, {@code retry} is run once there is. */
  public boolean hasRoom(Chore retry) {
    return writer.pending() < FULL || stall(retry);
  }

  private boolean stall(Chore retry) {
    if (known.add(retry)) {
      stalled.add(retry);
    }
    return false;
  }

  /** Returns how many bytes the link took. */
  public int flush(Link link) throws IOException {
    int taken = writer.flush(link);
    unreadAnswers = writer.pending() < FULL ? 0 : unreadAnswers;
    if (taken > 0 && !stalled.isEmpty() && writer.pending() < FULL) {
      for (int i = 0; i < stalled.size(); i++) {
        agenda.soon(stalled.get(i));
        known.remove(stalled.get(i));
      }
      stalled.clear();
    }
    return taken;
  }

  public void trim() {
    writer.trim();
  }
}
