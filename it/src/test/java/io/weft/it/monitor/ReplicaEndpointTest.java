package io.weft.it.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.protocol.NodeSnapshot.Partition;
import io.weft.core.protocol.NodeSnapshot.Replica;
import io.weft.core.protocol.NodeSnapshot.Replica.Role;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplicaEndpointTest extends Watched {
  private StagedReplica staged(Role own, Role other) throws Exception {
    StagedReplica replica = keep(new StagedReplica());
    replica.show(
        new Replica("a", "a:1", own, true, 0, 0), new Replica("b", "b:1", other, false, 7, 2500));
    return replica;
  }

  @ParameterizedTest
  @CsvSource({
    "LEADER, JOINING, 200",
    "FOLLOWER, LEADER, 200",
    "FOLLOWER, FOLLOWER, 503",
    "JOINING, LEADER, 503"
  })
  void aReplicaIsHealthyOnceItVotesAndKnowsTheLeader(Role own, Role other, int status)
      throws Exception {
    assertThat(Http.get(staged(own, other).page(), "/health").status()).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({
    "LEADER, true, 200",
    "FOLLOWER, true, 200",
    "JOINING, true, 503",
    "FOLLOWER, false, 503"
  })
  void onePartitionWithoutAMajorityTakesNoMachineOutOfService(
      Role own, boolean isOtherUp, int status) throws Exception {
    StagedReplica replica = staged(own, Role.LEADER);
    replica.showPartitions(
        new Partition(0, false, List.of(), List.of()),
        new Partition(1, isOtherUp, List.of(), List.of()));

    assertThat(Http.get(replica.page(), "/health").status()).isEqualTo(status);
    assertThat(Http.get(replica.page(), "/metrics").body().lines())
        .contains("weft_partition_up{partition=\"0\"} 0");
  }

  @Test
  void aFullLeaderIsUnhealthy() throws Exception {
    StagedReplica replica = staged(Role.LEADER, Role.FOLLOWER);
    replica.fill();

    assertThat(Http.get(replica.page(), "/health").status()).isEqualTo(503);
  }

  @Test
  void aReplicaThatWasRemovedIsUnhealthy() throws Exception {
    StagedReplica replica = keep(new StagedReplica());
    replica.show(new Replica("b", "b:1", Role.LEADER, false, 0, 0));

    assertThat(Http.get(replica.page(), "/health").status()).isEqualTo(503);
  }

  @Test
  void theMetricsNameTheLeaderAndEachFollowersLag() throws Exception {
    String leader = "{name=\"a\",address=\"a:1\",role=\"leader\"} ";
    String follower = "{name=\"b\",address=\"b:1\",role=\"follower\"} ";

    assertThat(Http.get(staged(Role.LEADER, Role.FOLLOWER).page(), "/metrics").body().lines())
        .contains(
            "weft_replica_leader" + leader + 1,
            "weft_replica_self" + leader + 1,
            "weft_replica_leader" + follower + 0,
            "weft_replica_lag_changes" + follower + 7,
            "weft_replica_silent_seconds" + follower + 2.5,
            "weft_replica_behind" + follower + 0,
            "weft_replica_silent" + follower + 1);
  }
}
