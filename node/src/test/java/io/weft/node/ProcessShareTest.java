package io.weft.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ProcessShareTest {
  @Test
  void eachPartitionGetsItsFolderAndItsPartOfTheLimits() {
    Settings node =
        Settings.DEFAULTS
            .with(NodeSettings.DATA, "data")
            .with(NodeSettings.DISK_LIMIT, "8m")
            .with(NodeSettings.MEMORY_LIMIT, "3");
    ProcessShare share = new ProcessShare(4);
    Settings own = share.settingsOf(2, node);

    assertThat(share.settingsOf(0, node).get(NodeSettings.DATA)).isEqualTo("data");
    assertThat(Path.of(own.get(NodeSettings.DATA))).isEqualTo(Path.of("data", "partition-2"));
    assertThat(own.get(NodeSettings.DISK_LIMIT)).isEqualTo(2 << 20);
    assertThat(own.get(NodeSettings.DIRECT_LIMIT)).isEqualTo(8 << 20);
    assertThat(own.get(NodeSettings.MEMORY_LIMIT)).as("0 would lift the limit").isOne();
    assertThat(own.get(NodeSettings.TRANSACTION_LIMIT)).isZero();
    assertThat(new ProcessShare(1).settingsOf(0, node)).isSameAs(node);
  }

  @Test
  void siblingsShareWhatOtherNodesKeepAndDoNotCountEachOther() {
    ProcessShare share = new ProcessShare(2);
    SystemHost first = new SystemHost(share);
    SystemHost second = new SystemHost(share);
    SystemHost stranger = new SystemHost(new ProcessShare(1));
    long before = stranger.shareHeap(0);
    try {
      second.shareHeap(5000);
      assertThat(first.shareHeap(300)).isEqualTo(before / 2);
      assertThat(stranger.shareHeap(800)).isEqualTo(before + 5300);
      assertThat(first.shareHeap(300)).isEqualTo(before / 2 + 400);
      assertThat(first.maxHeap()).isEqualTo(stranger.maxHeap() / 2);
    } finally {
      first.stop();
      second.stop();
      stranger.stop();
    }
  }
}
