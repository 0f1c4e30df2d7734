package io.weft.node.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.protocol.ErrorCode;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.Reply;
import io.weft.core.protocol.Request;
import io.weft.core.settings.Settings;
import io.weft.node.access.Caller;
import io.weft.node.turn.QueuedHost;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a node makes of the calls of a later release's client. */
class LaterClientTest {
  private RawLine line;

  @BeforeEach
  void connect() throws IOException {
    line = new RawLine(new Broker(Settings.DEFAULTS, new QueuedHost(), 1, null), Caller.IN_PROCESS);
    line.call(new Request.Open(1, 60_000, Integer.MAX_VALUE));
  }

  private Reply call(int id, Encoder fields) {
    line.writer
        .begin(FrameKind.CALL)
        .putInt(1)
        .putVarint(id)
        .putInt(fields.size())
        .putRaw(fields.array(), 0, fields.size());
    line.writer.end();
    return line.turn();
  }

  private void assertRefusedOnAnOpenLink(Reply reply) {
    assertThat(((Reply.Failed) reply).code()).isEqualTo(ErrorCode.UNSUPPORTED);
    assertThat(((Reply.Failed) reply).reason()).contains("Upgrade the node");
    assertThat(line.call(new Request.Ping())).isInstanceOf(Reply.Time.class);
  }

  @Test
  void anUnknownRequestIsRefused() {
    assertRefusedOnAnOpenLink(call(9999, new Encoder(0).putString("anything")));
  }

  @Test
  void aKnownRequestForAnUnknownKindOfThingIsRefused() {
    Encoder fields = new Encoder(0).putInt(3).putByte(Address.Kind.values().length).putString("q");

    assertRefusedOnAnOpenLink(call(Request.CODEC.idOf(Request.CreateTemporary.class), fields));
  }

  @Test
  void unknownFieldsAreSkipped() {
    Encoder fields = new Encoder(0).putString("shop").putLong(42);

    assertThat(call(Request.CODEC.idOf(Request.ClaimClientId.class), fields)).isEqualTo(Reply.DONE);
  }
}
