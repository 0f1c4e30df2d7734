package io.weft.replication.raft;

import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Printable;
import io.weft.core.settings.ReplicaList;
import io.weft.replication.layout.Gossip;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.Message;
import org.jspecify.annotations.Nullable;

/**
 * Where each replica serves clients. Each reports its own addresses in an extra protobuf field of
 * Ratis's replies, and a leader passes them all on in its appends. So a follower learns where the
 * leader is as it learns who the leader is. Any thread may call.
 */
public final class ClientAddresses {
  private static final int FIELD = 1010;

  /** Protobuf's wire type of a length and bytes. */
  private static final int LENGTH_DELIMITED = 2;

  /**
   * One replica's client port.
   *
   * @param advertised as clients reach it
   * @param inner as the other replicas reach it
   */
  public record Port(Endpoint advertised, Endpoint inner) {
    public static Port of(Gossip.Port told) {
      return new Port(
          Endpoint.parse("tcp", told.advertised()), Endpoint.parse("tcp", told.inner()));
    }
  }

  private final String self;
  private final Supplier<ReplicaList> members;
  private final SortedMap<String, Port> ports = new TreeMap<>();

  /** The last field from each sender, so that an unchanged one is not parsed again. */
  private final Map<String, ByteString> heard = new HashMap<>();

  private byte[] own = new byte[0];
  private byte[] all = new byte[0];
  private List<String> advertised = List.of();
  private @Nullable ReplicaList listed;

  /** Knows of no port, not even this replica's own. */
  public ClientAddresses(String self, Supplier<ReplicaList> members) {
    this.self = self;
    this.members = members;
  }

  public synchronized void setOwn(Port port) {
    ports.put(self, port);
    own = encode(List.of(self));
    listed = null;
  }

  public synchronized @Nullable Port of(String name) {
    return ports.get(name);
  }

  /** The members' advertised addresses, as HOST:PORT. */
  public synchronized List<String> advertised() {
    refresh();
    return advertised;
  }

  private void refresh() {
    ReplicaList current = members.get();
    if (!current.equals(listed)) {
      listed = current;
      List<String> names =
          ports.keySet().stream()
              .filter(each -> each.equals(self) || current.contains(each))
              .toList();
      all = encode(names);
      advertised =
          names.stream().map(name -> portOf(name).advertised().hostAndPort()).distinct().toList();
    }
  }

  private Port portOf(String name) {
    return Objects.requireNonNull(ports.get(name));
  }

  /** A line for each replica, with its name and its two addresses. */
  private byte[] encode(List<String> names) {
    return names.stream()
        .map(
            name ->
                name
                    + " "
                    + portOf(name).advertised().hostAndPort()
                    + " "
                    + portOf(name).inner().hostAndPort())
        .collect(Collectors.joining("\n"))
        .getBytes(StandardCharsets.UTF_8);
  }

  synchronized void addToCall(Encoder call) {
    refresh();
    put(call, FIELD, all);
  }

  synchronized void addToAnswer(Encoder answer) {
    put(answer, FIELD, own);
  }

  static void put(Encoder message, int number, byte[] field) {
    message
        .putVarint(number << 3 | LENGTH_DELIMITED)
        .putVarint(field.length)
        .putRaw(field, 0, field.length);
  }

  /** Takes in a follower's answer or a leader's append. An earlier release's has no such field. */
  synchronized void onMessage(String sender, Message message) {
    for (ByteString field : message.getUnknownFields().getField(FIELD).getLengthDelimitedList()) {
      if (!field.equals(heard.get(sender))) {
        // What another sender said earlier may be overwritten now, so it must be read again.
        if (field.toStringUtf8().lines().map(this::learn).reduce(false, Boolean::logicalOr)) {
          heard.clear();
        }
        heard.put(sender, field);
      }
    }
  }

  /** Returns whether the line was news. */
  private boolean learn(String line) {
    String[] words = line.split(" ", -1);
    if (words.length < 3 || words[0].equals(self)) {
      return false;
    }
    Port port;
    try {
      port = new Port(Endpoint.parse("tcp", words[1]), Endpoint.parse("tcp", words[2]));
    } catch (IllegalArgumentException e) {
      throw new MalformedException("the client address " + Printable.quote(line));
    }
    listed = null;
    return !port.equals(ports.put(words[0], port));
  }
}
