package io.weft.node.broker;

import io.weft.core.access.Grant;
import io.weft.core.access.Right;
import io.weft.core.access.UserAccount;
import io.weft.core.codec.Capabilities;
import io.weft.core.ring.Region;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.node.access.Caller;
import io.weft.node.connection.ClientConnection;
import io.weft.node.journal.Disk;
import io.weft.node.journal.SimulatedDisk;
import io.weft.node.turn.Host;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Set;
import java.util.function.Consumer;

/** A real broker on the caller's thread, with three connections. The last has few rights. */
public final class SimulatedBroker implements Host {
  private static final Settings SETTINGS =
      Settings.DEFAULTS
          .with(NodeSettings.SEGMENT_SIZE, "64k")
          .with(NodeSettings.MEMORY_LIMIT, "64k")
          .with(NodeSettings.TRANSACTION_LIMIT, "16k")
          .with(NodeSettings.RING_SIZE, "4096")
          .with(NodeSettings.TOPIC_POLICIES, "d=drop,b=block")
          .with(NodeSettings.LAST_VALUE_QUEUES, "l")
          .with(NodeSettings.MAX_DELIVERY_ATTEMPTS, "2");
  private static final Caller RESTRICTED =
      new Caller(
          new UserAccount("few", null, Set.of(new Grant(Right.SEND, "q"))),
          "127.0.0.1:1",
          false,
          Capabilities.OWN);

  private final ArrayDeque<Runnable> jobs = new ArrayDeque<>();
  private final SimulatedLink[] pipes = new SimulatedLink[3];
  private final ClientConnection[] peers = new ClientConnection[pipes.length];
  private final Broker broker;
  private long millis = 1 << 20;

  public SimulatedBroker(Disk disk) throws IOException {
    broker = new Broker(SETTINGS, this, 1, disk);
  }

  public static SimulatedDisk newDisk() {
    return new SimulatedDisk(1, 1 << 20);
  }

  /** The connection's link, which is a new one if the last has ended. */
  public SimulatedLink pipe(int who) {
    int index = who % pipes.length;
    if (peers[index] == null || peers[index].isClosed()) {
      pipes[index] = new SimulatedLink();
      peers[index] =
          broker.accept(pipes[index], index == 2 ? RESTRICTED : Caller.IN_PROCESS, () -> {});
    }
    return pipes[index];
  }

  /** Takes a turn after each step, so jobs are under way while later frames come. */
  public void play(byte[] script) {
    for (SimulatedInput.Step step : SimulatedInput.parse(script)) {
      switch (step.action()) {
        case TICK -> {
          millis += 1000L << step.who();
          broker.scheduler().beginTurn();
          broker.tick();
          settle();
        }
        case CUT -> pipe(step.who()).close();
        default -> pipe(step.who()).feed(step.bytes());
      }
      turn();
    }
    settle();
  }

  private boolean turn() {
    broker.scheduler().beginTurn();
    boolean worked = !jobs.isEmpty();
    if (worked) {
      jobs.remove().run();
    }
    for (ClientConnection peer : peers) {
      while (peer != null && peer.poll()) {
        worked = true;
      }
    }
    return broker.endTurn() || worked || !jobs.isEmpty();
  }

  public void settle() {
    for (int turns = 0; turn(); turns++) {
      if (turns > 10_000) {
        throw new AssertionError("The node never comes to rest");
      }
    }
  }

  public void stop() {
    broker.disconnectAll("The node is shutting down");
    settle();
    broker.close();
  }

  @Override
  public long millis() {
    return millis;
  }

  @Override
  public Region allocate(int size) {
    return Region.allocate(size);
  }

  @Override
  public <T> void offload(
      Line line, Job<T> job, Consumer<T> onDone, Consumer<IOException> onFailure) {
    jobs.add(
        () -> {
          try {
            onDone.accept(job.run());
          } catch (IOException e) {
            onFailure.accept(e);
          }
        });
  }
}
