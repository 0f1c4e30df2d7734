package io.weft.rdma.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConnectOfferTest {
  private static final InetSocketAddress FOUR = new InetSocketAddress("192.0.2.1", 40_000);
  private static final InetSocketAddress SIX = new InetSocketAddress("2001:db8::1", 7);

  private final ConnectOffer offer = new ConnectOffer(Token.random(), List.of(FOUR, SIX));

  @Test
  void anOfferSurvivesEncoding() throws IOException {
    assertThat(ConnectOffer.decode(offer.encode())).isEqualTo(offer);
  }

  @Test
  void theAddressThatTheHelloReachedIsTriedFirst() {
    assertThat(offer.preferring(SIX.getAddress())).containsExactly(SIX, FOUR);
    assertThat(offer.preferring(InetAddress.getLoopbackAddress())).containsExactly(FOUR, SIX);
  }

  @Test
  void aDamagedOfferIsDecodedOrCalledMalformed() {
    byte[] whole = offer.encode();
    for (int i = 0; i < whole.length; i++) {
      byte[] cut = Arrays.copyOf(whole, i);
      byte[] flipped = whole.clone();
      flipped[i] ^= (byte) 0x83;

      assertThatThrownBy(() -> ConnectOffer.decode(cut)).hasMessageContaining("offer is malformed");
      assertThat(catchThrowable(() -> ConnectOffer.decode(flipped)))
          .matches(thrown -> thrown == null || thrown instanceof IOException);
    }
  }
}
