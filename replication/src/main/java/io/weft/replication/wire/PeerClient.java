package io.weft.replication.wire;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Printable;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An RPC client for one other replica, which connects and reconnects on demand. For one thread. */
public final class PeerClient implements AutoCloseable {
  private final PeerDialer dialer;
  private final String name;
  private final Endpoint address;
  private @Nullable PeerChannel channel;

  /** Whether the channel was opened while the other replica did not have to prove the secret. */
  private boolean mayLackSecret;

  PeerClient(PeerDialer dialer, String name, Endpoint address) {
    this.dialer = dialer;
    this.name = name;
    this.address = address;
  }

  public String name() {
    return name;
  }

  /** Sends a request and waits for the reply, which is valid until the next call. */
  public Decoder call(RpcKind kind, long group, Consumer<Encoder> question) throws IOException {
    Decoder answer;
    String refusal;
    if (mayLackSecret && !dialer.access.isSecretOptional()) {
      close();
    }
    try {
      PeerChannel open = channel == null ? dial() : channel;
      channel = open;
      question.accept(open.frame().putByte(kind.code()).putLong(group));
      open.send();
      answer = open.receive();
      refusal = answer.getBoolean() ? "" : "It says " + Printable.quote(answer.getText());
    } catch (IOException | MalformedException e) {
      String at = channel == null ? "" : "The link to " + address + " is lost: ";
      close();
      throw trouble(at + Printable.reason(e));
    }
    dialer.onHeard(name);
    if (!refusal.isEmpty()) {
      dialer.onRefusal(name, group, refusal);
      throw new IOException(refusal);
    }
    dialer.onAnswer(name, group);
    return answer;
  }

  /** Opens the link, unless it is open. If this throws, nothing has been sent. */
  public void connect() throws IOException {
    try {
      channel = channel == null ? dial() : channel;
    } catch (IOException | MalformedException e) {
      throw trouble(Printable.reason(e));
    }
  }

  private PeerChannel dial() throws IOException {
    mayLackSecret = dialer.access.isSecretOptional();
    return new PeerChannel(dialer.dial(name, address, mayLackSecret), dialer.patienceMillis);
  }

  private IOException trouble(String reason) {
    if (!Thread.currentThread().isInterrupted()) {
      dialer.onTrouble(name, reason);
    }
    return new IOException(reason);
  }

  @Override
  public void close() {
    Quietly.close(channel);
    channel = null;
  }
}
