package io.weft.it.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.durability.KillableNode;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("waiting")
class ReplicaThreadsTest extends ProcessFixture {
  @Test
  void aFollowerDoesNotStartAThreadForEachAppend() throws Exception {
    for (String name : List.of("a", "b", "c")) {
      launch(name, 64, List.of());
    }
    awaitAllLevel();
    KillableNode follower = nodes.get(group.others(leader()).substring(1));
    long before = follower.threadsStarted();
    int sends = 500;

    send(group.url("abc"), QUEUE, Collections.nCopies(sends, "text").toArray(String[]::new));

    assertThat(follower.threadsStarted() - before).isLessThan(sends / 5);
  }
}
