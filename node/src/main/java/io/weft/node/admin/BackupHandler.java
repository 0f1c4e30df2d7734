package io.weft.node.admin;

import io.weft.core.access.Right;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.protocol.Request.CutBackup.Step;
import io.weft.core.settings.Printable;
import io.weft.node.destination.ClientIdentity;
import io.weft.node.destination.RefusedException;
import io.weft.node.journal.JournalCopy;
import io.weft.node.journal.JournalImage;
import io.weft.node.partition.Partitions;
import io.weft.node.store.Store;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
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
  private final Partitions partitions;
  private final Set<BackupHandler> underWay;

  /** The last step of a cut that is done; null once the reading has begun. */
  private @Nullable Step lastStep;

  private @Nullable JournalCopy copy;
  private long offset;
  private int idleTicks;
  private boolean answering;
  private boolean isClosed;

  /**
   * {@code underWay} is shared by the node's connections, of which one at a time may have a copy.
   */
  public BackupHandler(Store store, Host host, Partitions partitions, Set<BackupHandler> underWay) {
    this.partitions = partitions;
    this.store = store;
    this.host = host;
    this.underWay = underWay;
  }

  public void handle(Request.ReadBackup read, ClientIdentity operator, Consumer<Reply> answer)
      throws RefusedException {
    check(operator);
    if (read.offset() == 0 && lastStep != Step.RELEASE) {
      require(
          partitions.count() == 1,
          "This node has "
              + partitions.count()
              + " partitions, and a copy of one is no backup. Use the weft backup of its release");
      begin();
      open(store::inspect, opened -> readPart(opened, answer), answer);
    } else if (copy == null || read.offset() != offset || isHolding()) {
      throw cutShort();
    } else {
      lastStep = null;
      readPart(copy, answer);
    }
  }

  /**
   * Takes this partition's step towards one cut of all. Each copy has all that its partition had
   * confirmed when the last hold began, and nothing that came after its own hold began. So no copy
   * has an effect whose cause another lacks, just as after a power cut.
   */
  public void handle(Request.CutBackup cut, ClientIdentity operator, Consumer<Reply> answer)
      throws RefusedException {
    check(operator);
    Runnable done = () -> endStep(cut.step(), answer);
    if (cut.step() == Step.HOLD) {
      begin();
      store.whenSynced(done);
    } else if (cut.step() == Step.OPEN && lastStep == Step.HOLD) {
      answering = true;
      open(store::inspectConfirmed, opened -> done.run(), answer);
    } else if (cut.step() == Step.RELEASE && lastStep == Step.OPEN) {
      answering = true;
      store.resume();
      // A deposed leader's journal may lack its successor's changes, or have them too soon.
      store.whenStillLeading(done);
    } else {
      throw cutShort();
    }
  }

  private void endStep(Step step, Consumer<Reply> answer) {
    if (isClosed) {
      fail("its connection has ended", answer);
    } else if (step == Step.OPEN && !store.isPaused()) {
      fail(
          "the partitions did not all open their copies within "
              + Store.PAUSE_TICKS
              + " seconds. Take it again",
          answer);
    } else {
      if (step == Step.HOLD) {
        store.pause();
      }
      answering = false;
      lastStep = step;
      answer.accept(new Reply.BackupCut(partitions.count()));
    }
  }

  private boolean isHolding() {
    return lastStep == Step.HOLD || lastStep == Step.OPEN;
  }

  private void check(ClientIdentity operator) throws RefusedException {
    if (!operator.account().hasEverywhere(Right.MANAGE)
        || !operator.account().hasEverywhere(Right.CONSUME)) {
      throw operator.forbid("needs the rights manage and consume over # to take a backup");
    }
    require(store.isDurable(), "This node has no data folder, so there is nothing to back up");
    require(!answering, "The last call has not been answered yet");
  }

  private static void require(boolean holds, String otherwise) throws RefusedException {
    if (!holds) {
      throw new RefusedException(ErrorCode.ILLEGAL_STATE, otherwise);
    }
  }

  private static RefusedException cutShort() {
    return new RefusedException(
        ErrorCode.ILLEGAL_STATE,
        "The backup was cut short by a lost link, a change of leader, or "
            + IDLE_TICKS
            + " seconds without progress. Take it again");
  }

  private void begin() throws RefusedException {
    end();
    require(underWay.isEmpty(), "Another backup is being taken. Wait for it to end");
    underWay.add(this);
    answering = true;
    offset = 0;
    idleTicks = 0;
  }

  private void open(
      BiConsumer<JournalImage.Job, Runnable> inspection,
      Consumer<JournalCopy> onOpened,
      Consumer<Reply> answer) {
    AtomicReference<Runnable> next = new AtomicReference<>();
    inspection.accept(
        image -> {
          try {
            JournalCopy opened = image.openCopy();
            next.set(
                () -> {
                  copy = opened;
                  onOpened.accept(opened);
                });
          } catch (IOException e) {
            // A lack of file descriptors is the backup's failure, and must not stop the node.
            next.set(() -> fail(Printable.reason(e), answer));
          }
        },
        () -> Objects.requireNonNull(next.get()).run());
  }

  private void readPart(JournalCopy from, Consumer<Reply> answer) {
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
        failure -> fail(Printable.reason(failure), answer));
  }

  private void fail(String reason, Consumer<Reply> answer) {
    answering = false;
    end();
    answer.accept(new Reply.Failed(ErrorCode.ILLEGAL_STATE, "The backup has failed: " + reason));
  }

  /** Call about once a second. */
  public void tick() {
    if ((copy != null || isHolding()) && !answering && ++idleTicks > IDLE_TICKS) {
      end();
    }
  }

  private void end() {
    if (isHolding()) {
      store.resume();
    }
    lastStep = null;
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
    if (isHolding()) {
      store.resume();
    }
    if (!answering) {
      end();
    }
  }
}
