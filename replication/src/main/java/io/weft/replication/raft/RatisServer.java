package io.weft.replication.raft;

import io.weft.core.settings.ReplicaSettings;
import io.weft.core.settings.Settings;
import io.weft.core.wait.Quietly;
import io.weft.replication.folder.ReplicaFolder;
import io.weft.replication.journal.LocalJournal;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.StreamSupport;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.CallId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.statemachine.StateMachine;

/**
 * A machine's one Ratis server, which has a {@link RatisDivision} for each partition of which the
 * machine holds a copy. Any thread may call.
 */
public final class RatisServer implements AutoCloseable {
  final RaftServer server;
  final ClientId client = ClientId.randomId();
  private final RaftRouter router;
  private final Map<RaftGroupId, StateMachine> machines = new ConcurrentHashMap<>();
  private final ReentrantLock starting = new ReentrantLock();

  /** Starts with no division. {@code address} is the replication port's. */
  public RatisServer(Settings settings, Path data, InetSocketAddress address) throws IOException {
    router = new RaftRouter(address);
    server =
        RaftServer.newBuilder()
            .setServerId(RaftPeerId.valueOf(settings.get(ReplicaSettings.NAME)))
            .setProperties(RatisSettings.of(settings, data))
            .setParameters(router.asParameters())
            .setStateMachineRegistry(machines::get)
            .build();
    server.start();
  }

  /**
   * Starts a division. Ratis has one set of settings for all, so they start one at a time, each
   * after its own folder and sizes have been put there.
   */
  void add(
      RaftGroup group,
      ReplicaFolder folder,
      LocalJournal journal,
      JournalStateMachine machine,
      RaftTransport transport)
      throws IOException {
    starting.lock();
    try {
      machines.put(group.getGroupId(), machine);
      router.transports.put(group.getGroupId(), transport);
      RatisSettings.setDivision(server.getProperties(), folder, journal);
      RatisDivision.check(
          server.groupManagement(
              GroupManagementRequest.newAdd(
                  client, server.getId(), CallId.getAndIncrement(), group, false)));
    } finally {
      starting.unlock();
    }
  }

  /** Stops a division, even one that failed to start, and leaves its files. */
  void remove(RaftGroupId group, JournalStateMachine machine) {
    if (StreamSupport.stream(server.getGroupIds().spliterator(), false).anyMatch(group::equals)) {
      Quietly.close(
          () ->
              server.groupManagement(
                  GroupManagementRequest.newRemove(
                      client, server.getId(), CallId.getAndIncrement(), group, false, false)));
    } else if (machine.hasDivision()) {
      Quietly.close(machine.division());
    }
    machines.remove(group);
    router.transports.remove(group);
  }

  @Override
  public void close() {
    Quietly.close(server);
  }
}
