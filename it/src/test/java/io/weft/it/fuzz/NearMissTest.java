package io.weft.it.fuzz;

import static org.assertj.core.api.Assertions.assertThatCode;

import io.weft.core.codec.Encoder;
import io.weft.core.protocol.AnswerFrame;
import io.weft.core.protocol.FrameKind;
import io.weft.core.protocol.Reply;
import io.weft.node.broker.SimulatedInput;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Inputs that are one step from sound ones, tried in full and with no fuzzer. */
class NearMissTest {
  @Test
  void aJournalWithAnyOneByteChangedAndItsChecksumsMendedStartsOrIsRefused() throws IOException {
    JournalTarget target = new JournalTarget();
    for (byte[] seed : target.seeds().stream().filter(each -> each[0] % 2 != 0).toList()) {
      for (int at = 1; at < seed.length; at++) {
        for (int value : List.of(0, 0x7F, 0xFF, seed[at] + 1)) {
          byte[] input = seed.clone();
          input[at] = (byte) value;
          assertThatCode(() -> target.run(input))
              .as("%d at %d", value, at)
              .doesNotThrowAnyException();
        }
      }
    }
  }

  @Test
  void aClientTripsOverNoAnswerOfTheWrongKindToAnyOfItsFirstCalls() throws Exception {
    for (Reply reply : Samples.oneOfEach(Reply.class)) {
      for (int call = 0; call < 8; call++) {
        int id = call;
        SimulatedInput script =
            ClientTarget.record(1).frames(0, out -> AnswerFrame.write(out, id, reply));
        byte[] input = script.add(SimulatedInput.Action.CUT, 0).toBytes();
        assertThatCode(() -> new ClientTarget().run(input)).doesNotThrowAnyException();
      }
    }
  }

  @ParameterizedTest
  @EnumSource(FrameKind.class)
  void neitherEndTripsOverAFrameThatComesBeforeTheOpening(FrameKind kind) {
    byte[] frame = new Encoder(0).putByte(SimulatedInput.codeOf(kind)).putInt(1 << 16).toArray();
    byte[] input = new SimulatedInput().add(SimulatedInput.Action.LONG_FRAME, 0, frame).toBytes();

    assertThatCode(() -> new ClientTarget().run(input)).doesNotThrowAnyException();
    assertThatCode(() -> new NodeTarget().run(input)).doesNotThrowAnyException();
  }
}
