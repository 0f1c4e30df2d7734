package io.weft.it.partition;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Decoder;
import io.weft.core.hello.HandshakeMessage;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.wait.Quietly;
import io.weft.it.Schemes;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A TCP proxy that reads the calls on each partition's sublink, and can cut one sublink at a chosen
 * call. A link that is not shared counts as one sublink. Any thread may call.
 */
final class PartitionProxy implements AutoCloseable {
  /** When a sublink is cut, around a call. */
  enum Moment {
    BEFORE_THE_NODE_HAS_IT,
    BEFORE_ITS_ANSWER
  }

  private static final int DATA = 0;
  private static final int LAST_DATA = 1;
  private static final int CLOSE = 6;

  private final ServerSocket port;
  private final List<Sublink> sublinks = new CopyOnWriteArrayList<>();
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

  /** Cuts the sublink that carries the next call of a type. */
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
    sublinks.stream().filter(each -> each.partition == partition).forEach(Sublink::cut);
  }

  /** Cuts a partition's sublinks, and each new one as it opens, until {@link #mend}. */
  void unplug(int partition) {
    unplugged.add(partition);
    cut(partition);
  }

  /** Drops all that is sent to a partition, and leaves its sublinks open, until {@link #mend}. */
  void silence(int partition) {
    silenced.add(partition);
  }

  void mend() {
    silenced.forEach(this::cut);
    silenced.clear();
    unplugged.clear();
  }

  /** Cuts all links, with all their sublinks. */
  void cutAll() {
    pairs.forEach(Pair::close);
  }

  /** How many sockets of clients are open. */
  int sockets() {
    return pairs.size();
  }

  /** The partitions of the open sublinks. */
  List<Integer> links() {
    return sublinks.stream()
        .map(sublink -> sublink.partition)
        .filter(each -> each >= 0)
        .sorted()
        .toList();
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
    cutAll();
  }

  private final class Pair {
    private final Map<Integer, Sublink> byId = new ConcurrentHashMap<>();
    private final CompletableFuture<Boolean> isShared = new CompletableFuture<>();
    private final Socket client;
    private final Socket node = new Socket();

    Pair(Socket client) {
      this.client = client;
    }

    void open() {
      pairs.add(this);
      try {
        node.connect(new InetSocketAddress(port.getInetAddress(), target));
        spawn(() -> carry(client, node, FrameKind.CALL));
        spawn(() -> carry(node, client, FrameKind.ANSWER));
      } catch (IOException nodeIsDown) {
        close();
      }
    }

    private void carry(Socket from, Socket to, FrameKind kind) {
      try {
        to.setTcpNoDelay(true);
        DataInputStream in = new DataInputStream(from.getInputStream());
        carryHello(in, to);
        while (true) {
          if (isShared.join()) {
            carrySublinkFrame(in, to, kind);
          } else {
            byte[] frame = readFrame(in);
            if (sublink(0).passes(frame, kind)) {
              write(to, frame);
            }
          }
        }
      } catch (IOException ended) {
        close();
      }
    }

    private void carryHello(DataInputStream in, Socket to) throws IOException {
      write(to, read(in, Long.BYTES));
      HandshakeMessage message;
      do {
        byte[] step = readFrame(in);
        message = HandshakeMessage.decode(new Decoder(step, 4, step.length - 4));
        if (message instanceof HandshakeMessage.Ready ready) {
          isShared.complete(ready.process() != 0);
        }
        write(to, step);
      } while (!(message instanceof HandshakeMessage.Ready
          || message instanceof HandshakeMessage.Confirm));
    }

    private void carrySublinkFrame(DataInputStream in, Socket to, FrameKind kind)
        throws IOException {
      long header = in.readLong();
      Sublink sublink = sublink((int) (header >> 32));
      int code = (int) header >>> 24;
      byte[] data = read(in, code == DATA || code == LAST_DATA ? (int) header & 0xFFFFFF : 0);
      if (sublink.passes(data, kind)) {
        write(to, ByteBuffer.allocate(8 + data.length).putLong(header).put(data).array());
        if (code == CLOSE) {
          sublinks.remove(sublink);
        }
      }
    }

    private Sublink sublink(int id) {
      return byId.computeIfAbsent(id, absent -> new Sublink(this, id));
    }

    void cut(int id) {
      byte[] close = ByteBuffer.allocate(8).putInt(id).putInt(CLOSE << 24).array();
      try {
        if (isShared.join()) {
          write(client, close);
          write(node, close);
          return;
        }
      } catch (IOException ended) {
        // The whole link is closed instead.
      }
      close();
    }

    void close() {
      pairs.remove(this);
      sublinks.removeAll(byId.values());
      isShared.complete(false);
      Quietly.close(client);
      Quietly.close(node);
    }
  }

  private static byte[] read(DataInputStream in, int length) throws IOException {
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }

  private static byte[] readFrame(DataInputStream in) throws IOException {
    byte[] length = read(in, Integer.BYTES);
    byte[] rest = read(in, Bytes.getInt(length, 0));
    return ByteBuffer.allocate(length.length + rest.length).put(length).put(rest).array();
  }

  private static void write(Socket to, byte[] bytes) throws IOException {
    OutputStream out = to.getOutputStream();
    synchronized (to) {
      out.write(bytes);
    }
  }

  private final class Sublink {
    volatile int partition = -1;
    private final Map<FrameKind, byte[]> begun = new ConcurrentHashMap<>();
    private final Pair pair;
    private final int id;
    private volatile int doomedCall = -1;
    private volatile boolean isCut;

    Sublink(Pair pair, int id) {
      this.pair = pair;
      this.id = id;
      sublinks.add(this);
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

    /** Looks at the frames that these bytes complete, and cuts the sublink unless all may pass. */
    @SuppressWarnings("EnumOrdinal") // It is the kind's code on the wire.
    boolean passes(byte[] more, FrameKind kind) {
      byte[] old = begun.getOrDefault(kind, new byte[0]);
      byte[] bytes = ByteBuffer.allocate(old.length + more.length).put(old).put(more).array();
      int at = 0;
      while (!isCut && bytes.length - at > 4 && bytes.length - at - 4 >= Bytes.getInt(bytes, at)) {
        Decoder frame = new Decoder(bytes, at + 4, Bytes.getInt(bytes, at));
        at += 4 + frame.remaining();
        int code = frame.getByte();
        if ((code == FrameKind.SEND.ordinal() && unplugged.contains(partition))
            || (code == kind.ordinal() && !passes(frame.getInt(), frame, kind))) {
          cut();
        }
      }
      begun.put(kind, Arrays.copyOfRange(bytes, at, bytes.length));
      return !isCut && !silenced.contains(partition);
    }

    private boolean passes(int call, Decoder frame, FrameKind kind) {
      return kind == FrameKind.CALL ? passesCall(call, frame) : passesAnswer(call, frame);
    }

    void cut() {
      isCut = true;
      sublinks.remove(this);
      pair.cut(id);
    }
  }
}
