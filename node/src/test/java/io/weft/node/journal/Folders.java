package io.weft.node.journal;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Looks at and tampers with a journal's files. */
final class Folders {
  private Folders() {}

  static Map<String, byte[]> contents(Disk disk) throws IOException {
    Map<String, byte[]> files = new TreeMap<>();
    for (String name : disk.list()) {
      if (!name.equals(FileFormat.RESERVE)) {
        try (Disk.Handle file = disk.open(name)) {
          byte[] bytes = new byte[(int) file.size()];
          file.read(0, bytes, 0, bytes.length);
          files.put(name, bytes);
        }
      }
    }
    return files;
  }

  static SimulatedDisk diskOf(Map<String, byte[]> files) throws IOException {
    SimulatedDisk disk = new SimulatedDisk(1, 1 << 30);
    for (Map.Entry<String, byte[]> each : files.entrySet()) {
      try (Disk.Handle file = disk.create(each.getKey())) {
        file.write(0, each.getValue(), 0, each.getValue().length);
      }
    }
    return disk;
  }

  static void flip(Disk disk, String name, int offset, int bits) throws IOException {
    try (Disk.Handle file = disk.open(name)) {
      byte[] one = new byte[1];
      file.read(offset, one, 0, 1);
      one[0] ^= (byte) bits;
      file.write(offset, one, 0, 1);
    }
  }

  static List<String> segments(Disk disk) throws IOException {
    return disk.list().stream().filter(FileFormat::isSegment).toList();
  }

  static List<String> indexes(Disk disk) throws IOException {
    return disk.list().stream().filter(FileFormat::isIndex).toList();
  }

  static long bytes(Disk disk) throws IOException {
    return contents(disk).entrySet().stream()
        .filter(
            each ->
                JournalImage.isPart(each.getKey())
                    || each.getKey().equals(FileFormat.NEXT_CHECKPOINT))
        .mapToLong(each -> each.getValue().length)
        .sum();
  }

  static void assertUnchanged(Disk disk, Map<String, byte[]> before) throws IOException {
    Map<String, byte[]> after = contents(disk);
    assertThat(after.keySet()).isEqualTo(before.keySet());
    after.forEach((name, bytes) -> assertThat(Arrays.equals(bytes, before.get(name))).isTrue());
  }
}
