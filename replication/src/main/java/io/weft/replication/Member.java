package io.weft.replication;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.control.Request;
import io.weft.core.control.Snapshot;
import io.weft.core.hello.Referral;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Printable;
import io.weft.core.settings.Roster;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Deadline;
import io.weft.core.wait.Quietly;
import io.weft.node.broker.Group;
import io.weft.node.destination.Refusal;
import io.weft.replication.Standing.Stage;
import io.weft.replication.folder.Folder;
import io.weft.replication.folder.Membership;
import io.weft.replication.folder.Snapshots;
import io.weft.replication.journal.LocalJournal;
import io.weft.replication.journal.Threads;
import io.weft.replication.raft.Members;
import io.weft.replication.raft.Raft;
import io.weft.replication.raft.Trimmer;
import io.weft.replication.raft.Tuning;
import io.weft.replication.wire.Contact;
import io.weft.replication.wire.Dialing;
import io.weft.replication.wire.Kind;
import io.weft.replication.wire.Switchboard;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A replica as the other replicas see it: its journal, its port for them, and, once it has a group,
 * Ratis. One thread has it {@link #join} and closes it; any may call the rest.
 */
final class Member implements Group, AutoCloseable {
  private static final Logger LOG = System.getLogger("io.weft.replication");

  private static final long PROBE_MILLIS = 500;

  final LocalJournal journal;

  private final ScheduledExecutorService trimming =
      Executors.newSingleThreadScheduledExecutor(work -> Threads.daemon("weft-replica-trim", work));
  private final Settings settings;
  private final Raft.Listener listener;
  private final Folder folder;
  private final Enrolment self;
  private final Snapshots snapshots;
  private final Dialing dialing;
  private final Muster muster;
  private final Switchboard switchboard;

  private volatile @Nullable Raft raft;
  private volatile @Nullable Members members;

  private final Set<String> probing = ConcurrentHashMap.newKeySet();
  private Deadline nextProbe = Deadline.afterMillis(0);

  /** Locks the folder and listens. The exception's message is for users. */
  Member(Settings settings, InetSocketAddress ofClients, Raft.Listener listener)
      throws IOException {
    this.settings = settings;
    this.listener = listener;
    Tuning.quieten();
    Path data = Enrolment.dataOf(settings);
    journal = new LocalJournal(data, settings, listener::onFatal);
    try {
      folder = new Folder(data);
      self = Enrolment.of(settings, folder.membership());
      snapshots = new Snapshots(folder, journal);
      dialing = new Dialing(settings);
      muster =
          new Muster(
              self.name(), self.roster(), journal.exists(), other -> ask(other, self.roster()));
      switchboard = new Switchboard(self.bind(ofClients), settings, this::answer);
    } catch (IOException | RuntimeException e) {
      journal.close();
      throw e;
    }
  }

  /** Opens what the folder has, and starts Ratis if that is a group's. */
  void recover() throws IOException {
    if (folder.membership() != null) {
      snapshots.recover();
      startRaft();
    } else {
      folder.clearUnjoined();
      if (journal.exists()) {
        journal.open();
      }
    }
  }

  /** Makes one attempt to find its group. */
  void join() throws IOException {
    Muster.Decision decision = muster.decide();
    if (decision instanceof Muster.Found) {
      journal.open();
      snapshots.found();
      folder.join(new Membership(self.name(), journal.identity(), self.roster(), 0, true));
      LOG.log(Level.INFO, "This replica has founded the group " + self.roster());
      startRaft();
    } else if (decision instanceof Muster.Join join) {
      folder.join(new Membership(self.name(), join.group(), self.roster(), 0, join.isVoter()));
      startRaft();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own failures.
  private void startRaft() throws IOException {
    Raft started =
        new Raft(settings, folder, snapshots, journal, dialing, switchboard.address(), listener);
    members = new Members(started, folder);
    raft = started;
    Trimmer trimmer = new Trimmer(started, folder, snapshots, journal, settings);
    trimming.scheduleWithFixedDelay(() -> trim(trimmer), 1, 1, TimeUnit.SECONDS);
  }

  private void trim(Trimmer trimmer) {
    try {
      trimmer.trim();
    } catch (IOException | RuntimeException e) {
      if (!trimming.isShutdown()) {
        LogOnce.warn(
            "The replica's log was not trimmed, and is tried again: " + Printable.reason(e));
      }
    }
  }

  /** Null until it has a group. */
  @Nullable Raft raft() {
    return raft;
  }

  /**
   * While there is no leader, calls the replicas that have been quiet, so that the figures tell
   * which are down. For the thread that had it join; it does not block.
   */
  void probe() {
    if (!leader().isEmpty()) {
      dialing.resetSilences();
    } else if (nextProbe.hasPassed()) {
      nextProbe = Deadline.afterMillis(PROBE_MILLIS);
      Roster others = folder.member().roster().without(self.name());
      for (String other : others.names()) {
        if (dialing.silentMillis(other) > PROBE_MILLIS && probing.add(other)) {
          Runnable call =
              () -> {
                ask(other, others);
                probing.remove(other);
              };
          Threads.daemon("weft-replica-probe", call).start();
        }
      }
    }
  }

  private Optional<Standing> ask(String other, Roster roster) {
    try (Contact contact = dialing.contact(other, roster.endpointOf(other))) {
      Standing standing = Standing.CODEC.read(contact.call(Kind.STANDING, 0, nothing -> {}));
      if (standing.name().equals(other)) {
        return Optional.of(standing);
      }
      LogOnce.warn("At the address of " + other + " is " + Printable.quote(standing.name()));
    } catch (IOException | MalformedException e) {
      LOG.log(Level.DEBUG, () -> "The replica " + other + " is asked again later", e);
    }
    return Optional.empty();
  }

  private void answer(Kind kind, long group, Decoder question, Encoder answer) throws IOException {
    Raft running = raft;
    if (kind == Kind.STANDING) {
      Standing.CODEC.write(standing(), answer);
    } else if (running == null) {
      throw new IOException("this replica is starting");
    } else if (group != folder.member().group()) {
      throw new IOException(
          "this replica belongs to another group, with other data; empty the folders of one of them");
    } else {
      running.answer(kind, question, answer);
    }
  }

  private Standing standing() throws IOException {
    Membership member = folder.membership();
    if (member == null) {
      return muster.standing();
    }
    Stage stage = leader().isEmpty() ? Stage.MEMBER : Stage.LED;
    // A follower gets the first snapshot only from a leader, and so with a term.
    if (stage == Stage.MEMBER
        && snapshots.latestIndex() == Snapshots.FOUNDING.getIndex()
        && folder.term() == 0) {
      stage = Stage.FOUNDER;
    }
    return new Standing(member.name(), member.roster().toString(), stage, member.group());
  }

  /** The leader's name, or empty if it knows none. */
  String leader() {
    Raft running = raft;
    return running == null ? "" : running.leader();
  }

  /** What a client is told while this replica does not serve. */
  Referral referral() {
    String leader = leader();
    String who = "this is the replica " + self.name();
    if (leader.isEmpty()) {
      return new Referral(
          who + ", which knows no leader; a majority of the replicas must be up", false);
    }
    return leader.equals(self.name())
        ? new Referral(who + ", which is about to lead", false)
        : new Referral(
            who + ", which follows " + leader + "; the URL should list every replica", true);
  }

  @Override
  public List<Snapshot.Replica> replicas() {
    Members known = members;
    if (known != null) {
      return known.replicas();
    }
    return self.roster().names().stream()
        .map(
            name ->
                new Snapshot.Replica(
                    name,
                    self.roster().addressOf(name),
                    Snapshot.Replica.Role.JOINING,
                    name.equals(self.name()),
                    0,
                    name.equals(self.name()) ? 0 : dialing.silentMillis(name)))
        .toList();
  }

  @Override
  public long smallestHeap() {
    Members known = members;
    return known == null ? Runtime.getRuntime().maxMemory() : known.smallestHeap();
  }

  @Override
  public boolean regroup(Request.Regroup change) throws Refusal {
    return Objects.requireNonNull(members).regroup(change);
  }

  /** The journal goes first, since Ratis would wait for it for as long as its disk is full. */
  @Override
  public void close() {
    trimming.shutdown();
    switchboard.close();
    journal.close();
    Quietly.close(() -> trimming.awaitTermination(1, TimeUnit.MINUTES));
    Quietly.close(raft);
    folder.logSync().close();
  }
}
