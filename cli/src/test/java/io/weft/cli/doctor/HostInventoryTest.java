package io.weft.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostInventoryTest {
  private static final String CARD = "sys/class/infiniband/mlx5_0/";

  @TempDir Path root;

  @Test
  void aCardIsDescribedWithItsFirmwarePortsAndInterfaces() throws IOException {
    write("proc/version", "Linux version 6.8.0");
    write("proc/self/limits", "Max locked memory         8388608      unlimited    bytes");
    write(CARD + "fw_ver", "22.39.1002");
    write(CARD + "ports/1/state", "4: ACTIVE");
    write(CARD + "ports/1/gid_attrs/ndevs/0", "eth2");
    write(CARD + "ports/1/gid_attrs/ndevs/1", "eth2");
    write("sys/class/net/eth2/mtu", "9000");

    assertThat(new HostInventory(root).describe())
        .containsSubsequence(
            "kernel: Linux version 6.8.0",
            "locked memory (soft, hard): 8388608 unlimited bytes",
            "device mlx5_0: fw_ver \"22.39.1002\"",
            "  port 1: state \"4: ACTIVE\"",
            "    interface eth2: mtu \"9000\"")
        .doesNotHaveDuplicates();
  }

  @Test
  void aSystemWithoutTheseFilesIsStillDescribed() {
    HostInventory host = new HostInventory(root);

    assertThat(host.describe()).contains("distribution: unknown");
    assertThat(host.loadedLibraries()).isEmpty();
    assertThat(host.counters("mlx5_0", 1)).isEmpty();
  }

  @Test
  void onlyRdmaCoresLibrariesAreListed() throws IOException {
    write(
        "proc/self/maps",
        """
        7f00-7f01 r--p 0 08:01 1 /usr/lib/libibverbs.so.1.14.44.0
        7f01-7f02 r-xp 0 08:01 1 /usr/lib/libibverbs.so.1.14.44.0
        7f02-7f03 r-xp 0 08:01 2 /usr/lib/librdmacm.so.1.3.44.0
        7f03-7f04 r-xp 0 08:01 3 /usr/lib/libc.so.6
        """);

    assertThat(new HostInventory(root).loadedLibraries())
        .containsExactly("libibverbs.so.1.14.44.0", "librdmacm.so.1.3.44.0");
  }

  @Test
  void countersThatAreNoNumbersAreLeftOut() throws IOException {
    write(CARD + "ports/1/counters/symbol_error", "N/A (no PMA)");
    write(CARD + "ports/1/hw_counters/out_of_sequence", "7");

    assertThat(new HostInventory(root).counters("mlx5_0", 1))
        .isEqualTo(Map.of("out_of_sequence", 7L));
  }

  @Test
  void aDeviceInSoftwareIsToldFromACard() throws IOException {
    write(CARD + "node_desc", "host1 mlx5_0");
    write("sys/class/infiniband/soft/node_desc", "rxe");

    assertThat(new HostInventory(root).isSoftware("mlx5_0")).isFalse();
    assertThat(new HostInventory(root).isSoftware("soft")).isTrue();
  }

  @Test
  void anAddressHasTheGidOfRoceV2() throws IOException {
    for (String index : List.of("2", "3")) {
      write(CARD + "ports/1/gids/" + index, "0000:0000:0000:0000:0000:ffff:7f00:0001");
    }
    write(CARD + "ports/1/gid_attrs/types/2", "IB/RoCE v1");
    write(CARD + "ports/1/gid_attrs/types/3", "RoCE v2");
    InetAddress address = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});

    assertThat(new HostInventory(root).gidIndex("mlx5_0", 1, address)).contains("3");
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text + "\n");
  }
}
