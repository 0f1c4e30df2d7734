package io.weft.core.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a client makes of the answers of a later release's node. */
class AnswerFrameTest {
  private static List<Reply> read(int call, int id, Encoder fields) {
    Encoder frame = new Encoder(0).putInt(call).putVarint(id).putInt(fields.size());
    List<Reply> replies = new ArrayList<>();
    AnswerFrame.read(
        new Decoder(frame.putRaw(fields.array(), 0, fields.size()).toArray()),
        (answered, reply) -> replies.add(reply));
    return replies;
  }

  @Test
  void anUnknownNotificationIsSkipped() {
    assertThat(read(0, 9999, new Encoder(0).putLong(1))).isEmpty();
  }

  @Test
  void anUnknownAnswerFailsItsCall() {
    Reply.Failed failed = (Reply.Failed) read(5, 9999, new Encoder(0).putLong(1)).get(0);

    assertThat(failed.code()).isEqualTo(ErrorCode.UNSUPPORTED);
    assertThat(failed.reason()).contains("9999", "Upgrade the client");
  }

  @Test
  void anUnknownErrorKeepsItsReason() {
    Encoder fields = new Encoder(0).putByte(200).putString("why").putString("a later field");

    assertThat(read(5, Reply.CODEC.idOf(Reply.Failed.class), fields))
        .containsExactly(new Reply.Failed(ErrorCode.UNKNOWN, "why"));
  }
}
