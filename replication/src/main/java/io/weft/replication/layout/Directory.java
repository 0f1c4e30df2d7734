package io.weft.replication.layout;

import io.weft.replication.layout.Gossip.Answer;
import io.weft.replication.layout.Gossip.Cursor;
import io.weft.replication.layout.Gossip.Leader;
import io.weft.replication.layout.Gossip.Port;
import io.weft.replication.layout.Gossip.Report;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One machine's knowledge of who leads each partition, and where each machine serves clients. It is
 * not stored, and may be out of date: whoever is sent to a former leader is refused there. Any
 * thread may call.
 */
public final class Directory {
  private record Known<T>(T value, long changedAt) {}

  private final String self;
  private final long run;
  private final Map<Integer, Known<Leader>> leaders = new HashMap<>();
  private final Map<String, Known<Port>> ports = new TreeMap<>();
  private volatile List<String> advertised = List.of();
  private long changes;
  private Cursor cursor = new Cursor(0, 0);

  /** {@code run} is a random number. */
  public Directory(String self, long run) {
    this.self = self;
    this.run = run;
  }

  public synchronized void learn(Leader leader) {
    if (leader.term() > leaderOf(leader.partition()).term()) {
      leaders.put(leader.partition(), new Known<>(leader, ++changes));
    }
  }

  public synchronized void learn(Port port) {
    if (!port.equals(portOf(port.name()))) {
      ports.put(port.name(), new Known<>(port, ++changes));
      list();
    }
  }

  /** The last leader that was heard of. Its name is empty if there is none. */
  public synchronized Leader leaderOf(int partition) {
    Known<Leader> known = leaders.get(partition);
    return known == null ? new Leader(partition, 0, "") : known.value;
  }

  public synchronized @Nullable Port portOf(String machine) {
    Known<Port> known = ports.get(machine);
    return known == null ? null : known.value;
  }

  /**
   * The other machines, in the order in which to try them as the hub. The first partition's holders
   * come before the rest, since only they are sure to hear of its next leader.
   */
  public List<String> hubs(Layout layout) {
    return Stream.of(List.of(leaderOf(0).name()), layout.of(0).holders(), layout.machines().names())
        .flatMap(Collection::stream)
        .filter(name -> !name.equals(self) && layout.machines().contains(name))
        .distinct()
        .toList();
  }

  /** How many leaders and ports it holds. */
  synchronized int size() {
    return leaders.size() + ports.size();
  }

  /** Forgets the machines that have been removed. */
  public synchronized void retain(Layout layout) {
    if (ports.keySet().removeIf(name -> !name.equals(self) && !layout.machines().contains(name))) {
      list();
    }
  }

  private void list() {
    advertised = ports.values().stream().map(each -> each.value.advertised()).distinct().toList();
  }

  /** Where clients reach the machines, as HOST:PORT. The call is cheap. */
  public List<String> advertised() {
    return advertised;
  }

  /**
   * This machine's report. Its own port must have been learnt.
   *
   * @param hubVersion the version of the hub's layout, as far as it is known
   */
  public synchronized Report report(Layout layout, long hubVersion, List<GroupState> groups) {
    List<Leader> known =
        IntStream.concat(IntStream.of(0), groups.stream().mapToInt(GroupState::partition))
            .distinct()
            .mapToObj(this::leaderOf)
            .toList();
    return new Report(
        Objects.requireNonNull(portOf(self)),
        layout.version(),
        textFor(hubVersion, layout),
        cursor,
        known,
        groups);
  }

  private static String textFor(long theirs, Layout layout) {
    return theirs < layout.version() ? LayoutText.of(layout) : "";
  }

  /**
   * Takes in a report, as the hub.
   *
   * @param controller null unless this machine leads the first partition
   */
  public synchronized Answer answer(Report report, Layout layout, @Nullable Controller controller) {
    learn(report.port());
    report.leaders().forEach(this::learn);
    long since = report.cursor().run() == run ? report.cursor().changes() : 0;
    return new Answer(
        layout.version(),
        textFor(report.version(), layout),
        new Cursor(run, changes),
        changed(leaders.values(), since),
        changed(ports.values(), since),
        controller != null,
        controller == null
            ? List.of()
            : controller.onReport(report.port().name(), report.groups()));
  }

  private static <T> List<T> changed(Collection<Known<T>> all, long since) {
    return all.stream().filter(each -> each.changedAt > since).map(Known::value).toList();
  }

  /** Takes in a hub's answer. */
  public synchronized void onAnswer(Answer answer) {
    answer.leaders().forEach(this::learn);
    answer.ports().stream().filter(port -> !port.name().equals(self)).forEach(this::learn);
    cursor = answer.cursor();
  }
}
