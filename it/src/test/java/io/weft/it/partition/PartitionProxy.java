package io.weft.it.partition;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.wait.Quietly;
import io.weft.it.Schemes;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A TCP proxy that reads the calls on each partition's link, and can cut one link at a chosen call.
 * It takes each read for whole frames, so messages must be small. Any thread may call.
 */
final class PartitionProxy implements AutoCloseable {
  /** When a link is cut, around a call. */
  enum Moment {
    BEFORE_THE_NODE_HAS_IT,
    BEFORE_ITS_ANSWER
  }

  private final ServerSocket port;
  private final List<Pair> pairs = new CopyOnWriteArrayList<>();
  private final List<Request> calls = new CopyOnWriteArrayList<>();
  private final Set<Integer> unplugged = ConcurrentHashMap.newKeySet();
  private final Set<Integer> silenced = ConcurrentHashMap.newKeySet();
  private final AtomicReference<@Nullable Trap> trap = new AtomicReference<>();
  private volatile int target;

  private record Trap(Class<? extends Request> type, Moment moment, boolean staysDown) {}

  PartitionProxy(int target) throws IOException {
    this.target = target;
    port = new ServerSocket(0, 50, InetAddress.getByName(Schemes.host()));
    spawn(this::accept);
  }

  String url() {
    return "tcp://" + Schemes.host() + ":" + port.getLocalPort();
  }

  /** Only new links go there. */
  void pointAt(int newTarget) {
    target = newTarget;
  }

  /** Cuts the link that carries the next call of a type. */
  void cutAt(Class<? extends Request> type, Moment moment) {
    trap.set(new Trap(type, moment, false));
  }

  /** Like {@link #cutAt}, and that partition then stays out of reach. */
  void unplugAt(Class<? extends Request> type, Moment moment) {
    trap.set(new Trap(type, moment, true));
  }

  /** Unplugs a partition when the next message is sent to it, which is lost. */
  void unplugAtNextSend(int partition) {
    unplugged.add(partition);
  }

  boolean hasCut() {
    return trap.get() == null;
  }

  void cut(int partition) {
    pairs.stream().filter(pair -> pair.partition == partition).forEach(Pair::close);
  }

  /** Cuts a partition's links, and each new one as it opens, until {@link #mend}. */
  void unplug(int partition) {
    unplugged.add(partition);
    cut(partition);
  }

  /** Drops all that is sent to a partition, and leaves its links open, until {@link #mend}. */
  void silence(int partition) {
    silenced.add(partition);
  }

  void mend() {
    silenced.forEach(this::cut);
    silenced.clear();
    unplugged.clear();
  }

  /** The partitions of the open links. */
  List<Integer> links() {
    return pairs.stream().map(pair -> pair.partition).filter(each -> each >= 0).sorted().toList();
  }

  /** How many calls of a type have passed. */
  long count(Class<? extends Request> type) {
    return calls.stream().filter(type::isInstance).count();
  }

  private void accept() {
    while (!port.isClosed()) {
      try {
        new Pair(port.accept()).open();
      } catch (IOException closed) {
        return;
      }
    }
  }

  private static void spawn(Runnable work) {
    Thread thread = new Thread(work, "test-proxy");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() {
    Quietly.close(port);
    pairs.forEach(Pair::close);
  }

  private final class Pair {
    volatile int partition = -1;
    private final Socket client;
    private final Socket node = new Socket();
    private volatile int doomedCall = -1;

    Pair(Socket client) {
      this.client = client;
    }

    void open() {
      pairs.add(this);
      try {
        node.connect(new InetSocketAddress(port.getInetAddress(), target));
        spawn(() -> carry(client, node, FrameKind.CALL, this::passesCall));
        spawn(() -> carry(node, client, FrameKind.ANSWER, this::passesAnswer));
      } catch (IOException nodeIsDown) {
        close();
      }
    }

    private boolean passesCall(int call, Decoder frame) {
      Request request = Request.CODEC.read(frame);
      calls.add(request);
      Trap set = trap.get();
      if (set == null || !set.type().isInstance(request) || !trap.compareAndSet(set, null)) {
        return true;
      }
      if (set.staysDown()) {
        unplugged.add(partition);
      }
      doomedCall = call;
      return set.moment() == Moment.BEFORE_ITS_ANSWER;
    }

    private boolean passesAnswer(int call, Decoder frame) {
      if (Reply.CODEC.read(frame) instanceof Reply.Opened opened) {
        int reached = opened.partitioning().partition();
        if (unplugged.contains(reached)) {
          return false;
        }
        partition = reached;
      }
      return call != doomedCall;
    }

    private void carry(
        Socket from, Socket to, FrameKind kind, BiPredicate<Integer, Decoder> passes) {
      byte[] buffer = new byte[1 << 20];
      try {
        to.setTcpNoDelay(true);
        for (int length = from.getInputStream().read(buffer);
            length >= 0 && allPass(new Decoder(buffer, 0, length), kind, passes);
            length = from.getInputStream().read(buffer)) {
          if (!silenced.contains(partition)) {
            to.getOutputStream().write(buffer, 0, length);
          }
        }
      } catch (IOException ended) {
        // The same as the end of the stream.
      }
      close();
    }

    @SuppressWarnings("EnumOrdinal") // It is the kind's code on the wire.
    private boolean allPass(Decoder bytes, FrameKind kind, BiPredicate<Integer, Decoder> passes) {
      try {
        while (bytes.remaining() > 0) {
          int length = bytes.getInt();
          Decoder frame = new Decoder(bytes.array(), bytes.skip(length), length);
          int code = frame.getByte();
          if ((code == FrameKind.SEND.ordinal() && unplugged.contains(partition))
              || (code == kind.ordinal() && !passes.test(frame.getInt(), frame))) {
            return false;
          }
        }
      } catch (MalformedException hello) {
        // The steps of a hello are not frames.
      }
      return true;
    }

    void close() {
      pairs.remove(this);
      Quietly.close(client);
      Quietly.close(node);
    }
  }
}
