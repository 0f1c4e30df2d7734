package io.weft.replication.wire;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.hello.DialState;
import io.weft.core.hello.Dialer;
import io.weft.core.hello.LoginDeniedException;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Printable;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The way to another replica. It connects whenever it has to. For one thread. */
public final class PeerClient implements AutoCloseable {
  private final PeerDialer dialing;
  private final String name;
  private final Endpoint address;
  private @Nullable PeerChannel line;

  PeerClient(PeerDialer dialing, String name, Endpoint address) {
    this.dialing = dialing;
    this.name = name;
    this.address = address;
  }

  public String name() {
    return name;
  }

  /** Waits for the answer, which is good until the next call. */
  public Decoder call(RpcKind kind, long group, Consumer<Encoder> question) throws IOException {
    Decoder answer;
    String refusal;
    try {
      PeerChannel open = line == null ? dial() : line;
      line = open;
      question.accept(open.frame().putByte(kind.code()).putLong(group));
      open.send();
      answer = open.receive();
      refusal = answer.getBoolean() ? "" : PeerDialer.REFUSAL + Printable.quote(answer.getText());
    } catch (IOException | MalformedException e) {
      String at = line == null ? "" : "The link to " + address + " is lost: ";
      close();
      throw trouble(at + Printable.reason(e));
    }
    dialing.onHeard(name);
    if (!refusal.isEmpty()) {
      throw trouble(refusal);
    }
    dialing.onAnswer(name, kind);
    return answer;
  }

  private PeerChannel dial() throws IOException {
    DialState dialState = new DialState(DialState.Purpose.REPLICATE);
    try {
      return new PeerChannel(
          Dialer.dial(address, dialing.settings, dialState), dialing.patienceMillis);
    } catch (LoginDeniedException e) {
      throw new IOException(e.getMessage() + " Give all replicas the same replicaSecret.", e);
    }
  }

  private IOException trouble(String reason) {
    if (!Thread.currentThread().isInterrupted()) {
      dialing.onTrouble(name, reason);
    }
    return new IOException(reason);
  }

  @Override
  public void close() {
    Quietly.close(line);
    line = null;
  }
}
