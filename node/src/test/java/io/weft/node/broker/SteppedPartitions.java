package io.weft.node.broker;

import io.weft.core.codec.Capabilities;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Settings;
import io.weft.node.access.Caller;
import io.weft.node.access.Users;
import io.weft.node.audit.AuditLog;
import io.weft.node.journal.Journal;
import io.weft.node.journal.SimulatedDisk;
import io.weft.node.partition.PartitionCall;
import io.weft.node.partition.Partitions;
import io.weft.node.policy.PolicyFile;
import io.weft.node.store.EntryOutliner;
import io.weft.node.turn.QueuedHost;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Brokers on the test's thread, whose calls to each other wait until the test lets them pass. */
final class SteppedPartitions {
  /** The partitions whose calls, in and out, are lost. */
  final Set<Integer> cutOff = new HashSet<>();

  /** The share of calls and of replies that is lost. A lost call may still arrive, late. */
  double loss;

  /** The calls that are given up as lost, and arrive only by {@link #deliverLate}. */
  Predicate<PartitionCall> isDelayed = call -> false;

  private final List<Member> members = new ArrayList<>();
  private final List<Runnable> underWay = new ArrayList<>();
  private final List<Runnable> late = new ArrayList<>();
  private final Settings settings;
  private final Users users;
  private final Random random;
  private long origins;
  private int count;

  private final class Member implements Partitions {
    final int index;
    final SimulatedDisk disk;
    final QueuedHost host = new QueuedHost();
    final Broker broker;

    Member(int index, SimulatedDisk disk) throws IOException {
      this.index = index;
      this.disk = disk;
      broker =
          new Broker(
              settings,
              new PolicyFile(settings, AuditLog.NONE),
              AuditLog.NONE,
              host,
              random.nextLong(),
              Journal.on(disk, settings, new EntryOutliner()),
              null,
              this);
      broker.setUsers(users);
    }

    @Override
    public int self() {
      return index;
    }

    @Override
    public int count() {
      return count;
    }

    @Override
    public long identity() {
      return 1;
    }

    @Override
    public void call(int partition, PartitionCall call, Consumer<Reply> onReply) {
      Reply lost = Partitions.unreachable(partition, "the test has lost the call");
      boolean isCut = index != partition && (cutOff.contains(index) || cutOff.contains(partition));
      if (isCut || isDelayed.test(call) || random.nextDouble() < loss) {
        underWay.add(() -> reply(onReply, lost));
        if (!isCut) {
          late.add(() -> members.get(partition).broker.onPartitionCall(call, unheard -> {}));
        }
        return;
      }
      underWay.add(
          () ->
              members
                  .get(partition)
                  .broker
                  .onPartitionCall(
                      call,
                      reply ->
                          underWay.add(
                              () -> reply(onReply, random.nextDouble() < loss ? lost : reply))));
    }

    private void reply(Consumer<Reply> onReply, Reply reply) {
      if (equals(members.get(index))) {
        onReply.accept(reply);
      }
    }

    boolean turn() {
      try {
        broker.scheduler().beginTurn();
        boolean worked = broker.endTurn();
        return host.runOne() || worked;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** One client's link to one partition. */
  final class Line {
    final RawLine raw;

    Line(int partition, Caller caller) {
      this(partition, caller, ++origins);
    }

    Line(int partition, Caller caller, long origin) {
      raw = new RawLine(members.get(partition).broker, caller);
      call(new Request.Open(origin, 1L << 40, Integer.MAX_VALUE));
    }

    /** Returns the last reply once all partitions have come to rest. */
    Reply call(Request request) {
      Reply atOnce = raw.call(request);
      settle();
      Reply later = raw.turn();
      return later == null ? atOnce : later;
    }
  }

  SteppedPartitions(long seed, Settings settings, int count) throws IOException {
    this.settings = settings;
    users = Users.of(settings);
    random = new Random(seed);
    growTo(count);
  }

  void growTo(int partitions) throws IOException {
    count = partitions;
    while (members.size() < count) {
      members.add(new Member(members.size(), new SimulatedDisk(random.nextLong(), 64 << 20)));
    }
  }

  Broker broker(int partition) {
    return members.get(partition).broker;
  }

  Line connect(int partition) {
    return new Line(partition, Caller.IN_PROCESS);
  }

  Line connect(int partition, String user) {
    return new Line(partition, new Caller(users.find(user), "", false, Capabilities.OWN));
  }

  /** Cuts a partition's power, and starts it again. Call it only while no call is under way. */
  void restart(int partition) throws IOException {
    SimulatedDisk disk = members.get(partition).disk;
    disk.crash();
    members.set(partition, new Member(partition, disk));
  }

  void settle() {
    boolean worked = true;
    while (worked) {
      worked = !underWay.isEmpty();
      if (worked) {
        underWay.remove(random.nextInt(underWay.size())).run();
      }
      for (Member each : members) {
        worked |= each.turn();
      }
      worked |= !underWay.isEmpty();
    }
  }

  /** Lets one of the calls arrive that were given up as lost. */
  void deliverLate() {
    if (!late.isEmpty()) {
      late.remove(random.nextInt(late.size())).run();
      settle();
    }
  }

  void pass(int seconds) {
    for (int i = 0; i < seconds; i++) {
      for (Member each : members) {
        each.host.millis += 1000;
        each.broker.scheduler().beginTurn();
        each.broker.tick();
      }
      settle();
    }
  }
}
