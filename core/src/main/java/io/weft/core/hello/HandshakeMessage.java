package io.weft.core.hello;

import io.weft.core.access.Credential;
import io.weft.core.codec.Capabilities;
import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import java.util.Arrays;
import java.util.List;

/**
 * One message of the hello. After any TLS handshake, and after both ends have sent their magic and
 * version:
 *
 * <pre>
 * client                      node
 *                    ◄──  Welcome
 *   (if the node has users, with a password:)
 *   Login(user)      ──►
 *                    ◄──  Challenge
 *   Proof            ──►
 *                    ◄──  Admitted, Denied or Refusal
 *   (or without one:)
 *   Claim(user)      ──►
 *                    ◄──  Admitted or Denied
 *
 *   (unless it wants partition 0:)
 *   WantPartition    ──►
 *
 *   (if the link may carry the sublinks of several partitions, which Ready then says:)
 *   WantSharing      ──►
 *
 *   (if it only wants metrics:)
 *   Monitor          ──►
 *
 *   (if it falls back to TCP, and wants a secret in Ready with which to move later:)
 *   WantMove(scheme) ──►
 *   (or if the new link is to carry on such a link:)
 *   Move(secret)     ──►
 *
 *   Propose(scheme)  ──►
 *                    ◄──  Offer, Refusal, Referred or NoSuchPartition
 *   (after Referred, if it cannot reach the leader:)
 *   Relay            ──►
 *                    ◄──  Relaying or Refusal
 *   (after Relaying both drop any TLS, and the socket begins anew, with the leader)
 *
 *   (connects; if it cannot, or was refused, it may propose another)
 *   Confirm          ──►
 *                    ◄──  Ready or Refusal
 * </pre>
 *
 * A message is a byte for its kind, then its fields. A reader ignores fields that a later release
 * has added at the end. Send a new kind only to a peer that has the capability.
 */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
public sealed interface HandshakeMessage {
  byte PROPOSE = 1;
  byte OFFER = 2;
  byte REFUSAL = 3;
  byte CONFIRM = 4;
  byte READY = 5;
  byte WELCOME = 6;
  byte LOGIN = 7;
  byte CHALLENGE = 8;
  byte PROOF = 9;
  byte CLAIM = 10;
  byte ADMITTED = 11;
  byte DENIED = 12;
  byte MONITOR = 13;
  byte REFERRED = 14;
  byte WANT_MOVE = 15;
  byte MOVE = 16;
  byte RELAY = 17;
  byte RELAYING = 18;
  byte WANT_PARTITION = 19;
  byte NO_SUCH_PARTITION = 20;
  byte WANT_SHARING = 21;

  void encode(Encoder out);

  static HandshakeMessage decode(Decoder in) {
    byte kind = in.getByte();
    return switch (kind) {
      case PROPOSE -> new Propose(in.getText(), Capabilities.read(in));
      case OFFER -> new Offer(fixed(in, in.remaining()));
      case REFUSAL -> new Refusal(in.getText());
      case CONFIRM -> new Confirm();
      case READY -> new Ready(textIfAny(in), textIfAny(in), addresses(in), longIfAny(in));
      case WELCOME ->
          new Welcome(in.getBoolean(), in.getBoolean(), Capabilities.read(in), longIfAny(in));
      case LOGIN -> new Login(user(in), fixed(in, Scram.NONCE_BYTES));
      case CHALLENGE ->
          new Challenge(
              in.getInt(), fixed(in, Credential.SALT_BYTES), fixed(in, Scram.NONCE_BYTES));
      case PROOF -> new Proof(fixed(in, Scram.PROOF_BYTES));
      case CLAIM -> new Claim(user(in));
      case ADMITTED -> new Admitted(fixed(in, in.getByte()));
      case DENIED -> new Denied(in.getText());
      case MONITOR -> new Monitor();
      case REFERRED ->
          new Referred(
              new NotLeaderReason(in.getText(), in.getBoolean(), textIfAny(in), addresses(in)));
      case WANT_MOVE -> new WantMove(in.getText());
      case MOVE -> new Move(in.getText());
      case RELAY -> new Relay();
      case RELAYING -> new Relaying();
      case WANT_PARTITION -> new WantPartition(in.getInt());
      case NO_SUCH_PARTITION -> new NoSuchPartition(in.getInt());
      case WANT_SHARING -> new WantSharing();
      default -> throw new MalformedException("a hello message of the unknown kind " + kind);
    };
  }

  private static byte[] fixed(Decoder in, int length) {
    int start = in.position();
    in.skip(length);
    return Arrays.copyOfRange(in.array(), start, start + length);
  }

  private static String textIfAny(Decoder in) {
    return in.remaining() == 0 ? "" : in.getText();
  }

  private static long longIfAny(Decoder in) {
    return in.remaining() == 0 ? 0 : in.getLong();
  }

