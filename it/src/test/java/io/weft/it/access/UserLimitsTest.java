package io.weft.it.access;

import static io.weft.it.TestUsers.user;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.weft.it.TestNode;
import io.weft.it.TestUsers;
import jakarta.jms.Connection;
import jakarta.jms.ResourceAllocationException;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Ann has limits, and Bob has none. */
@Tag("patient")
class UserLimitsTest extends AccessFixture {
  private static String[] users(String limits) {
    return new String[] {user("ann", "messaging"), user("bob", "admin"), "limit ann " + limits};
  }

  @Test
  void aUsersConnectionsAreLimitedByTheFileAsItIsNow() throws Exception {
    start(users("maxConnections=2"));
    connect("ann", "");
    Connection second = connect("ann", "");

    assertThatThrownBy(() -> as("ann"))
        .isInstanceOf(ResourceAllocationException.class)
        .hasMessageContainingAll("2 connections", "ann", "maxConnections");
    as("bob");
    second.close();
    as("ann");

    TestUsers.write(folder, users("maxConnections=3"));
    await()
        .atMost(Duration.ofMillis(TestNode.PATIENCE_MILLIS))
        .ignoreExceptions()
        .until(() -> as("ann") != null);

    stop();
    assertThat(folder.resolve("data/audit/refusals.jsonl"))
        .content()
        .contains("\"event\":\"connect\",\"outcome\":\"refused\",\"user\":\"ann\"");
    assertThat(folder.resolve("data/audit/changes.jsonl"))
        .content()
        .contains("\"limits changed\",\"name\":\"ann\",\"limits\":\"maxConnections=3\"");
  }
}
