package io.weft.replication.wire;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.hello.Approach;
import io.weft.core.hello.DeniedException;
import io.weft.core.hello.Dialer;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.Printable;
import io.weft.core.wait.Quietly;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The way to another replica. It connects whenever it has to. For one thread. */
public final class Contact implements AutoCloseable {
  private final Dialing dialing;
  private final String name;
  private final Endpoint address;
  private @Nullable Line line;

  Contact(Dialing dialing, String name, Endpoint address) {
    this.dialing = dialing;
    this.name = name;
    this.address = address;
  }

  public String name() {
    return name;
  }

  /** Waits for the answer, which is good until the next call. */
  public Decoder call(Kind kind, long group, Consumer<Encoder> question) throws IOException {
    Decoder answer;
    String refusal;
    try {
      Line open = line == null ? dial() : line;
      line = open;
      question.accept(open.frame().putByte(kind.code()).putLong(group));
      open.send();
      answer = open.receive();
      refusal = answer.getBoolean() ? "" : Dialing.REFUSAL + Printable.quote(answer.getText());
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

  private Line dial() throws IOException {
    Approach approach = new Approach(Approach.Purpose.REPLICATE);
    try {
      return new Line(Dialer.dial(address, dialing.settings, approach), dialing.patienceMillis);
    } catch (DeniedException e) {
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
