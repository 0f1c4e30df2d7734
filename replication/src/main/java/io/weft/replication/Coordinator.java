package io.weft.replication;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.wait.Quietly;
import io.weft.replication.journal.Threads;
import io.weft.replication.layout.Controller;
import io.weft.replication.layout.Directory;
import io.weft.replication.layout.Gossip;
import io.weft.replication.layout.GroupState;
import io.weft.replication.layout.Layout;
import io.weft.replication.raft.RatisDivision;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A machine's part in running a cluster with several partitions. Its thread reports to the hub and,
 * while this machine leads the first partition, runs the {@link Controller} and proposes its
 * layouts. Any thread may call, and only {@link #close} blocks.
 */
final class Coordinator implements AutoCloseable {
  private final Thread thread = Threads.daemon("weft-replica-coordinator", this::run);
  private final MachineContext machine;
  private final LocalCopies copies;
  private final Directions directions;
  private volatile @Nullable Term term;
  private volatile boolean isStopping;
  private CompletableFuture<?> proposal = CompletableFuture.completedFuture(true);

  private record Term(long number, Controller controller) {}

  Coordinator(MachineContext machine, LocalCopies copies, Directions directions) {
    this.machine = machine;
    this.copies = copies;
    this.directions = directions;
  }

  /** Starts the thread, unless it runs. There must be a layout. For the replica's thread. */
  void start() {
    if (thread.getState() == Thread.State.NEW) {
      thread.start();
    }
  }

  void wake() {
    LockSupport.unpark(thread);
  }

  private void run() {
    try (HubClient hubs = new HubClient(machine, directions)) {
      while (!isStopping) {
        step(Objects.requireNonNull(machine.layout()), hubs);
        LockSupport.parkNanos(
            TimeUnit.MILLISECONDS.toNanos(Math.min(500, machine.electionMillis() / 2)));
      }
    } catch (RuntimeException | Error e) {
      machine.onFatal().accept(e);
    }
  }

  private void step(Layout layout, HubClient hubs) {
    Directory directory = machine.directory();
    directory.retain(layout);
    List<GroupState> groups = copies.all().stream().flatMap(each -> each.state().stream()).toList();
    long leading = leadingTerm();
    if (leading != 0 && controller() == null) {
      LongSupplier millis = () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
      term = new Term(leading, new Controller(millis, machine.electionMillis()));
    }
    Controller controller = controller();
    if (controller == null) {
      hubs.report(layout, groups);
    } else {
      hubs.closeAllBut(Set.of());
      Gossip.Report own = directory.report(layout, layout.version(), groups);
      directions.onAnswer(directory.answer(own, layout, controller));
      controller.plan(layout).ifPresent(this::propose);
    }
  }

  private long leadingTerm() {
    RatisDivision raft = copies.first().raft();
    return raft == null ? 0 : raft.leadingTerm();
  }

  /** Null unless this machine leads the first partition. */
  @Nullable Controller controller() {
    Term last = term;
    return last != null && last.number == leadingTerm() ? last.controller : null;
  }

  /**
   * Proposes the next layout, unless another proposal is under way. It may come to nothing, so the
   * caller tries again for as long as it wants the change.
   */
  synchronized void propose(Layout next) {
    RatisDivision raft = copies.first().raft();
    try {
      if (raft != null && proposal.isDone()) {
        proposal = raft.proposeLayout(next);
      }
    } catch (IOException e) {
      LogOnce.warn("The cluster's layout cannot be changed. " + Printable.reason(e));
    }
  }

  /** Answers another machine's report, as its hub. There must be a layout. */
  void answer(Decoder question, Encoder answer) throws IOException {
    if (!(Gossip.CODEC.read(question) instanceof Gossip.Report report)) {
      throw new MalformedException("an answer in place of a report");
    }
    machine.adopt(report.layout());
    Controller controller = controller();
    Layout layout = Objects.requireNonNull(machine.layout());
    Gossip.CODEC.write(machine.directory().answer(report, layout, controller), answer);
  }

  @Override
  public void close() {
    isStopping = true;
    wake();
    Quietly.join(thread, Long.MAX_VALUE);
  }
}
