package io.weft.core.hello;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SurroundingsTest {
  @Test
  void nothingIsSuggestedWithoutAFasterTransportOnTheClassPath() {
    assertThat(Surroundings.describe()).isEmpty();
    assertThat(Surroundings.sharedWith("shm=1 rdma=2")).isEmpty();
    assertThat(Surroundings.sharedWith("")).isEmpty();
  }
}
