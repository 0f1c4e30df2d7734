package io.weft.bench.provider;

import com.fasterxml.jackson.databind.JsonNode;
import io.weft.bench.measure.JvmFlags;
import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Probe;
import io.weft.bench.measure.Schedule;
import io.weft.bench.measure.Undo;
import io.weft.bench.provider.Replica.Seat;
import io.weft.bench.workload.Workload;
import io.weft.cli.Main;
import io.weft.cli.demo.NumberedMessages;
import io.weft.core.wait.Deadline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;

/** Three Weft replicas on loopback, which an undo ends. For one thread. */
public final class Replicas {
  private static final List<String> NAMES = List.of("a", "b", "c");
  private static final long LOOK_MILLIS = 100;
  private static final Logger CLIENT_LOG = Logger.getLogger("io.weft.jms");

  /** While sends go on, a follower that keeps up may still lack the last few. */
  private static final int CAUGHT_UP_CHANGES = 16;

  private final List<Replica> members = new ArrayList<>();
  private final Undo undo;
  private final int leaders;

  private Replicas(Undo undo, int partitions) {
    this.undo = undo;
    leaders = Math.min(partitions, NAMES.size());
  }

  /** Fails unless both followers are there at the end, and have caught up. */
  public static Outcome measure(
      Undo undo, Schedule schedule, Path folder, MeasuredProvider provider)
      throws IOException, InterruptedException {
    Replicas replicas = start(undo, folder, Main.class);
    Probe probe = new Probe(undo, schedule);
    Outcome outcome =
        Clients.measure(
            probe, new Server(provider, replicas.url(provider)), Workload.REPLICATED, 0);
    if (outcome.status() == Outcome.Status.MEASURED) {
      replicas.awaitSettled();
    }
    return outcome;
  }

  /** Runs the command by this class, and returns once the group has settled. */
  static Replicas start(Undo undo, Path folder, Class<?> main)
      throws IOException, InterruptedException {
    return start(undo, folder, new Replica.Launch(main, JvmFlags.HEAP, List.of()), 1);
  }

  /** The same for replicas whose flags give them so many partitions. */
  static Replicas start(Undo undo, Path folder, Replica.Launch launch, int partitions)
      throws IOException, InterruptedException {
    // This process's clients would tell of every connection that they make or lose.
    Level usual = CLIENT_LOG.getLevel();
    CLIENT_LOG.setLevel(Level.SEVERE);
    undo.add(() -> CLIENT_LOG.setLevel(usual));
    List<Integer> ports = Ports.free(2 * NAMES.size());
    StringJoiner group = new StringJoiner(",");
    for (int i = 0; i < NAMES.size(); i++) {
      group.add(NAMES.get(i) + "=" + Ports.LOOPBACK + ":" + ports.get(NAMES.size() + i));
    }
    Replicas replicas = new Replicas(undo, partitions);
    for (int i = 0; i < NAMES.size(); i++) {
      String name = NAMES.get(i);
      Seat seat = new Seat(launch, name, group.toString(), ports.get(i), folder.resolve(name));
      replicas.members.add(undo.add(new Replica(seat)));
    }
    for (Replica member : replicas.members) {
      member.awaitReady();
    }
    replicas.awaitSettled();
    return replicas;
  }

  String url(MeasuredProvider provider) {
    return members.stream()
        .map(member -> member.seat().url(provider.scheme()))
        .collect(Collectors.joining(",", "(", ")"));
  }

  List<Long> pids() {
    return members.stream().map(Replica::pid).toList();
  }

  /** Kills a replica if it still lives, and starts it again on the data that it left. */
  void restart(Replica old) throws IOException {
    old.kill();
    Replica next = undo.add(new Replica(old.seat()));
    members.set(members.indexOf(old), next);
    next.awaitReady();
  }

  /**
   * Waits until one replica leads and says that the others have caught up, and returns it. With
   * several partitions, the leads must also be spread out.
   */
  Replica awaitSettled() throws IOException, InterruptedException {
    Deadline deadline = Deadline.afterMillis(NumberedMessages.PATIENCE_MILLIS);
    while (true) {
      List<JsonNode> views = new ArrayList<>();
      for (Replica member : members) {
        JsonNode view = member.view();
        if (isSettled(view, member.seat().name())) {
          return member;
        }
        views.add(view);
      }
      if (deadline.hasPassed()) {
        throw new IOException("No leader has followers that keep up; the replicas say " + views);
      }
      Thread.sleep(LOOK_MILLIS);
    }
  }

  private boolean isSettled(JsonNode view, String leader) {
    List<String> leading = new ArrayList<>();
    int following = 0;
    for (JsonNode replica : view) {
      String role = replica.path("role").asText();
      if (role.equals("leader") && hasCaughtUp(replica)) {
        leading.add(replica.path("name").asText());
      } else if (role.equals("follower") && hasCaughtUp(replica)) {
        following++;
      }
    }
    return leading.contains(leader)
        && leading.size() == leaders
        && leaders + following == NAMES.size();
  }

  private static boolean hasCaughtUp(JsonNode replica) {
    return replica.required("lagChanges").asLong() <= CAUGHT_UP_CHANGES;
  }
}
