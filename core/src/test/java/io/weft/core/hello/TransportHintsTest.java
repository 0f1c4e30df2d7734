package io.weft.core.hello;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TransportHintsTest {
  @Test
  void nothingIsSuggestedWithoutAFasterTransportOnTheClassPath() {
    assertThat(TransportHints.describe()).isEmpty();
    assertThat(TransportHints.sharedWith("shm=1 rdma=2")).isEmpty();
    assertThat(TransportHints.sharedWith("")).isEmpty();
  }
}
