package io.weft.it.simulation;

import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.ring.Ring;
import io.weft.core.transport.Announcer;
import io.weft.core.transport.ClientLink;
import io.weft.core.transport.Introducer;
import io.weft.core.transport.Link;
import io.weft.core.transport.PeerListener;
import io.weft.core.transport.RingShare;
import io.weft.core.transport.RingView;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Links between clients, for direct paths between hosts. They are {@link Wire}s, and a publisher's
 * notices are lost, late or false.
 */
final class SimulatedPeers implements Introducer {
  /** The open links, as the producer's and the consumer's ends. */
  final List<Wire> wires = new ArrayList<>();

  /** Whether publishers can multicast, and whether anyone hears them. */
  boolean canMulticast = true;

  boolean losesNotices;

  /** How many listeners are open. */
  int listening;

  private final Map<Integer, Listener> byToken = new HashMap<>();
  private final Map<Integer, Shared> rings = new HashMap<>();
  private final World world;
  private int lastNumber;

  SimulatedPeers(World world) {
    this.world = world;
  }

  @Override
  public byte[] terms() {
    return new byte[0];
  }

  @Override
  public boolean leadsToClient(byte[] offer) {
    return offer.length == Integer.BYTES;
  }

  /** {@code process} gathers what ends with the client's process. */
  PeerListener listen(int count, List<Consumer<Boolean>> process) throws IOException {
    maybeFail();
    Listener listener = new Listener(count, process);
    process.add(silently -> listener.close());
    return listener;
  }

  ClientLink connect(byte[] offer, List<Consumer<Boolean>> process) throws IOException {
    maybeFail();
    Listener listener = byToken.remove(Bytes.getInt(offer, 0));
    if (listener == null) {
      throw new IOException("the token is unknown, used or expired");
    }
    Wire wire = new Wire(world);
    listener.accepted.put(Bytes.getInt(offer, 0), wire.node);
    listener.process.add(wire.node::vanish);
    process.add(wire.client::vanish);
    wires.removeIf(each -> each.client.isClosed() && each.node.isClosed());
    wires.add(wire);
    return wire.client;
  }

  private void maybeFail() throws IOException {
    if (!world.quiet && world.oneIn(100)) {
      throw new IOException("the simulated fabric has failed");
    }
  }

  RingView view(byte[] descriptor) throws IOException {
    Shared shared = rings.get(Bytes.getInt(descriptor, 0));
    if (shared == null) {
      throw new IOException("the simulated ring is gone");
    }
    return shared.new View();
  }

  /** Tells the subscribers of a head that is so many bytes beyond the last that they heard of. */
  void forgeNotices(int bytes) {
    rings.values().forEach(shared -> shared.views.forEach(view -> view.head += bytes));
  }

  private static byte[] bytesOf(int number) {
    return new Encoder(Integer.BYTES).putInt(number).toArray();
  }

  private final class Listener implements PeerListener {
    final Map<Integer, Wire.End> accepted = new TreeMap<>();
    final List<Consumer<Boolean>> process;
    private final List<Integer> tokens = new ArrayList<>();
    private boolean isClosed;

    Listener(int count, List<Consumer<Boolean>> process) {
      this.process = process;
      listening++;
      while (tokens.size() < count) {
        tokens.add(++lastNumber);
        byToken.put(lastNumber, this);
      }
    }

    @Override
    public List<byte[]> offers() {
      return tokens.stream().map(SimulatedPeers::bytesOf).toList();
    }

    @Override
    public RingShare share(Ring ring) {
      if (!canMulticast || (!world.quiet && world.oneIn(4))) {
        return null;
      }
      Shared shared = new Shared(++lastNumber, ring);
      process.add(silently -> shared.close());
      return shared;
    }

    @Override
    public List<Link> complete() throws IOException {
      if (accepted.size() < tokens.size()) {
        throw new IOException("a consumer has not connected");
      }
      List<Link> links = List.copyOf(accepted.values());
      accepted.clear();
      world.note(Event.PATH_LINKED, links.size());
      return links;
    }

    @Override
    public void close() {
      listening -= isClosed ? 0 : 1;
      isClosed = true;
      tokens.forEach(byToken::remove);
      accepted.values().forEach(Wire.End::close);
    }
  }

  private final class Shared implements RingShare, Announcer {
    private final List<View> views = new ArrayList<>();
    private final int number;
    private final Ring ring;

    Shared(int number, Ring ring) {
      this.number = number;
      this.ring = ring;
      rings.put(number, this);
    }

    @Override
    public byte[] descriptor() {
      return bytesOf(number);
    }

    @Override
    public Announcer announcer() {
      return this;
    }

    @Override
    public void announce(long head) {
      for (View view : views) {
        if (!world.quiet && world.oneIn(200)) {
          world.note(Event.NOTICE_FORGED, number);
          view.head = head + world.upTo(40_000);
        } else if (!losesNotices && (world.quiet || !world.oneIn(5))) {
          view.head = Math.max(view.head, head);
        }
      }
    }

    @Override
    public boolean isLossy() {
      return true;
    }

    @Override
    public void close() {
      rings.remove(number);
    }

    private final class View implements RingView {
      long head;

      View() {
        views.add(this);
      }

      @Override
      public long head() {
        return head;
      }

      @Override
      public void forgetHead() {
        head = 0;
      }

      @Override
      public boolean hearsNotices() {
        return true;
      }

      @Override
      public int read(long position, ByteBuffer into) throws IOException {
        if (!rings.containsKey(number)) {
          throw new IOException("the simulated ring is gone");
        } else if (!world.quiet && world.oneIn(3)) {
          return 0;
        }
        int length = world.quiet ? into.remaining() : world.between(1, into.remaining());
        byte[] bytes = new byte[length];
        ring.read(position, bytes, 0, length);
        into.put(bytes);
        world.note(Event.PUBLISHERS_RING_READ, length);
        return length;
      }

      @Override
      public void close() {}
    }
  }
}