  private static List<String> addresses(Decoder in) {
    String text = textIfAny(in);
    return text.isEmpty() ? List.of() : List.of(text.split(",", -1));
  }

  private static String user(Decoder in) {
    String name = in.getText();
    if (name.length() > Scram.LONGEST_USER) {
      throw new MalformedException("a user name of " + name.length() + " characters");
    }
    return name;
  }

  static MalformedException outOfTurn() {
    return new MalformedException("a hello message out of turn");
  }

  /** The group is the identity of a replica's journal, or 0 if it has none or does not say. */
  record Welcome(boolean needsLogin, boolean isReplica, Capabilities capabilities, long group)
      implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(WELCOME).putBoolean(needsLogin).putBoolean(isReplica);
      capabilities.write(out);
      if (group != 0) {
        out.putLong(group);
      }
    }
  }

  record Login(String user, byte[] nonce) implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(LOGIN).putString(user).putRaw(nonce, 0, nonce.length);
    }
  }

  record Challenge(int iterations, byte[] salt, byte[] nonce) implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(CHALLENGE).putInt(iterations);
      out.putRaw(salt, 0, salt.length).putRaw(nonce, 0, nonce.length);
    }
  }

  record Proof(byte[] bytes) implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(PROOF).putRaw(bytes, 0, bytes.length);
    }
  }

  /**
   * A login without a password. An empty user stands for the one that the client's certificate
   * names.
   */
  record Claim(String user) implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(CLAIM).putString(user);
    }
  }

  /** The signature is empty after a {@link Claim}. */
  record Admitted(byte[] signature) implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(ADMITTED).putByte(signature.length).putRaw(signature, 0, signature.length);
    }
  }

  /** A permanent failure: unlike after a {@link Refusal}, retrying will not help. */
  record Denied(String reason) implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(DENIED).putString(reason);
    }
  }

  record Monitor() implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(MONITOR);
    }
  }

  /** Needs {@link Capabilities#MOVES}. */
  record WantMove(String scheme) implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(WANT_MOVE).putString(scheme);
    }
  }

  /** Needs {@link Capabilities#MOVES}. */
  record Move(String secret) implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(MOVE).putString(secret);
    }
  }

  /**
   * Names a partition, or with -1 leaves the choice to the node. Needs {@link
   * Capabilities#PARTITIONS}.
   */
  record WantPartition(int partition) implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(WANT_PARTITION).putInt(partition);
    }
  }

  /** Needs {@link Capabilities#SHARED_LINKS}. */
  record WantSharing() implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(WANT_SHARING);
    }
  }

  /** Only follows a {@link WantPartition}. The count is of the partitions that the node knows. */
  record NoSuchPartition(int count) implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(NO_SUCH_PARTITION).putInt(count);
    }
  }

  record Referred(NotLeaderReason notLeaderReason) implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(REFERRED)
          .putString(notLeaderReason.reason())
          .putBoolean(notLeaderReason.hasLeader())
          .putString(notLeaderReason.leader())
          .putString(String.join(",", notLeaderReason.replicas()));
    }
  }

  /** Needs {@link Capabilities#REFERRALS}. */
  record Relay() implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(RELAY);
    }
  }

  record Relaying() implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(RELAYING);
    }
  }

  record Propose(String scheme, Capabilities capabilities) implements HandshakeMessage {
    /** The scheme by which a URL asks for the proposed transport, or for its alternative. */
    public String urlScheme() {
      int plus = scheme.indexOf('+');
      return plus < 0 ? scheme : scheme.substring(0, plus);
    }

    @Override
    public void encode(Encoder out) {
      out.putByte(PROPOSE).putString(scheme);
      capabilities.write(out);
    }
  }

  record Offer(byte[] details) implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(OFFER).putRaw(details, 0, details.length);
    }
  }

  record Refusal(String reason) implements HandshakeMessage {
    private static final int LONGEST = 1000;

    @Override
    public void encode(Encoder out) {
      out.putByte(REFUSAL).putString(reason.substring(0, Math.min(LONGEST, reason.length())));
    }
  }

  record Confirm() implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(CONFIRM);
    }
  }

  /**
   * The node's {@link TransportHints} come only with a TCP link, and so does the secret, which is
   * empty unless the node grants a {@link WantMove}. A leader gives its replicas' addresses.
   *
   * @param process 0 unless the node grants a {@link WantSharing}; else a random number that names
   *     its process
   */
  record Ready(String hints, String moveSecret, List<String> replicas, long process)
      implements HandshakeMessage {
    @Override
    public void encode(Encoder out) {
      out.putByte(READY);
      if (!hints.isEmpty() || !moveSecret.isEmpty() || !replicas.isEmpty() || process != 0) {
        out.putString(hints).putString(moveSecret).putString(String.join(",", replicas));
      }
      if (process != 0) {
        out.putLong(process);
      }
    }
  }
}
