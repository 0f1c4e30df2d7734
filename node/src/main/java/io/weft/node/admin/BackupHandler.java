package io.weft.node.admin;

import io.weft.core.access.Right;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Printable;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.RefusedException;
import io.weft.node.journal.JournalCopy;
import io.weft.node.store.Store;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gives one connection a copy of the journal, a part for each call. So the copy goes at the
 * client's pace, and takes one part's memory. For the node's thread.
 */
public final class BackupHandler {
  private static final int PART_BYTES = 128 * 1024;

  /** A copy keeps consumed messages on the disk, so one that nobody reads must end. */
  private static final int IDLE_TICKS = 60;

  private final Store store;
  private final Host host;
  private final Set<BackupHandler> underWay;

  private @Nullable JournalCopy copy;
  private long offset;
  private int idleTicks;
  private boolean answering;
  private boolean isClosed;

  /**
   * {@code underWay} is shared by the node's connections, of which one at a time may have a copy.
   */
  public BackupHandler(Store store, Host host, Set<BackupHandler> underWay) {
    this.store = store;
    this.host = host;
    this.underWay = underWay;
  }

  public void handle(Request.ReadBackup read, ClientIdentity operator, Consumer<Reply> answer)
      throws RefusedException {
    if (!operator.account().hasEverywhere(Right.MANAGE)
        || !operator.account().hasEverywhere(Right.CONSUME)) {
      throw operator.forbid("needs the rights manage and consume over # to take a backup");
    }
    require(store.isDurable(), "This node has no data folder, so there is nothing to back up");
    require(!answering, "The last call has not been answered yet");
    if (read.offset() == 0) {
      end();
      require(underWay.isEmpty(), "Another backup is being taken. Wait for it to end");
      begin(answer);
    } else if (copy == null || read.offset() != offset) {
      throw new RefusedException(
          ErrorCode.ILLEGAL_STATE,
          "The backup was cut short by a lost link, a change of leader, or "
              + IDLE_TICKS
              + " seconds without progress. Take it again");
    } else {
      readPart(copy, answer);
    }
  }

  private static void require(boolean holds, String otherwise) throws RefusedException {
    if (!holds) {
      throw new RefusedException(ErrorCode.ILLEGAL_STATE, otherwise);
    }
  }

  private void begin(Consumer<Reply> answer) {
    underWay.add(this);
    answering = true;
    offset = 0;
    AtomicReference<Runnable> next = new AtomicReference<>();
    store.inspect(
        image -> {
          try {
            JournalCopy opened = image.openCopy();
            next.set(() -> readPart(opened, answer));
          } catch (IOException e) {
            // A lack of file descriptors is the backup's failure, and must not stop the node.
            next.set(() -> fail(e, answer));
          }
        },
        () -> Objects.requireNonNull(next.get()).run());
  }

  private void readPart(JournalCopy from, Consumer<Reply> answer) {
    copy = from;
    answering = true;
    host.offload(
        () -> from.read(PART_BYTES),
        part -> {
          answering = false;
          idleTicks = 0;
          offset += part.bytes().length;
          if (isClosed || offset == from.size()) {
            end();
          }
          answer.accept(new Reply.BackupPart(part.file(), part.bytes(), from.size()));
        },
        failure -> fail(failure, answer));
  }

  private void fail(IOException cause, Consumer<Reply> answer) {
    answering = false;
    end();
    answer.accept(
        new Reply.Failed(
            ErrorCode.ILLEGAL_STATE, "The backup has failed: " + Printable.reason(cause)));
  }

  /** Call about once a second. */
  public void tick() {
    if (copy != null && !answering && ++idleTicks > IDLE_TICKS) {
      end();
    }
  }

  private void end() {
    underWay.remove(this);
    JournalCopy ended = copy;
    copy = null;
    if (ended != null) {
      host.dispose(Host.Line.GENERAL, ended::close);
    }
  }

  /** The connection has ended. A call that is under way ends the copy itself. */
  public void close() {
    isClosed = true;
    if (!answering) {
      end();
    }
  }
}
