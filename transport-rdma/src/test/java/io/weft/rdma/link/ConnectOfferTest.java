package io.weft.rdma.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.weft.rdma.cm.LinkTerms;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConnectOfferTest {
  private static final InetSocketAddress FOUR = new InetSocketAddress("192.0.2.1", 40_000);
  private static final InetSocketAddress SIX = new InetSocketAddress("2001:db8::1", 7);

  private static final int END_OF_ADDRESSES = 16 + 1 + (1 + 4 + 4) + (1 + 16 + 4);

  private final ConnectOffer offer =
      new ConnectOffer(Token.random(2), List.of(FOUR, SIX), new LinkTerms(104, 18));

  @Test
  void anOfferSurvivesEncoding() throws IOException {
    assertThat(ConnectOffer.decode(offer.encode())).isEqualTo(offer);
  }

  @Test
  void anOfferThatEndsAfterItsAddressesIsOfFixedBuffersAndOneToken() throws IOException {
    ConnectOffer earlier = ConnectOffer.decode(Arrays.copyOf(offer.encode(), END_OF_ADDRESSES));

    assertThat(earlier.shape()).isEqualTo(LinkShape.FIXED);
    assertThat(earlier.addresses()).containsExactly(FOUR, SIX);
    assertThat(earlier.tokens()).hasSize(2).containsOnly(offer.tokens().get(0));
  }

  @Test
  void aConnectWithOnlyATokenIsOfFixedBuffersHoweverItIsPadded() {
    ConnectRequest request = new ConnectRequest(offer.tokens().get(0), LinkShape.GROWING);
    byte[] token = Arrays.copyOf(request.encode(), 16);

    assertThat(ConnectRequest.decode(Arrays.copyOf(request.encode(), 56))).isEqualTo(request);
    assertThat(List.of(token, Arrays.copyOf(token, 56)))
        .extracting(ConnectRequest::decode)
        .containsOnly(new ConnectRequest(request.token(), LinkShape.FIXED));
  }

  @Test
  void aDamagedOfferIsDecodedOrCalledMalformed() {
    byte[] whole = offer.encode();
    for (int i = 0; i < whole.length; i++) {
      byte[] cut = Arrays.copyOf(whole, i);
      byte[] flipped = whole.clone();
      flipped[i] ^= (byte) 0x83;

      if (i != END_OF_ADDRESSES) {
        assertThatThrownBy(() -> ConnectOffer.decode(cut))
            .hasMessageContaining("offer is malformed");
      }
      assertThat(catchThrowable(() -> ConnectOffer.decode(flipped)))
          .matches(thrown -> thrown == null || thrown instanceof IOException);
    }
  }
}
