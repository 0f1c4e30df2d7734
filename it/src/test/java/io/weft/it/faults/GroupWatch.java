package io.weft.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.wait.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;

/** Watches a group with one partition, by what {@code weft stat} says of each replica. */
final class GroupWatch implements Watch {
  private static final Pattern ROW =
      Pattern.compile("\"name\":\"(\\w+)\"[^{}]*\"role\":\"(\\w+)\"[^{}]*\"lagChanges\":(\\d+)");

  private final Replicas replicas;
  private final Clients clients;

  private record Row(String name, String role, long lag) {}

  GroupWatch(Replicas replicas, Clients clients) {
    this.replicas = replicas;
    this.clients = clients;
  }

  /** Waits until these replicas agree that one of them leads. */
  @Override
  public List<Roles> awaitLeadersAmong(List<String> names)
      throws IOException, InterruptedException {
    return await("one of " + names + " leads", names, row -> true);
  }

  /** Waits until each replica says that all three count towards a majority and have caught up. */
  @Override
  public List<Roles> awaitSound() throws IOException, InterruptedException {
    return await(
        "all have caught up",
        Shape.GROUP.machines,
        row -> !row.role.equals("joining") && row.lag <= MOST_LAG);
  }

  /** Waits until the leader has clients on each of these transports. */
  @Override
  public void awaitTransports(List<String> transports) {
    String[] marks =
        transports.stream().map(each -> "\"transport\":\"" + each).toArray(String[]::new);
    Awaitility.await()
        .pollInSameThread()
        .atMost(Duration.ofMillis(Crew.PATIENCE_MILLIS))
        .untilAsserted(
            () -> assertThat(clients.stat(awaitSound().get(0).leader())).contains(marks));
  }

  private List<Roles> await(String what, List<String> names, Predicate<Row> wanted)
      throws IOException, InterruptedException {
    Deadline deadline = Deadline.afterMillis(Crew.PATIENCE_MILLIS);
    while (true) {
      replicas.assertRunning(names);
      Map<String, List<Row>> views = new TreeMap<>();
      for (String name : names) {
        views.put(name, view(name));
      }
      List<String> leaders = views.values().stream().map(GroupWatch::leader).distinct().toList();
      if (leaders.size() == 1
          && names.contains(leaders.get(0))
          && views.values().stream().flatMap(List::stream).allMatch(wanted)) {
        return List.of(new Roles(leaders.get(0), Shape.GROUP.besides(leaders.get(0))));
      }
      assertThat(deadline.hasPassed())
          .withFailMessage("Waited in vain until %s; they say %s", what, views)
          .isFalse();
      Thread.sleep(100);
    }
  }

  private List<Row> view(String name) throws IOException {
    List<Row> rows = new ArrayList<>();
    for (Matcher row = ROW.matcher(clients.stat(name)); row.find(); ) {
      rows.add(new Row(row.group(1), row.group(2), Long.parseLong(row.group(3))));
    }
    return rows;
  }

  private static String leader(List<Row> view) {
    return view.stream()
        .filter(row -> row.role.equals("leader"))
        .map(Row::name)
        .findAny()
        .orElse("none");
  }
}
